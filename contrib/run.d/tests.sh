# shellcheck shell=bash
# Runs the tests.
need libcmocka-dev binutils git python3 sqlite3 valgrind libjemalloc2 libmimalloc2.0 libtcmalloc-minimal4 \
	libucx-dev libopenmpi-dev openmpi-bin libfabric-dev
build default
check default
