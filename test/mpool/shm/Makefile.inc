test_programs += %D%/cleanup %D%/keys %D%/pools %D%/space
test_mpool_shm_cleanup_SOURCES = %D%/cleanup.c %D%/common.c %D%/common.h
test_mpool_shm_keys_SOURCES = %D%/keys.c %D%/common.c %D%/common.h
test_mpool_shm_pools_SOURCES = %D%/pools.c %D%/common.c %D%/common.h
test_mpool_shm_space_SOURCES = %D%/space.c %D%/common.c %D%/common.h
test_scripts += %D%/example.sh
guest_tests += %D%/space
