EXTRA_DIST += %D%/run %D%/run.d

if HAVE_URING
noinst_PROGRAMS += %D%/examples/demo
contrib_examples_demo_LDADD = libmoor.la $(URING_LIBS)
endif
