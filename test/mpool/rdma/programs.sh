#!/bin/bash
# The example of two processes, and the test of stale bytes under each hook component.
# shellcheck source=test/support/tap.sh
source "${srcdir:?}/test/support/tap.sh"
example=contrib/examples/rdma_exchange

"$example" >"$scratch/default" 2>&1 && echo "both ended well" >>"$scratch/default"
reason=$(grep -m 1 'RDMA card' "$scratch/default") && skip_all "$reason"
expect the_example_is_right '^both ended well' cat "$scratch/default"

# under NAME VARIABLE=VALUE...
under() {
	local name=$1
	shift
	expect "only_the_naive_cache_is_stale_under_$name" 'OK \] after_madvise|^SKIP: the pool' env "$@" test/mpool/rdma/stale
	sed -n "s/^SKIP: the pool/SKIP: under $name, the pool/p" "$scratch/output" | sort -u
}

under malloc_patch MOOR_MCA_memory=malloc-patch
under preload MOOR_MCA_memory=preload LD_PRELOAD="$PWD/.libs/libmoor-preload.so"
under userfaultfd MOOR_MCA_memory=userfaultfd
under coverage_all MOOR_MCA_memory_base_coverage=all

# external promises to report releases, and here no one does.
expect_status 1 the_example_notices_a_stale_cache 'is wrong' \
	env MOOR_MCA_memory=external MOOR_MCA_memory_external_support=free,munmap "$example"

# Real cards need not reach each other; the guest's two are on one cable.
if [[ -d /sys/class/infiniband/rxe0 && -d /sys/class/infiniband/rxe1 ]]; then
	expect the_example_crosses_two_cards 'process 1 on rxe1: every byte right' "$example" rdma,device=rxe{0,1}
fi
