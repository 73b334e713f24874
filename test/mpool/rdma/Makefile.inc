if HAVE_RDMA
# Other tests that move bytes through a card may link this too.
check_LTLIBRARIES += %D%/libwire.la
test_mpool_rdma_libwire_la_SOURCES = %D%/wire.c %D%/wire.h contrib/examples/rdma_link.c
test_mpool_rdma_libwire_la_LDFLAGS =
test_mpool_rdma_libwire_la_LIBADD = $(RDMA_LIBS)
AM_CPPFLAGS += -I$(top_srcdir)/contrib/examples $(RDMA_CFLAGS)

rdma_programs = %D%/cards %D%/fork %D%/keys %D%/limits %D%/stale
rdma_scripts = %D%/programs.sh
test_programs += $(rdma_programs) %D%/old_kernel
test_scripts += $(rdma_scripts)
guest_tests += $(rdma_programs) $(rdma_scripts)

test_mpool_rdma_cards_LDADD = %D%/libwire.la $(LDADD)
test_mpool_rdma_fork_LDADD = %D%/libwire.la $(LDADD) -ldl
test_mpool_rdma_keys_LDADD = %D%/libwire.la $(LDADD)
test_mpool_rdma_limits_LDADD = %D%/libwire.la $(LDADD)
test_mpool_rdma_old_kernel_LDFLAGS = $(AM_LDFLAGS) -export-dynamic
test_mpool_rdma_stale_LDADD = %D%/libwire.la $(LDADD)
endif
