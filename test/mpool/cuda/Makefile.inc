if HAVE_CUDA
check_LTLIBRARIES += %D%/driver.la
test_mpool_cuda_driver_la_SOURCES = %D%/fake.h %D%/fake_contexts.c %D%/fake_memory.c
test_mpool_cuda_driver_la_CFLAGS = $(AM_CFLAGS) -fvisibility=default
test_mpool_cuda_driver_la_LDFLAGS = -module -avoid-version -rpath /nowhere

check_PROGRAMS += %D%/absent %D%/suite
test_mpool_cuda_suite_SOURCES = %D%/suite.c %D%/suite.h %D%/common.c %D%/flags.c %D%/host.c %D%/keys.c
test_scripts += %D%/drivers.sh
AM_CPPFLAGS += $(CUDA_CFLAGS)
AM_TESTS_ENVIRONMENT += export CUDA_ROOT='$(CUDA_ROOT)';

if HAVE_RDMA
check_PROGRAMS += %D%/rdma
test_mpool_cuda_rdma_SOURCES = %D%/rdma.c %D%/common.c
test_mpool_cuda_rdma_LDFLAGS = $(AM_LDFLAGS) -export-dynamic
endif

# The suite that `make check` runs against a fake, against this machine's driver.
.PHONY: check-gpu
check-gpu: all %D%/suite$(EXEEXT)
	%D%/suite
	contrib/examples/copies
endif
