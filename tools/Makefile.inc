bin_PROGRAMS += moor_info
moor_info_SOURCES = %D%/moor_info.c %D%/output.c %D%/output.h %D%/parsable.c
moor_info_LDFLAGS =
moor_info_LDADD = libmoor.la
