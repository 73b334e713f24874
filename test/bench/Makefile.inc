EXTRA_DIST += %D%/compare

noinst_PROGRAMS += %D%/alloc
test_bench_alloc_SOURCES = %D%/alloc.c %D%/clock.h
test_bench_alloc_LDADD = libmoor.la

noinst_PROGRAMS += %D%/heap
test_bench_heap_SOURCES = %D%/clock.h %D%/heap.c
test_bench_heap_LDADD = libmoor.la

noinst_PROGRAMS += %D%/hits_moor
test_bench_hits_moor_SOURCES = %D%/cache.h %D%/hits.c %D%/moor.c
test_bench_hits_moor_LDADD = libmoor.la

if HAVE_UCX
noinst_PROGRAMS += %D%/hits_ucx
test_bench_hits_ucx_SOURCES = %D%/cache.h %D%/hits.c %D%/ucx.c
test_bench_hits_ucx_CPPFLAGS = $(AM_CPPFLAGS) $(UCX_CFLAGS)
test_bench_hits_ucx_LDADD = $(UCX_LIBS)
endif
