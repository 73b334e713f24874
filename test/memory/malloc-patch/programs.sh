#!/bin/bash
# Real programs give the same output with hooks active in them as without.
# shellcheck source=test/support/tap.sh
source "${srcdir:?}/test/support/tap.sh"

export MOOR_MCA_memory=malloc-patch LISTENER_FILE=$scratch/heard
listener=$PWD/test/memory/malloc-patch/.libs/listener.so
sources=$(realpath "$srcdir")
why=$(LD_PRELOAD=$listener /bin/true 2>&1)
[[ $why =~ "through libc"|"ASan runtime"|"host forbids"|"cannot be preloaded" ]] && skip_all "$why"

run_python3() {
	python3 -I - <<-'END'
		import hashlib, mmap, os, threading
		def work(n, out): out[n] = hashlib.sha256(b"".join(bytes([i]) * (i << 12) for i in range(n, 60))).hexdigest()
		out = {}
		threads = [threading.Thread(target=work, args=(n, out)) for n in range(4)]
		[t.start() for t in threads], [t.join() for t in threads]
		with open("file", "w+b") as f:
		    f.truncate(1 << 20)
		    m = mmap.mmap(f.fileno(), 0)
		    m[:4] = b"moor"
		    m.resize(1 << 22), m.resize(1 << 12)
		    print(sorted(out.items()), m[:8], os.path.getsize("file"), os.system("exit 3"))
	END
}

run_git() {
	local -x GIT_CONFIG_GLOBAL=/dev/null GIT_{AUTHOR,COMMITTER}_{NAME=a,EMAIL=a@invalid,DATE='2020-01-01 00:00 +0000'}
	cp -R "$sources/framework" . && git init -q -b main && git add . && git commit -q -m first && git gc -q &&
		git fsck && git log --stat && git grep -c include
}

run_gcc() {
	gcc -O2 -D_GNU_SOURCE -I"$sources" -I"$sources/include" -S -o - "$sources/framework/memory/calls.c"
}

run_sqlite3() {
	sqlite3 db "pragma mmap_size = 100000000; pragma journal_mode = wal; pragma synchronous = off;
		create table t as with recursive n(i) as (select 1 union all select i + 1 from n where i < 30000)
			select i, printf('%0200d', i * 7919 % 30011) as s from n;
		create index by_s on t(s); delete from t where i % 3; vacuum; pragma wal_checkpoint(truncate);
		pragma integrity_check; select count(*), sum(i), max(s) from t;"
}

# compare PROGRAM: gives the names of the processes that heard a release.
compare() {
	mkdir "$scratch/$1"-{plain,hooked}
	: >"$LISTENER_FILE"
	(cd "$scratch/$1-plain" && "run_$1" >../plain 2>&1) &&
		(cd "$scratch/$1-hooked" && LD_PRELOAD=$listener "run_$1" >../hooked 2>&1) &&
		[[ -s $scratch/plain ]] && diff "$scratch/plain" "$scratch/hooked" && cat "$LISTENER_FILE"
}

for program in python3 git gcc sqlite3; do
	if command -v "$program" >/dev/null; then
		expect "${program}_gives_the_same_output" "^${program/gcc/cc1}" compare "$program"
	else
		echo "SKIP: ${program}_gives_the_same_output: $program is not installed"
	fi
done
