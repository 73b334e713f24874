EXTRA_DIST += %D%/run %D%/run.d

if HAVE_URING
noinst_PROGRAMS += %D%/examples/demo
contrib_examples_demo_LDADD = libmoor.la $(URING_LIBS)
endif

EXTRA_DIST += %D%/guest
if HAVE_RDMA
noinst_PROGRAMS += %D%/examples/rdma_exchange
contrib_examples_rdma_exchange_SOURCES = %D%/examples/rdma_exchange.c %D%/examples/rdma_link.c %D%/examples/rdma_link.h
contrib_examples_rdma_exchange_CPPFLAGS = $(COMPONENT_CPPFLAGS) $(RDMA_CFLAGS)
contrib_examples_rdma_exchange_LDADD = libmoor.la $(RDMA_LIBS)
endif
