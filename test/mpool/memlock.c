/* Real pins under a small locked-memory limit, without privilege. */
#include "support.h"

#include <sys/prctl.h>

enum {
    LIMIT = 1 << 20,
    BUFFER = 64 << 10,
    BUFFERS = 10000
};

static void squeeze(void *hints)
{
    moor_mpool_t *pool;
    limit_locked_memory(LIMIT);
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0); /* io_uring counts all of a huge page, which is over the limit */
    assert_ok(moor_mpool_create(hints, NULL, &pool));
    char *buffers = map_pages(64 * BUFFER / PAGE);
    for (size_t i = 0; i < BUFFERS; i++)
        touch(pool, buffers + i % 63 * BUFFER + i % 4096, BUFFER, MOOR_ACCESS_LOCAL_WRITE);

    void *block;
    assert_ok(moor_mpool_alloc(pool, 100, 0, 0, &block, NULL));
    assert_ok(moor_mpool_free(pool, block));

    moor_reg_t *held[LIMIT / BUFFER + 1];
    size_t count = 0;
    moor_status_t status;
    while (!(status = moor_mpool_register(pool, buffers + count * BUFFER, BUFFER, 0, &held[count])))
        assert_in_range(++count, 1, LIMIT / BUFFER);
    assert_fails(status, MOOR_ERR_OUT_OF_RESOURCE, "the locked-memory limit is 1 MiB (ulimit -l)");
    assert_in_range(count, LIMIT / BUFFER / 2, LIMIT / BUFFER);
    while (count)
        moor_reg_release(held[--count]);
    assert_ok(moor_mpool_destroy(pool));
}

/* The first try also loads the plugin, which the other user may not be able to read. */
#define squeeze_or_skip(hints)                                       \
    do {                                                             \
        moor_mpool_t *pool;                                          \
        if (moor_mpool_create(hints, NULL, &pool))                   \
            skip_because("%s", moor_last_error());                   \
        moor_mpool_destroy(pool);                                    \
        assert_int_equal(run_in_child(squeeze, (char[]){hints}), 0); \
    } while (0)

static void all_buffers_pass_through_uring(void **state)
{
    squeeze_or_skip("uring");
}

static void they_do_even_if_the_caches_limit_is_too_high(void **state)
{
    squeeze_or_skip("uring,max_bytes=1G");
}

static void all_buffers_pass_through_host(void **state)
{
    squeeze_or_skip("host,cache_host=1,max_bytes=1G");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(all_buffers_pass_through_uring),
        TEST(they_do_even_if_the_caches_limit_is_too_high),
        TEST(all_buffers_pass_through_host),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
