libmoor_la_SOURCES += \
	%D%/error.c %D%/error.h %D%/hints.c %D%/hints.h %D%/latch.c %D%/latch.h %D%/lock.c %D%/lock.h \
	%D%/log.c %D%/log.h %D%/os.c %D%/os.h %D%/param.c %D%/param.h %D%/plugin.c %D%/plugin.h %D%/range.c \
	%D%/range.h %D%/select.c %D%/select.h %D%/settings.c %D%/settings.h %D%/sized.c %D%/sized.h \
	%D%/stamp.c %D%/stamp.h %D%/text.c %D%/text.h %D%/value.c %D%/value.h
libmoor_la_SOURCES += %D%/conf.c %D%/conf.h %D%/lines.c %D%/lines.h %D%/sources.c %D%/sources.h

if ARCH_X86_64
libmoor_la_SOURCES += %D%/os_x86_64.c
endif
if ARCH_AARCH64
libmoor_la_SOURCES += %D%/os_aarch64.c
endif

# The sample goes with the documentation, so that installing never replaces an administrator's file.
sampledir = $(docdir)
sample_DATA = docs/mca-params.conf
