#!/bin/bash
# Beside the real UCX, Open MPI and libfabric, started before Moor and after it, both sides hear every release.
# shellcheck source=test/support/tap.sh
source "${srcdir:?}/test/support/tap.sh"

here=test/memory/malloc-patch
export MOOR_MCA_memory=malloc-patch UCX_MEM_BISTRO_GRACE_DURATION=0 UCX_WARN_UNUSED_ENV_VARS=n
why=$("$here/beside" moor 2>&1)
[[ $why =~ "through libc"|"host forbids" ]] && skip_all "$why"

# both_orders NAME PACKAGE PROGRAM PEER
both_orders() {
	if [[ ! -x $3 || ($4 != linked && ! -f $4) ]]; then
		echo "SKIP: beside_$1: it needs $2"
		return
	fi
	expect "$1_starts_before_moor" '^faults: 0$' "$3" "$4" moor stop
	expect "$1_starts_after_moor" '^faults: 0$' "$3" moor "$4" stop
}

read -ra compiler <<<"${CC:?}"
if [[ -f $("${compiler[@]}" -print-file-name=libfabric.a) ]]; then
	expect libfabrics_monitor_links '' make --no-silent "$here/beside_libfabric"
fi

both_orders ucx libucx-dev "$here/beside" "$here/.libs/peer_ucx.so"
both_orders open_mpi libopenmpi-dev "$here/beside" "$here/.libs/peer_ompi.so"
both_orders libfabric libfabric-dev "$here/beside_libfabric" linked

# launch WHEN: two ranks on this machine. With leave_pinned, Open MPI installs its patches.
launch() {
	OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 mpirun --oversubscribe --bind-to none -n 2 \
		--mca pml ob1 --mca btl self,vader --mca oob_tcp_if_include lo --mca mpi_yield_when_idle 1 \
		--mca mpi_leave_pinned 1 "$here/mpi" "$1"
}

for when in before after; do
	if [[ -x $here/mpi ]] && command -v mpirun >/dev/null; then
		expect "an_mpi_program_starts_moor_${when}_mpi" '^rank 1 of 2 is done$' launch "$when"
	else
		echo "SKIP: an_mpi_program_starts_moor_${when}_mpi: it needs libopenmpi-dev and openmpi-bin"
	fi
done
