if HAVE_CUDA
noinst_PROGRAMS += %D%/copies
contrib_examples_cuda_copies_CPPFLAGS = $(COMPONENT_CPPFLAGS) $(CUDA_CFLAGS)
contrib_examples_cuda_copies_LDADD = libmoor.la
endif
