# shellcheck shell=bash disable=SC2154 # root and jobs are contrib/run's
# Measures the lines that the tests run, and fails under 90%. With --guest, the guest's tests count too.
[[ $# == 0 || $* == --guest ]] || die "usage: contrib/run coverage [--guest]"
need gcc libc6-dev gcovr libcmocka-dev binutils git python3 sqlite3 valgrind libjemalloc2 libmimalloc2.0 \
	libtcmalloc-minimal4 libucx-dev libopenmpi-dev openmpi-bin libfabric-dev
folder=$root/build/coverage
guest=$root/build/guest

# Some tests give up root, and must still be able to add their counts.
clear_counts() {
	find "$folder" -name '*.gcno' | while read -r notes; do
		install -m 666 /dev/null "${notes%.gcno}.gcda"
	done
}

# The guest can't write to the build folder, so the counts go into its TMPDIR and come back in an archive.
count_in_guest() (
	[[ -f $guest/vmlinuz ]] || contrib/run guest-tests
	cd "$folder" || exit
	# shellcheck disable=SC2016 # make expands it
	read -ra tests <<<"$(make_value coverage '$(guest_tests)')"
	find . -name '*.gcda' | tar -cf counts.tar -T -
	# shellcheck disable=SC2016 # the guest expands them
	GUEST_TIMEOUT=${GUEST_TIMEOUT:-1800} "$root/contrib/guest/boot" "$guest" env srcdir=../.. CC=gcc bash -c '
		export GCOV_PREFIX=$TMPDIR/counts
		mkdir -p "$GCOV_PREFIX$PWD" && tar -xpf counts.tar -C "$GCOV_PREFIX$PWD" || exit
		"$srcdir/contrib/guest/tests" "$@"
		status=$?
		tar -cf "$1/counts.tar" -C "$GCOV_PREFIX$PWD" . && exit $status' - "$guest/shared" "${tests[@]}" || status=$?
	tar -xf "$guest/shared/counts.tar" --no-overwrite-dir
	exit "$status"
)

mkdir -p "$folder"
gcc -c -fPIC -fvisibility=hidden -o "$folder/exits.o" contrib/run.d/coverage/exits.c
# A library with an exit handler may not be unloaded, and gcov's symbols are not the library's to export.
build coverage CC=gcc CFLAGS='-O0 -g --coverage -fprofile-update=atomic' \
	LDFLAGS="-Wl,$folder/exits.o,--wrap=_exit,--wrap=execv,--wrap=execvp,-z,nodelete,--exclude-libs,libgcov.a"
quietly "$folder/make.log" make -C "$folder" -j "$jobs" check TESTS=
clear_counts

status=0
check coverage || status=$?
(($# == 0)) || count_in_guest || status=$?

find "$folder" -name '*.gcda' -empty -delete
# A process that ends in the middle of a function can leave a branch with a negative count.
quietly "$folder/gcovr.log" gcovr --gcov-ignore-parse-errors --root . --filter '(base|framework|components)/' \
	--csv "$folder/lines.csv" --txt "$folder/missed.txt" "$folder"/{base,framework,components}
echo "Most lines missed (build/coverage/missed.txt lists them all):"
awk -v floor=90 -f contrib/run.d/coverage/summary.awk "$folder/lines.csv"
((status == 0)) || die "some tests failed"
