# shellcheck shell=bash
# Runs what CI does, and then the checks that are too slow for it or need more than Debian.
.ci/run
contrib/run libcs
(cd build/default && MOOR_TEST_PROCESSES=1000 test/memory/malloc-patch/install)
