# shellcheck shell=bash
# Compares the binary interface with its baseline in contrib/abi. With --update, it records a compatible change.
[[ $# == 0 || $* == --update ]] || die "usage: contrib/run abi [--update]"
[[ $(uname -m) == x86_64 ]] || die "the baseline is of x86-64"
need abigail-tools
build default
folder=build/abi
mkdir -p $folder

# No call mentions a component's tables or a flag's value, so a second library exports one of every type and constant.
{
	printf '#include <%s>\n' include/moor/*.h | sed 's|include/||'
	sed -En 's/^\} (moor_[a-z_]*)_t;/\1_t \1_type;/p
		s/^#define (MOOR_[A-Z_]*) +([0-9][0-9a-fxu]*).*/char \1_is_\2;/p' include/moor/*.h | grep -v MOOR_VERSION_
} >$folder/headers.c
gcc -g -shared -fPIC -Iinclude -o $folder/headers.so $folder/headers.c

# compare NAME LIBRARY
compare() {
	local baseline=contrib/abi/$1.xml status=0
	abidw --headers-dir include/moor --drop-private-types --exported-interfaces-only --drop-undefined-syms \
		--no-show-locs --no-corpus-path --no-comp-dir-path --no-elf-needed --short-locs --type-id-style hash \
		--out-file "$folder/$1.xml" "$2"
	abidiff --harmless "$baseline" "$folder/$1.xml" || status=$?
	((status & 11)) && die "$1 breaks its released interface, or could not be compared"
	if [[ -n $update ]]; then
		cp "$folder/$1.xml" "$baseline"
	elif ((status)); then
		die "$1 differs from its baseline. If docs/compatibility.md allows that, run: contrib/run abi --update"
	fi
	echo "$1 matches its baseline"
}

update=${1:-}
compare libmoor build/default/.libs/libmoor.so
compare headers $folder/headers.so
