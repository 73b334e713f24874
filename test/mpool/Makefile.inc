test_programs += %D%/host

if HAVE_URING
test_programs += %D%/uring
test_mpool_uring_LDADD = $(LDADD) $(URING_LIBS)
endif

include %D%/rdma/Makefile.inc
