#!/bin/bash
# Two separately started processes exchange data through a key.
# shellcheck source=test/support/tap.sh
. "${srcdir:?}/test/support/tap.sh"
set -o pipefail

share=contrib/examples/share
exchange() {
	"$share" offer | "$share" answer
}

mkdir "$scratch/dir"
for backing in memfd file; do
	export MOOR_MCA_mpool_shm_backing=$backing MOOR_MCA_mpool_shm_dir=$scratch/dir
	expect "the peer reads through a $backing" '^The question: Who is there' exchange
	expect "the peer writes through a $backing" '^The answer: Process [0-9]+' exchange
done
expect_status 1 "no key is an error" 'truncated' "$share" answer </dev/null
expect "nothing is left" 'removing' rmdir -v "$scratch/dir"
