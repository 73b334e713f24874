#!/bin/bash
# Real programs give the same output with the library preloaded, both idle and reporting.
# shellcheck source=test/memory/preload/library.sh
source "${srcdir:?}/test/memory/preload/library.sh"

run_python3() {
	with "$1" "$python" -c '
import hashlib, mmap, os, threading
sums = {}
def work(n):
    data = bytearray()
    for i in range(200):
        data += bytes([i]) * (n * 3000)
    with mmap.mmap(-1, 4096, mmap.MAP_PRIVATE) as pages:
        pages.resize(len(data))
        pages[:] = data
        sums[n] = hashlib.sha1(pages).hexdigest()
threads = [threading.Thread(target=work, args=(n,)) for n in range(1, 5)]
[thread.start() for thread in threads]
[thread.join() for thread in threads]
print(sorted(sums.items()), os.system("exit 3"))'
}

run_git() {
	local -x GIT_DIR=$scratch/git GIT_WORK_TREE=$srcdir/framework GIT_CONFIG_GLOBAL=/dev/null
	rm -rf "$GIT_DIR"
	with "$1" git init -q -b main && with "$1" git add -A && with "$1" git write-tree &&
		with "$1" git grep --threads=3 --cached -c atomic
}

run_gcc() {
	with "$1" gcc -O1 -S -o - -D_GNU_SOURCE "$srcdir/components/memory/preload/next.c"
}

run_sqlite3() {
	rm -f "$scratch/db"
	with "$1" sqlite3 "$scratch/db" 'pragma mmap_size = 100000000; pragma synchronous = off;
		create table t as with recursive n(i) as (select 1 union all select i + 1 from n where i < 20000)
			select i, printf("%0100d", i * i) as s from n;
		delete from t where i % 3; vacuum; select count(*), sum(i), max(s) from t;'
}

# compare PROGRAM LIBRARIES
compare() {
	"run_$1" "$2" >"$scratch/got" 2>&1 && diff "$scratch/wanted" "$scratch/got" && echo same
}

python=$(python3 -c 'import sys; print(sys.executable)' 2>/dev/null) # past any wrapper script
for program in python3 git gcc sqlite3; do
	if ! command -v "$program" >/dev/null; then
		echo "SKIP: $program is not installed"
		continue
	fi
	"run_$program" '' >"$scratch/wanted" 2>&1
	expect "${program}_with_the_library_idle" '^same$' compare "$program" "$library"
	expect "${program}_with_hooks_active" '^same$' compare "$program" "$library $here/.libs/libstarter.so"
done
