check_LTLIBRARIES += %D%/libjob.la
test_memheap_libjob_la_SOURCES = %D%/job.c %D%/job.h
test_memheap_libjob_la_LDFLAGS =

test_programs += %D%/alone %D%/placement %D%/ranks
test_scripts += %D%/launchers.sh
guest_tests += %D%/placement
test_memheap_alone_LDADD = %D%/libjob.la $(LDADD)
test_memheap_placement_LDADD = %D%/libjob.la $(LDADD)
test_memheap_ranks_LDADD = %D%/libjob.la $(LDADD)

if HAVE_RDMA
test_programs += %D%/rdma
guest_tests += %D%/rdma
test_memheap_rdma_CPPFLAGS = $(AM_CPPFLAGS) -I$(top_srcdir)
test_memheap_rdma_LDADD = %D%/libjob.la test/mpool/rdma/libwire.la $(LDADD)
endif
