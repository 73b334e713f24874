test_programs += %D%/choice %D%/paths %D%/subscribers
test_scripts += %D%/paths_preloaded.sh

test_memory_choice_CPPFLAGS = $(AM_CPPFLAGS) -I$(top_srcdir)
test_memory_choice_LDADD = tools/paths/libpaths.la $(LDADD)
test_memory_paths_CPPFLAGS = $(AM_CPPFLAGS) -I$(top_srcdir)
test_memory_paths_LDADD = tools/paths/libpaths.la $(LDADD) $(URING_LIBS)
if HAVE_URING
test_memory_paths_CPPFLAGS += -DWITH_URING
endif

include %D%/malloc-patch/Makefile.inc
include %D%/preload/Makefile.inc
include %D%/userfaultfd/Makefile.inc
