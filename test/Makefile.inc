# Tests take the defaults for programs, so that adding one takes a line. They see only the installed headers.
AM_CPPFLAGS += -I$(top_srcdir)/%D%/support $(CMOCKA_CFLAGS) $(URING_CFLAGS)
LDADD = %D%/support/libsupport.la libmoor.la $(CMOCKA_LIBS)

TEST_EXTENSIONS = .sh
AM_TESTS_ENVIRONMENT = export CC='$(CC)' CFLAGS='$(CFLAGS)' libdir='$(libdir)' bindir='$(bindir)';
TESTS = $(test_programs) $(test_scripts)
check_PROGRAMS = $(test_programs)
check_LTLIBRARIES =
test_programs =
test_scripts =
guest_tests =
EXTRA_DIST += $(test_scripts) %D%/support/tap.sh

if HAVE_CMOCKA
check_LTLIBRARIES += %D%/support/libsupport.la
test_support_libsupport_la_SOURCES = %D%/support/fake.c %D%/support/placed.c %D%/support/ring.h %D%/support/support.c %D%/support/support.h
test_support_libsupport_la_LDFLAGS =
check_PROGRAMS += %D%/support/deny

include %D%/base/Makefile.inc
include %D%/memory/Makefile.inc
include %D%/rcache/Makefile.inc
include %D%/mpool/Makefile.inc
include %D%/memheap/Makefile.inc
include %D%/faults/Makefile.inc
include %D%/fuzz/Makefile.inc
include %D%/model/Makefile.inc
include %D%/stress/Makefile.inc

test_scripts += %D%/tools/moor_info.sh %D%/contrib/install.sh
if HAVE_URING
test_scripts += %D%/contrib/demo.sh
endif
endif

include %D%/bench/Makefile.inc
