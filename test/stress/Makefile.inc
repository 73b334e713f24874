EXTRA_DIST += %D%/under

if HAVE_URING
check_PROGRAMS += %D%/stress
test_scripts += %D%/stress.sh
test_stress_stress_SOURCES = %D%/buffers.c %D%/census.c %D%/device.c %D%/main.c %D%/steps.c %D%/stress.h %D%/watchdog.c
test_stress_stress_CPPFLAGS = $(AM_CPPFLAGS) -I$(top_srcdir)
test_stress_stress_LDADD = tools/paths/libpaths.la $(LDADD) $(URING_LIBS)
endif
