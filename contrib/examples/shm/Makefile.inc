noinst_PROGRAMS += %D%/share
contrib_examples_shm_share_LDADD = libmoor.la
