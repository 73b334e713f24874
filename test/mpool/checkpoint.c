/* moor_mpool_ft_event. */
#include "support.h"

static fake_t fake;
static moor_mpool_t *pool;
static moor_reg_t *borrowed;
static char *pages;
static void *block, *shared_block;

/* A block, a shared block, two persistent pages and an idle one. */
static int fill_pool(void **state)
{
    int status = start_moor(state);
    fake = (fake_t){0};
    pool = fake_pool(&fake, NULL);
    pages = map_pages(3);
    for (size_t i = 0; i < 3; i++)
        touch(pool, pages + i * PAGE, PAGE, i < 2 ? MOOR_REG_PERSIST : 0);
    return status || moor_mpool_alloc(pool, 64, 0, 0, &block, &borrowed) ||
           moor_mem_alloc(64, 0, "custom", &shared_block);
}

static int empty_pool(void **state)
{
    assert_ok(moor_mem_free(shared_block));
    fake_destroy(pool, &fake);
    return stop_moor(state);
}

static void nothing_is_pinned_between_and_what_lasts_is_pinned_again(void **state)
{
    for (moor_ft_state_t back = MOOR_FT_CONTINUE; back <= MOOR_FT_RESTART; back++) {
        memcpy(block, "kept", 5);
        assert_ok(moor_mpool_ft_event(pool, MOOR_FT_CHECKPOINT));
        assert_int_equal(fake.live, 0);
        assert_int_equal(info_of(pool).pinned_bytes, 0);
        assert_fails(moor_mpool_register(pool, pages, 1, 0, &(moor_reg_t *){0}), MOOR_ERR_BUSY, "checkpoint");
        assert_fails(moor_mpool_alloc(pool, 1, 0, 0, &(void *){0}, NULL), MOOR_ERR_BUSY, "checkpoint");
        munmap(pages + PAGE, PAGE);
        assert_ok(moor_mpool_ft_event(pool, back));
        assert_int_equal(fake.live, 3);
        assert_string_equal(block, "kept");
        assert_ptr_equal(((fake_pin_t *)moor_reg_handle(borrowed))->base, reg_info_of(borrowed).base);
        assert_true(is_cached(pool, block, 64, 0) && is_cached(pool, shared_block, 64, 0) &&
                    is_cached(pool, pages, 1, 0));
        assert_false(is_cached(pool, pages + PAGE, 1, 0));
    }
}

static void a_held_registration_makes_it_busy_and_changes_nothing(void **state)
{
    moor_reg_t *reg;
    assert_ok(moor_mpool_register(pool, block, 1, 0, &reg));
    assert_fails(moor_mpool_ft_event(pool, MOOR_FT_CHECKPOINT), MOOR_ERR_BUSY, "held");
    assert_fails(moor_mpool_ft_event(pool, (moor_ft_state_t)7), MOOR_ERR_BAD_PARAM, "7");
    assert_int_equal(fake.unpins, 0);
    moor_reg_release(reg);
    assert_true(is_cached(pool, pages + 2 * PAGE, 1, 0));
}

static void failures_either_way_can_be_retried(void **state)
{
    assert_ok(moor_mpool_flush(pool));
    fake.failing_unpins = 1;
    assert_fails(moor_mpool_ft_event(pool, MOOR_FT_CHECKPOINT), MOOR_ERR_DEVICE, "stuck");
    assert_true(is_cached(pool, block, 1, 0));
    assert_ok(moor_mpool_ft_event(pool, MOOR_FT_CHECKPOINT));
    fake.capacity = 2;
    assert_fails(moor_mpool_ft_event(pool, MOOR_FT_RESTART), MOOR_ERR_OUT_OF_RESOURCE, "full");
    fake.capacity = 0;
    assert_ok(moor_mpool_ft_event(pool, MOOR_FT_RESTART));
    assert_int_equal(fake.live, 4);
    assert_ok(moor_mpool_ft_event(pool, MOOR_FT_CHECKPOINT)); /* and it can be destroyed so */
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(nothing_is_pinned_between_and_what_lasts_is_pinned_again, fill_pool,
                                        empty_pool),
        cmocka_unit_test_setup_teardown(a_held_registration_makes_it_busy_and_changes_nothing, fill_pool,
                                        empty_pool),
        cmocka_unit_test_setup_teardown(failures_either_way_can_be_retried, fill_pool, empty_pool),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
