# shellcheck shell=bash disable=SC2154 # root and jobs are contrib/run's
# Runs the tests under valgrind's memcheck. Arguments, such as test/rcache/cache, pick some.
#
# No hook runs there, so memory=external stands in, and test/faults/reporter.c reports for it.
need libcmocka-dev valgrind
build default
quietly build/default/make.log make -C build/default -j "$jobs" check TESTS=

# These need no hook, and no system call that valgrind lacks, as it does the host pool's mlock2. Nor do they
# choose addresses, which valgrind does for them, or have children that end without cleaning up.
tests=${*:-test/base/params test/rcache/cache test/rcache/limits test/rcache/overlap test/mpool/alloc
	test/mpool/checkpoint test/mpool/keys test/mpool/mem test/mpool/placement test/mpool/shm/pools test/memheap/alone}

folder=$root/build/default
gcc -shared -fPIC -D_GNU_SOURCE -Iinclude test/faults/reporter.c -o "$folder/reporter.so"

# A file, since the tests set and unset these names in the environment.
printf '%s\n' 'memory = external' 'memory_external_support = free,munmap,mremap,madvise,map_fixed,syscall,shm,files' \
	>"$folder/valgrind.conf"

memcheck="env MOOR_MCA_mca_base_param_files=$folder/valgrind.conf LD_PRELOAD=$folder/reporter.so
	valgrind -q --error-exitcode=98 --fair-sched=yes --suppressions=$root/test/faults/valgrind.supp
	--leak-check=full --errors-for-leak-kinds=definite --show-leak-kinds=definite"
check default TESTS="$(xargs <<<"$tests")" LOG_COMPILER="$(xargs <<<"$memcheck")"
