test_programs += %D%/hosts %D%/races %D%/watches
test_scripts += %D%/runtimes.sh
EXTRA_DIST += %D%/common.h %D%/program.c
