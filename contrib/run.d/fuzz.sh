# shellcheck shell=bash disable=SC2154 # root and jobs are contrib/run's
# Fuzzes each parser, or those named, for some minutes (1): fuzz [MINUTES [TARGET...]]. FUZZ_JOBS run at a time.
minutes=${1:-1}
at_once=${FUZZ_JOBS:-$jobs}
[[ $minutes =~ ^[0-9]*\.?[0-9]+$ ]] || die "usage: contrib/run fuzz [MINUTES [TARGET...]]"
[[ $at_once =~ ^[1-9][0-9]*$ ]] || die "FUZZ_JOBS must be a number from 1, not '$at_once'"
seconds=$(awk -v minutes="$minutes" 'BEGIN { print int(minutes * 60) < 1 ? 1 : int(minutes * 60) }')
folder=build/fuzz

need clang libclang-rt-dev llvm libcmocka-dev
configure_in fuzz CC=clang \
	CFLAGS='-O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all' >/dev/null
# shellcheck disable=SC2016 # make expands it
known=$(make_value fuzz '$(notdir $(fuzz_targets))')
read -ra targets <<<"${*:2}"
((${#targets[@]})) || read -ra targets <<<"$known"
for name in "${targets[@]}"; do
	[[ " $known " == *" $name "* ]] || die "there is no fuzz target '$name'; there are: $known"
done
echo "Building in $folder"
quietly $folder/make.log make -C $folder -j "$jobs" LDFLAGS=-fsanitize=fuzzer "${targets[@]/#/test/fuzz/}"

# fuzz NAME: libFuzzer stops at a finding, and keeps its input. What it learns stays in the corpus for next time.
fuzz() {
	local corpus=$folder/corpus/$1 findings=$folder/findings/$1 log=$folder/$1.log verdict="no findings" runs
	mkdir -p "$corpus" "$findings"
	UBSAN_OPTIONS=print_stacktrace=1 "$folder/test/fuzz/$1" -max_total_time="$seconds" -max_len=8192 -timeout=30 \
		-use_value_profile=1 -print_final_stats=1 -artifact_prefix="$findings/" "$corpus" "test/fuzz/seeds/$1" \
		>"$log" 2>&1 || {
		verdict="FOUND $(sed -n 's/.*Test unit written to //p' "$log"); see $log"
		echo "$1" >>$folder/failed
	}
	runs=$(sed -n 's/^stat::number_of_executed_units: *//p' "$log")
	printf '%-14s %11d runs, %s\n' "$1" "${runs:-0}" "$verdict"
}

echo "Fuzzing for $seconds s each, $at_once at a time"
rm -f $folder/failed
started=0
for name in "${targets[@]}"; do
	((started++ < at_once)) || wait -n
	fuzz "$name" &
done
wait
[[ ! -e $folder/failed ]] || die "mend what was found, and add each input to test/fuzz/seeds"
