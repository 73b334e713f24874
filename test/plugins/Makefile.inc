check_PROGRAMS += %D%/user
test_plugins_user_LDADD = libmoor.la
test_scripts += %D%/plugins.sh %D%/report.sh
EXTRA_DIST += %D%/plugin.c
