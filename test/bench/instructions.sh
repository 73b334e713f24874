#!/bin/bash
# A hit's count of instructions has not risen by a tenth. It is the same on any x86-64 processor, however busy.
# shellcheck source=test/support/tap.sh
source "${srcdir:?}/test/support/tap.sh"
baseline=110 # register, release and the benchmark's loop

command -v valgrind >/dev/null || skip_all "it needs valgrind"
[[ $(uname -m) == x86_64 && ${CC:?} == gcc && $(gcc -dumpversion) == 12 && ${CFLAGS:-} == "-g -O2" ]] ||
	skip_all "the baseline is for gcc 12 with the default flags on x86-64"

# No hook runs under valgrind, and this row releases nothing.
count() {
	MOOR_MCA_memory=external MOOR_MCA_memory_external_support=0x3f7 valgrind -q --tool=callgrind --toggle-collect='counted_hits*' \
		--callgrind-out-file="$scratch/counts" test/bench/cache_moor instructions 1000 >"$scratch/hits" &&
		awk -v hits="$(cat "$scratch/hits")" -v baseline="$baseline" '/^totals:/ {
			each = $2 / hits
			printf "%.1f instructions against %d: %s\n", each, baseline, (each >= baseline / 2 && each < 1.1 * baseline ? "within" : "beyond")
		}' "$scratch/counts"
}

expect a_hit_takes_no_more_instructions ': within$' count
cat "$scratch/output"
