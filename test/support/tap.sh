# shellcheck shell=bash
# What the shell tests share. They run in the build folder, with srcdir set.
set -u
failures=0
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"; ((failures == 0)) || exit 1' EXIT

# expect NAME PATTERN COMMAND...: the command succeeds, and a line of its output matches the pattern.
expect() {
	expect_status 0 "$@"
}

# expect_status STATUS NAME PATTERN COMMAND...
expect_status() {
	local wanted=$1 name=$2 pattern=$3 status=0
	shift 3
	"$@" >"$scratch/output" 2>&1 || status=$?
	if ((status == wanted)) && grep -aEq -- "$pattern" "$scratch/output"; then
		echo "ok $name"
	else
		echo "not ok $name: wanted status $wanted and /$pattern/, but got status $status and:"
		sed 's/^/    /' "$scratch/output"
		failures=$((failures + 1))
	fi
}

# is_sanitized [NAME]: Moor was built with this sanitizer, or with any.
is_sanitized() {
	grep -Eq "^(CC|CFLAGS) = .*-fsanitize=[^ ]*${1:-}" Makefile
}

# skip_all REASON
skip_all() {
	echo "SKIP: $(basename "$0"): $1"
	exit 77
}
