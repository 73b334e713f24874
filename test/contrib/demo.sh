#!/bin/bash
# The demo shows what it claims to.
# shellcheck source=test/support/tap.sh
source "${srcdir:?}/test/support/tap.sh"
demo=contrib/examples/demo

"$demo" | grep -q 'not available here' && skip_all "io_uring is denied here"
if is_sanitized address; then
	echo "SKIP: the_naive_cache_corrupts: under AddressSanitizer, a freed buffer's address does not come back"
	export ASAN_OPTIONS=${ASAN_OPTIONS:-}:quarantine_size_mb=0
else
	expect the_naive_cache_corrupts '^naive cache +[1-9][0-9]* ' "$demo"
fi
expect moor_pins_once_an_allocation '^Moor +0 +100 ' "$demo"
expect without_hooks_it_pins_each_time '^Moor +0 +2000 ' env MOOR_MCA_memory=none "$demo"
expect without_hooks_it_says_why 'cached nothing: .*memory=none' env MOOR_MCA_memory=none "$demo"
expect without_io_uring_it_says_so 'not available here' test/support/deny io_uring_setup "$demo"
expect without_io_uring_the_host_pool_caches '^Moor +0 +100 ' test/support/deny io_uring_setup "$demo"
