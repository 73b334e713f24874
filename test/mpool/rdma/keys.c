/* What a peer can do with a key, and with allocated blocks, by real transfers. */
#include "wire.h"

#define READ_WRITE (MOOR_ACCESS_REMOTE_READ | MOOR_ACCESS_REMOTE_WRITE)

static moor_mpool_t *pool;
static wire_t wire;

#define begin()                                                   \
    do {                                                          \
        open_pool(&pool, "rdma");                                 \
        wire_open(&wire, moor_rdma_pd(pool), moor_rdma_pd(pool)); \
    } while (0)

static void end(void)
{
    wire_close(&wire);
    assert_ok(moor_mpool_destroy(pool));
}

static moor_reg_t *hold(void *addr, size_t length, uint32_t flags)
{
    moor_reg_t *reg;
    assert_ok(moor_mpool_register(pool, addr, length, flags, &reg));
    return reg;
}

static enum ibv_wc_status peer_writes(moor_remote_info_t key, int byte)
{
    memset(wire.bytes, byte, WIRE_BYTES);
    return peer_does(&wire, IBV_WR_RDMA_WRITE, key);
}

static void a_key_carries_address_length_and_rkey(void **state)
{
    begin();
    char *page = map_pages(1), key[MOOR_KEY_MAX];
    moor_reg_t *reg = hold(page, PAGE, READ_WRITE);
    moor_remote_info_t info = key_of(reg, page + 100, 7);
    assert_int_equal(info.address, (uintptr_t)page + 100);
    assert_int_equal(info.length, 7);
    assert_int_equal(info.rkey, moor_rdma_mr(reg)->rkey);
    assert_int_equal(peer_writes(info, 'x'), IBV_WC_SUCCESS);
    assert_memory_equal(page + 99, "\0xxxxxxx\0", 9);
    size_t size = sizeof key;
    assert_ok(moor_reg_export(reg, page, 1, key, &size));
    assert_int_equal(size, 48);
    moor_reg_release(reg);
    end();
}

static void a_key_for_reading_cannot_write(void **state)
{
    begin();
    char *page = map_pages(1);
    touch(pool, page, PAGE, READ_WRITE); /* a cache that served the next request from this would be wrong */
    moor_reg_t *reg = hold(page, PAGE, MOOR_ACCESS_REMOTE_READ);
    assert_int_equal(peer_writes(key_of(reg, page, 1), 9), IBV_WC_REM_ACCESS_ERR);
    assert_int_equal(page[0], 1);
    assert_int_equal(byte_through(&wire, moor_rdma_mr(reg), page), 1);
    moor_reg_release(reg);
    end();
}

static void a_key_for_writing_cannot_read(void **state)
{
    begin();
    char *page = map_pages(1);
    moor_reg_t *reg = hold(page, PAGE, MOOR_ACCESS_REMOTE_WRITE);
    assert_int_equal(peer_does(&wire, IBV_WR_RDMA_READ, key_of(reg, page, 1)), IBV_WC_REM_ACCESS_ERR);
    moor_reg_release(reg);
    end();
}

static void atomics_take_their_own_right(void **state)
{
    begin();
    uint64_t *counter = (uint64_t *)map_pages(1);
    *counter = 41;
    moor_reg_t *plain = hold(counter, 8, READ_WRITE), *atomic;
    moor_status_t status = moor_mpool_register(pool, counter, 8, MOOR_ACCESS_REMOTE_ATOMIC, &atomic);
    if (status == MOOR_ERR_NOT_SUPPORTED) {
        assert_contains(moor_last_error(), "no atomic operations");
    } else {
        assert_ok(status);
        assert_int_equal(peer_does(&wire, IBV_WR_ATOMIC_FETCH_AND_ADD, key_of(atomic, counter, 8)),
                         IBV_WC_SUCCESS);
        assert_int_not_equal(peer_does(&wire, IBV_WR_ATOMIC_FETCH_AND_ADD, key_of(plain, counter, 8)),
                             IBV_WC_SUCCESS);
        assert_int_equal(*counter, 42);
        moor_reg_release(atomic);
    }
    moor_reg_release(plain);
    end();
}

static void a_local_registration_has_no_key(void **state)
{
    begin();
    char *page = map_pages(1), key[MOOR_KEY_MAX];
    moor_reg_t *reg = hold(page, PAGE, MOOR_ACCESS_LOCAL_WRITE);
    assert_fails(moor_reg_export(reg, page, 1, key, &(size_t){sizeof key}), MOOR_ERR_BAD_PARAM,
                 "no remote rights");
    moor_reg_release(reg);
    end();
}

static void a_bypass_key_opens_only_its_bytes_and_dies_at_release(void **state)
{
    begin();
    char *page = map_pages(1);
    moor_reg_t *reg = hold(page + 10, 4, READ_WRITE | MOOR_REG_CACHE_BYPASS);
    moor_remote_info_t key = key_of(reg, page + 10, 4), wider = key;
    wider.length++;
    assert_int_equal(peer_writes(key, 'a'), IBV_WC_SUCCESS);
    assert_int_equal(peer_writes(wider, 'b'), IBV_WC_REM_ACCESS_ERR);
    moor_reg_release(reg);
    assert_int_equal(peer_writes(key, 'c'), IBV_WC_REM_ACCESS_ERR);
    assert_string_equal(page + 10, "aaaa");
    end();
}

static void relaxed_order_has_a_region_of_its_own(void **state)
{
    begin();
    char *page = map_pages(1);
    moor_reg_t *relaxed = hold(page, PAGE, READ_WRITE | MOOR_REG_RELAXED_ORDER);
    moor_reg_t *strong = hold(page, PAGE, READ_WRITE);
    assert_ptr_not_equal(moor_rdma_mr(relaxed), moor_rdma_mr(strong));
    assert_int_equal(byte_through(&wire, moor_rdma_mr(relaxed), page), 1);
    moor_reg_release(relaxed);
    moor_reg_release(strong);
    end();
}

static void allocated_blocks_share_a_region_and_take_writes(void **state)
{
    begin();
    void *first, *second;
    moor_reg_t *reg, *other;
    assert_ok(moor_mpool_alloc(pool, 64, 0, READ_WRITE, &first, &reg));
    assert_ok(moor_mpool_alloc(pool, 64, 0, READ_WRITE, &second, &other));
    assert_int_equal(info_of(pool).pins, 1);
    assert_int_equal(peer_writes(key_of(reg, first, 64), 'a'), IBV_WC_SUCCESS);
    assert_ok(moor_mpool_realloc(pool, 3 << 20, &first, &reg));
    assert_int_equal(byte_through(&wire, moor_rdma_mr(reg), (char *)first + 63), 'a');
    assert_int_equal(peer_writes(key_of(other, second, 64), 'b'), IBV_WC_SUCCESS);
    assert_memory_equal(second, wire.bytes, 64);
    end();
}

static void moor_mem_alloc_uses_it_unasked(void **state)
{
    begin();
    void *block;
    assert_ok(moor_mem_alloc(PAGE, MOOR_ACCESS_REMOTE_READ, NULL, &block));
    assert_int_equal(info_of(pool).pins, 1);
    *(char *)block = 5;
    assert_int_equal(byte_through_pool(&wire, pool, block, 1), 5);
    assert_int_equal(info_of(pool).pins, 1);
    assert_ok(moor_mem_free(block));
    end();
}

static void a_checkpoint_revokes_keys_and_continuing_gives_new_ones(void **state)
{
    begin();
    size_t pinned = process_bytes("VmPin");
    void *block;
    moor_reg_t *reg;
    assert_ok(moor_mpool_alloc(pool, 64, 0, READ_WRITE, &block, &reg));
    moor_remote_info_t old = key_of(reg, block, 1);
    assert_int_equal(peer_writes(old, 'a'), IBV_WC_SUCCESS);
    assert_true(process_bytes("VmPin") > pinned);

    assert_ok(moor_mpool_ft_event(pool, MOOR_FT_CHECKPOINT));
    assert_int_equal(process_bytes("VmPin"), pinned);
    assert_int_equal(peer_writes(old, 'b'), IBV_WC_REM_ACCESS_ERR);
    assert_ok(moor_mpool_ft_event(pool, MOOR_FT_CONTINUE));
    assert_int_equal(byte_through(&wire, moor_rdma_mr(reg), block), 'a');
    assert_int_equal(peer_writes(key_of(reg, block, 1), 'c'), IBV_WC_SUCCESS);
    assert_int_equal(*(char *)block, 'c');
    end();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_key_carries_address_length_and_rkey),
        TEST(a_key_for_reading_cannot_write),
        TEST(a_key_for_writing_cannot_read),
        TEST(atomics_take_their_own_right),
        TEST(a_local_registration_has_no_key),
        TEST(a_bypass_key_opens_only_its_bytes_and_dies_at_release),
        TEST(relaxed_order_has_a_region_of_its_own),
        TEST(allocated_blocks_share_a_region_and_take_writes),
        TEST(moor_mem_alloc_uses_it_unasked),
        TEST(a_checkpoint_revokes_keys_and_continuing_gives_new_ones),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
