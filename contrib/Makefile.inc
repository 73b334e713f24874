EXTRA_DIST += %D%/run %D%/run.d %D%/abi %D%/component-template %D%/debian %D%/guest

include %D%/cmake/Makefile.inc
include %D%/examples/Makefile.inc
