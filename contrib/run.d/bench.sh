# shellcheck shell=bash
# Times the cache beside UCX's.
need libucx-dev
build default
test/bench/compare build/default/test/bench
build/default/test/bench/alloc
build/default/test/bench/heap
