test_programs += %D%/subscribers
include %D%/malloc-patch/Makefile.inc
include %D%/preload/Makefile.inc
include %D%/userfaultfd/Makefile.inc
