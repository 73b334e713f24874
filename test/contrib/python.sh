#!/bin/bash
# The Python example sees its buffers go.
# shellcheck source=test/support/tap.sh
source "${srcdir:?}/test/support/tap.sh"
command -v python3 >/dev/null || skip_all "there is no python3"
is_sanitized '' && skip_all "Python can't load a library that has a sanitizer in it"

# Prints the example's answers on one line.
answers() (
	set -o pipefail
	LD_LIBRARY_PATH=$PWD/.libs python3 "$srcdir/contrib/examples/buffers.py" "$@" | sed 's/.*: //' | xargs
)

expect it_caches_until_the_buffer_is_freed '^True (True|False) False True False$' answers
MOOR_MCA_memory=none expect without_hooks_it_caches_nothing '^False (True|False) False ' answers
expect_status 1 an_error_has_moors_words "^buffers.py: .*'nonsense'" answers nonsense
