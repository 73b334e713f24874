noinst_LTLIBRARIES = %D%/paths/libpaths.la
tools_paths_libpaths_la_SOURCES = %D%/paths/allocators.c %D%/paths/files.c %D%/paths/mappings.c %D%/paths/paths.h \
	%D%/paths/trial.c
tools_paths_libpaths_la_CPPFLAGS = $(COMPONENT_CPPFLAGS) -I$(top_srcdir)
tools_paths_libpaths_la_LDFLAGS =
if ARCH_X86_64
tools_paths_libpaths_la_SOURCES += base/os_x86_64.c
endif
if ARCH_AARCH64
tools_paths_libpaths_la_SOURCES += base/os_aarch64.c
endif

bin_PROGRAMS += moor_info
moor_info_SOURCES = %D%/check.c %D%/moor_info.c %D%/output.c %D%/output.h %D%/parsable.c
moor_info_CPPFLAGS = $(COMPONENT_CPPFLAGS) -I$(top_srcdir)
moor_info_LDFLAGS =
moor_info_LDADD = %D%/paths/libpaths.la libmoor.la
