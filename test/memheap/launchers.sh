#!/bin/bash
# The halo example alone, under mpirun, and under launchers that Moor can't join.
# shellcheck source=test/support/tap.sh
source "${srcdir:?}/test/support/tap.sh"
halo=contrib/examples/halo

# Only the slow unwinder sees through PMIx to the call that test/faults/leaks.supp names.
export ASAN_OPTIONS=${ASAN_OPTIONS:-}:fast_unwind_on_malloc=0

expect alone_it_is_one_rank '^rank 0 of 1 matches' "$halo"
expect_status 1 a_broken_launcher_is_an_error 'join' env PMIX_NAMESPACE=gone PMIX_RANK=1 "$halo"
expect_status 1 so_is_one_without_pmix 'PMI_SIZE=4.*modex=self' env PMI_SIZE=4 "$halo"
expect_status 1 so_is_leaving_pmix_out 'PMIX_RANK=0' env PMIX_RANK=0 MOOR_MCA_modex=^pmix "$halo"
expect the_user_may_choose_to_run_alone '^rank 0 of 1 matches' env PMI_SIZE=4 MOOR_MCA_modex=self "$halo"

four_ranks() {
	OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 timeout 120 \
		mpirun --oversubscribe --mca btl self,vader --mca oob_tcp_if_include lo -n 4 "$1" >"$scratch/ranks" &&
		grep -c 'of 4 matches' "$scratch/ranks"
}

if command -v mpirun >/dev/null && [[ -x ${halo}_mpi && -f plugins/mca_modex_pmix.la ]]; then
	expect four_ranks_join_through_pmix '^4$' four_ranks "$halo"
	# Open MPI leaks thousands of blocks, many from plugins that it has unloaded, which no suppression can name.
	ASAN_OPTIONS=${ASAN_OPTIONS:-}:detect_leaks=0 expect four_ranks_use_mpi_allgather '^4$' four_ranks "${halo}_mpi"
else
	echo "SKIP: four_ranks: it needs Open MPI and PMIx"
fi
