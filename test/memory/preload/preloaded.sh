#!/bin/bash
# The preload component with each allocator, and where it must decline.
# shellcheck source=test/memory/preload/library.sh
source "${srcdir:?}/test/memory/preload/library.sh"

# passes NAME LIBRARIES PROGRAM
passes() {
	[[ -x $here/$3 ]] || {
		echo "SKIP: $1: it needs liburing"
		return
	}
	expect "$1" 'PASSED' with "$2" "$here/$3"
	grep -a '^SKIP' "$scratch/output"
}

passes blocks "$library" blocks
passes vouching "$library" vouching

# Each allocator is told to give back as early as it can.
export MALLOC_TRIM_THRESHOLD_=0 MALLOC_TOP_PAD_=0 MALLOC_CONF=dirty_decay_ms:0,muzzy_decay_ms:0 \
	MIMALLOC_PAGE_RESET=1 MIMALLOC_RESET_DECOMMITS=1 MIMALLOC_DECOMMIT_DELAY=0 MIMALLOC_PURGE_DELAY=0 \
	TCMALLOC_AGGRESSIVE_DECOMMIT=1 MOOR_MCA_mca_base_verbose=3
passes glibc "$library" churn
MALLOC_ARENA_MAX=1 passes glibc_with_one_arena "$library" churn
for allocator in libjemalloc.so.2 libtcmalloc_minimal.so.4 libmimalloc.so.2; do
	can_preload "$allocator" || continue
	passes "before_$allocator" "$library $allocator" churn
	passes "after_$allocator" "$allocator $library" churn
done
unset MOOR_MCA_mca_base_verbose

# Its functions have no default version, and it releases by libc's private names.
if can_preload libc_malloc_debug.so.0; then
	MALLOC_CHECK_=3 passes before_malloc_debug "$library libc_malloc_debug.so.0" churn
	MALLOC_CHECK_=3 passes after_malloc_debug "libc_malloc_debug.so.0 $library" churn
fi

# declines NAME REASON LIBRARIES
declines() {
	expect_status 1 "$1" "$2" with "$3" ./moor_info --check
}

hider=$here/.libs/libhider.so
declines it_declines_if_not_preloaded 'libmoor-preload.so is not in LD_PRELOAD' ''
declines it_declines_behind_libc 'is shadowed, since libc was loaded before it' "libc.so.6 $library"
declines it_declines_behind_a_free_that_skips_it 'libhider.so has a free or realloc that hides' "$hider $library"
declines it_declines_before_an_unknown_free 'libhider.so has a free or realloc that hides' "$library $hider"
if can_preload liblsan.so.0; then
	LSAN_OPTIONS=detect_leaks=0 declines it_declines_under_a_sanitizer "LeakSanitizer's allocator" "liblsan.so.0 $library"
fi

others=$(readelf -d "$library" | grep NEEDED | grep -Ev '\[(libc|libdl|libpthread)\.so|\[ld-linux')
expect it_links_only_libc '^none$' echo "${others:-none}"
