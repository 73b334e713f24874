# The program has the library's own objects in it, so that the linker can lead their raw system calls through it.
test_programs += %D%/calls
test_faults_calls_SOURCES = %D%/calls.c %D%/inject.c %D%/inject.h %D%/sweep.c %D%/sweep.h
test_faults_calls_LDFLAGS = $(AM_LDFLAGS) -export-dynamic -Wl,--wrap=os_syscall
test_faults_calls_LDADD = $(libmoor_la_OBJECTS) $(libmoor_la_LIBADD) test/support/libsupport.la $(CMOCKA_LIBS)
test_faults_calls_DEPENDENCIES = $(libmoor_la_OBJECTS) test/support/libsupport.la %D%/moor
MOSTLYCLEANFILES += %D%/moor

# Moor looks for its plugins beside itself.
%D%/moor:
	$(AM_V_at)$(MKDIR_P) %D% && rm -f $@ && $(LN_S) ../../.libs/moor $@

EXTRA_DIST += %D%/leaks.supp %D%/valgrind.supp %D%/reporter.c
