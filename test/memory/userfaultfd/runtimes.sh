#!/bin/bash
# A user's program under the sanitizers, where userfaultfd takes over, and under valgrind, where it declines.
# shellcheck source=test/support/tap.sh
source "${srcdir:?}/test/support/tap.sh"

read -ra compiler <<<"${CC:?}"

# build NAME FLAG...
build() {
	"${compiler[@]}" -D_GNU_SOURCE -pthread "${@:2}" -I"$srcdir/include" "$srcdir/test/memory/userfaultfd/program.c" \
		-L.libs -Wl,-rpath,"$PWD/.libs" -lmoor -o "$scratch/$1"
}

# Tells whether an empty program runs with this sanitizer.
has_sanitizer() {
	echo 'int main(void) { return 0; }' |
		"${compiler[@]}" -fsanitize="$1" -xc - -o "$scratch/empty" 2>/dev/null && "$scratch/empty" 2>/dev/null
}

is_sanitized '' && skip_all "Moor itself is built with a sanitizer"
MOOR_MCA_memory=userfaultfd ./moor_info --check >/dev/null 2>&1 || skip_all "userfaultfd can't run here"
build plain
expect it_runs_alone '^some hits, 0 stale' env MOOR_MCA_memory=userfaultfd "$scratch/plain"

for sanitizer in address thread; do
	if ! has_sanitizer $sanitizer; then
		echo "SKIP: -fsanitize=$sanitizer does not work here"
		continue
	fi
	build $sanitizer -fsanitize=$sanitizer
	expect "it_takes_over_under_the_${sanitizer}_sanitizer" '^some hits, 0 stale' "$scratch/$sanitizer"
done

if command -v valgrind >/dev/null; then
	expect it_declines_under_valgrind 'valgrind does not support userfaultfd' \
		env MOOR_MCA_memory=userfaultfd valgrind -q --tool=none "$scratch/plain"
else
	echo "SKIP: valgrind is not installed"
fi
