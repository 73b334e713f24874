test_programs += %D%/filter
test_memory_preload_filter_SOURCES = %D%/filter.c components/memory/preload/filter.c
test_memory_preload_filter_CPPFLAGS = $(AM_CPPFLAGS) -I$(top_srcdir)

# The scripts run these with the library preloaded.
test_scripts += %D%/preloaded.sh %D%/programs.sh
EXTRA_DIST += %D%/library.sh
check_PROGRAMS += %D%/blocks %D%/vouching
test_memory_preload_vouching_LDADD = $(LDADD) -lrt
if HAVE_URING
check_PROGRAMS += %D%/churn
test_memory_preload_churn_LDADD = $(LDADD) $(URING_LIBS)
endif

check_LTLIBRARIES += %D%/libhider.la %D%/libstarter.la
test_memory_preload_libhider_la_SOURCES = %D%/hider.c
test_memory_preload_libhider_la_LDFLAGS = -avoid-version -rpath /nowhere
test_memory_preload_libstarter_la_SOURCES = %D%/starter.c
test_memory_preload_libstarter_la_LDFLAGS = -avoid-version -rpath /nowhere
test_memory_preload_libstarter_la_LIBADD = libmoor.la

noinst_PROGRAMS += %D%/cost
test_memory_preload_cost_LDADD = libmoor.la
