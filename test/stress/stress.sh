#!/bin/bash
# A short stress run under each hook component, and one that shows that the oracle sees a stale byte.
# shellcheck source=test/support/tap.sh
source "${srcdir:?}/test/support/tap.sh"

# stress CONFIGURATION STATUS NAME PATTERN
stress() {
	local status=0
	if [[ $1 == preload ]] && is_sanitized ''; then
		echo "SKIP: stress under $1: a library with a sanitizer in it can't be preloaded"
		return
	fi
	"$srcdir/test/stress/under" "$1" test/stress/stress 2 1 >"$scratch/run" 2>&1 || status=$?
	if ((status == 77)); then
		sed -n "s/^SKIP: stress/& under $1/p" "$scratch/run"
	else
		expect_status "$2" "$3" "$4" replay "$status"
	fi
}

replay() {
	cat "$scratch/run"
	return "$1"
}

for configuration in malloc-patch preload userfaultfd coverage=all; do
	stress "$configuration" 0 "no stale byte, hang or leak under $configuration" '^PASSED'
done
stress broken 1 "hooks that no one calls give stale bytes" '^FAILED.*stale bytes'
