/* Ranks with private heaps write to each other by RDMA, with the heap's keys. */
#include "job.h"
#include "test/mpool/rdma/wire.h"

static int globals[1024];

static void put(link_t *link, moor_memheap_t *heap, moor_mpool_t *pool, void *target, int rank, int value)
{
    void *source;
    moor_reg_t *reg;
    moor_remote_info_t key = {.size = sizeof key};
    assert_ok(moor_memheap_private_alloc(heap, sizeof value, &source));
    assert_ok(moor_mpool_find(pool, memcpy(source, &value, sizeof value), sizeof value, 0, &reg));
    assert_ok(moor_memheap_remote(heap, pool, target, rank, &key));
    assert_int_equal(link_transfer(link, IBV_WR_RDMA_WRITE, source, sizeof value, moor_rdma_mr(reg)->lkey,
                                   key.address, (uint32_t)key.rkey),
                     IBV_WC_SUCCESS);
    moor_reg_release(reg);
}

static void write_to_the_other(const moor_group_t *group)
{
    int other = 1 - group->rank, *mine = globals + 512 * group->rank;
    moor_mpool_t *pool;
    link_t link;
    link_address_t addresses[2];
    assert_ok(moor_mpool_create("rdma", NULL, &pool));
    assert_true(link_open(&link, moor_rdma_pd(pool)));
    assert_ok(group->allgather(group->context, &link.address, addresses, sizeof link.address));
    assert_true(link_connect(&link, &addresses[other]));

    moor_memheap_t *heap = heap_of("size=1M,private_size=64K,share=0", group);
    int *word = (int *)(void *)heap_block(heap, sizeof *word, 0);
    assert_ok(moor_memheap_add_segment(heap, mine, 512 * sizeof *mine));
    assert_ok(moor_memheap_register(heap, pool, MOOR_ACCESS_REMOTE_WRITE));
    assert_null(moor_memheap_ptr(heap, word, other));
    put(&link, heap, pool, word, other, 100 + group->rank);
    put(&link, heap, pool, &mine[7], other, 200 + group->rank);
    barrier(group);
    assert_int_equal(*word, 100 + other);
    assert_int_equal(mine[7], 200 + other);
    assert_ok(moor_memheap_destroy(heap));
    link_close(&link);
    assert_ok(moor_mpool_destroy(pool));
}

static void ranks_write_to_each_others_heaps_and_globals(void **state)
{
    moor_mpool_t *pool = NULL;
    open_pool(&pool, "rdma");
    assert_ok(moor_mpool_destroy(pool));
    run_job(2, write_to_the_other);
}

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(ranks_write_to_each_others_heaps_and_globals)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
