/* Without a working driver, cuda declines with the words of the first argument, and all else works. */
#include "support.h"

static const char *reason;

static void cuda_and_the_gpu_flags_decline_and_the_rest_works(void **state)
{
    moor_mpool_t *pool;
    moor_reg_t *reg;
    void *page = map_pages(1), *block;
    assert_fails(moor_mpool_create("cuda", NULL, &pool), MOOR_ERR_NOT_SUPPORTED, reason);
    assert_ok(moor_mpool_create(NULL, NULL, &pool));
    for (uint32_t flag = MOOR_REG_GPU_MEMORY; flag <= MOOR_REG_GPU_PAGE_LOCK; flag *= 2) {
        assert_fails(moor_mpool_register(pool, page, 8, flag, &reg), MOOR_ERR_NOT_SUPPORTED, reason);
        assert_fails(moor_mpool_alloc(pool, 8, 0, flag, &block, NULL), MOOR_ERR_NOT_SUPPORTED, reason);
    }
    touch(pool, page, 8, 0);
    assert_ok(moor_mpool_destroy(pool));
}

int main(int argc, char **argv)
{
    require(argc == 2);
    reason = argv[1];
    const struct CMUnitTest tests[] = {TEST(cuda_and_the_gpu_flags_decline_and_the_rest_works)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
