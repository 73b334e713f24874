libmoor_la_SOURCES += \
	%D%/frameworks.h %D%/init.c %D%/params.c %D%/report.c %D%/report.h \
	%D%/report_final.c %D%/report_limits.c

libmoor_la_SOURCES += \
	%D%/memheap/bindings.c %D%/memheap/blocks.c %D%/memheap/check.c %D%/memheap/heap.c %D%/memheap/heap.h \
	%D%/memheap/memheap.h %D%/memheap/neighbours.c %D%/memheap/ranges.c %D%/memheap/region.c \
	%D%/memheap/symmetric.c %D%/memheap/team.c %D%/memheap/team.h

libmoor_la_SOURCES += \
	%D%/memory/calls.c %D%/memory/calls.h %D%/memory/files.c %D%/memory/files.h %D%/memory/maps.c \
	%D%/memory/maps.h %D%/memory/memory.c %D%/memory/memory.h %D%/memory/report.c %D%/memory/report.h \
	%D%/memory/selftest.c %D%/memory/selftest.h %D%/memory/services.c %D%/memory/services.h \
	%D%/memory/stack.c %D%/memory/stack.h %D%/memory/subscribers.c %D%/memory/subscribers.h

libmoor_la_SOURCES += \
	%D%/modex/modex.c %D%/modex/modex.h

libmoor_la_SOURCES += \
	%D%/mpool/alloc.c %D%/mpool/choose.c %D%/mpool/chunks.c %D%/mpool/chunks.h %D%/mpool/device.c \
	%D%/mpool/gpu.c %D%/mpool/gpu.h %D%/mpool/key.c %D%/mpool/key.h %D%/mpool/mem.c %D%/mpool/mpool.h \
	%D%/mpool/own.c %D%/mpool/placement.c %D%/mpool/placement.h %D%/mpool/pool.c %D%/mpool/pool.h \
	%D%/mpool/query.c %D%/mpool/register.c %D%/mpool/remote.c %D%/mpool/topology.c %D%/mpool/topology.h \
	%D%/mpool/verify.c %D%/mpool/verify.h

libmoor_la_SOURCES += \
	%D%/rcache/entry.c %D%/rcache/entry.h %D%/rcache/front.c %D%/rcache/holds.c %D%/rcache/holds.h \
	%D%/rcache/index.c %D%/rcache/index.h %D%/rcache/internal.h %D%/rcache/invalidate.c \
	%D%/rcache/list.c %D%/rcache/lookup.c %D%/rcache/miss.c %D%/rcache/rcache.c %D%/rcache/rcache.h \
	%D%/rcache/reclaim.c %D%/rcache/room.c %D%/rcache/suspend.c
