/* Heaps of several ranks on one machine. */
#include "job.h"

static int next_of(const moor_group_t *group)
{
    return (group->rank + 1) % group->nranks;
}

static void pass_ranks_along(moor_memheap_t *heap, const moor_group_t *group)
{
    heap_block(heap, 1000, 0);
    int *word = (int *)(void *)heap_block(heap, sizeof *word, 0),
        *theirs = moor_memheap_ptr(heap, word, next_of(group));
    require(theirs && moor_memheap_ptr(heap, word, group->rank) == word);
    *theirs = group->rank;
    barrier(group);
    assert_int_equal((*word + 1) % group->nranks, group->rank);
}

static void write_to_neighbours(const moor_group_t *group)
{
    moor_memheap_t *heap = heap_of("size=64M", group);
    size_t before = process_bytes("VmSize");
    assert_true(heap_info_of(heap).same_address && heap_info_of(heap).shared);
    pass_ranks_along(heap, group);
    assert_in_range(process_bytes("VmSize") - before, 64 << 20,
                    100 << 20); /* one peer's heap, and no other's */
    assert_null(moor_memheap_ptr(heap, group, 0));
    assert_contains(moor_last_error(), "not symmetric");
    assert_null(moor_memheap_ptr(heap, heap_info_of(heap).base, group->nranks));
    assert_ok(moor_memheap_destroy(heap));
}

static void ranks_map_each_other_on_first_use(void **state)
{
    run_job(32, write_to_neighbours);
}

static void stay_private(const moor_group_t *group)
{
    if (group->rank == 2)
        restart_with("mpool", "^shm");
    moor_memheap_t *heap = heap_of(group->rank == 1 ? "size=1M,share=0" : "size=1M", group);
    for (int rank = 0; rank < group->nranks; rank++)
        assert_int_equal(moor_memheap_ptr(heap, heap_info_of(heap).base, rank) != NULL,
                         rank == group->rank || (rank % 3 == 0 && group->rank % 3 == 0));
    assert_ok(moor_memheap_destroy(heap));
}

static void a_private_heap_is_mapped_by_no_one(void **state)
{
    run_job(4, stay_private);
}

static char *free_address;

static void find_the_address_taken(const moor_group_t *group)
{
    char hints[64];
    snprintf(hints, sizeof hints, "size=1M,address=%p", (void *)free_address);
    moor_memheap_t *heap = heap_of(hints, group);
    assert_ptr_equal(heap_info_of(heap).base, free_address);
    assert_ok(moor_memheap_destroy(heap));

    char *mine = group->rank == 1 ? memcpy(map_at(free_address + PAGE, 1), "mine", 5) : NULL;
    heap = heap_of(hints, group);
    assert_ptr_not_equal(heap_info_of(heap).base, free_address);
    pass_ranks_along(heap, group);
    assert_true(!mine || strcmp(mine, "mine") == 0);
    assert_ok(moor_memheap_destroy(heap));
}

static void a_taken_address_moves_the_heap_and_is_left_intact(void **state)
{
    char *room = mmap(NULL, 1 << 30, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    munmap(room, 1 << 30);
    free_address = room + (-(uintptr_t)room & ((2 << 20) - 1)) + (64 << 20);
    run_job(3, find_the_address_taken);
}

/* This rank takes each address that another proposes, before the heap can. */
static const moor_group_t *real_group;

static moor_status_t allgather_and_squat(void *context, const void *mine, void *all, size_t length)
{
    moor_status_t status = real_group->allgather(context, mine, all, length);
    for (size_t i = 0; length % 8 == 0 && i < length / 8 * (size_t)real_group->nranks; i++) {
        uint64_t word = ((const uint64_t *)all)[i];
        if (word >> 32 && word % (2 << 20) == 0)
            require(mmap((void *)word, PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED);
    }
    return status;
}

static void find_no_common_address(const moor_group_t *group)
{
    moor_group_t squatting = *(real_group = group);
    squatting.allgather = allgather_and_squat;
    require(mmap(NULL, (size_t)(1 + group->rank) << 30, PROT_NONE,
                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0) != MAP_FAILED);
    moor_memheap_t *heap = heap_of("size=1M", &squatting);
    assert_false(heap_info_of(heap).same_address);
    pass_ranks_along(heap, group);
    assert_ok(moor_memheap_destroy(heap));
}

static void without_a_common_address_ranks_work_by_offsets(void **state)
{
    run_job(2, find_no_common_address);
}

static void disagree(const moor_group_t *group)
{
    moor_memheap_t *heap = NULL;
    bool odd = group->rank == 2;
    assert_fails(moor_memheap_create(odd ? "size=2M" : "size=1M", group, &heap), MOOR_ERR_MISMATCH,
                 "size is 1048576 bytes on rank 0, but 2097152 on rank 2");
    assert_fails(moor_memheap_create(odd ? "buddy" : NULL, group, &heap), MOOR_ERR_MISMATCH,
                 "ptmalloc on rank 0, but buddy on rank 2");
    assert_fails(moor_memheap_create(odd ? "sise=1M" : NULL, group, &heap), MOOR_ERR_BAD_PARAM,
                 odd ? "unknown hint 'sise'" : "rank 2 failed: unknown hint 'sise'");
    assert_fails(moor_memheap_create(NULL, group, odd ? NULL : &heap), MOOR_ERR_BAD_PARAM, "null");
    assert_null(heap);
}

static void creation_fails_on_every_rank_and_names_the_difference(void **state)
{
    run_job(3, disagree);
}

static void fail_to_start(const moor_group_t *group)
{
    moor_memheap_t *heap;
    alarm(20);
    if (group->rank == 1)
        assert_ok(moor_finalize());
    assert_fails(moor_memheap_create("size=1M", group, &heap), MOOR_ERR_BAD_PARAM, "Moor is not started");
    if (group->rank == 1)
        assert_ok(moor_init());
}

static void a_rank_that_has_not_started_leaves_no_one_waiting(void **state)
{
    run_job(2, fail_to_start);
}

static void diverge(const moor_group_t *group)
{
    moor_memheap_t *heap = heap_of("size=1M", group);
    heap_block(heap, 100, 0);
    assert_ok(moor_memheap_check(heap));
    heap_block(heap, group->rank == 0 ? 101 : 100, 0);
    if (group->rank == 3)
        heap_block(heap, 1, 0);
    assert_fails(moor_memheap_check(heap), MOOR_ERR_MISMATCH,
                 "rank 0 (2 calls), rank 3 (3 calls) did not allocate and free as rank 1");
    assert_fails(group->rank ? moor_memheap_check(heap) : moor_memheap_destroy(heap), MOOR_ERR_MISMATCH,
                 "another collective call");
    assert_ok(moor_memheap_destroy(heap));
}

static void check_names_the_ranks_that_diverged(void **state)
{
    run_job(5, diverge);
}

static void run_out_alone(const moor_group_t *group)
{
    moor_memheap_t *heap = heap_of("size=1M", group);
    void *first = heap_block(heap, 16, 0), *second = heap_block(heap, 16, 0), *none;
    assert_ok(moor_memheap_free(heap, first));
    assert_ok(moor_memheap_free(heap, second));
    assert_fails(moor_memheap_alloc(heap, 2 << 20, 0, &none), MOOR_ERR_OUT_OF_RESOURCE, "no room");
    assert_ok(moor_memheap_check(heap));
    if (group->rank == 1)
        assert_fails(moor_memheap_alloc(heap, 2 << 20, 0, &none), MOOR_ERR_OUT_OF_RESOURCE, "no room");
    assert_fails(moor_memheap_check(heap), MOOR_ERR_MISMATCH, "rank 1 (6 calls)");
    assert_ok(moor_memheap_destroy(heap));
}

/* The search for room merges freed blocks, which moves later ones. */
static void check_counts_a_call_that_found_no_room(void **state)
{
    run_job(3, run_out_alone);
}

/* The rkey of this device is the pin's length plus the rank. */
static moor_status_t export_key(void *context, void *handle, uint32_t flags, moor_ticket_t *ticket)
{
    uint64_t rkey = ((fake_pin_t *)handle)->length + (size_t)real_group->rank;
    memcpy(ticket->bytes, &rkey, ticket->length = sizeof rkey);
    return MOOR_SUCCESS;
}

static moor_status_t attach(void *context, const moor_ticket_t *ticket, uint32_t flags,
                            moor_attachment_t *attachment)
{
    memcpy(&attachment->rkey, ticket->bytes, sizeof attachment->rkey);
    return MOOR_SUCCESS;
}

static void register_with_keys(const moor_group_t *group)
{
    static _Alignas(65536) char globals[4 * 65536];
    fake_t fake = {.capacity = group->rank == 1 ? -1 : 0};
    moor_mpool_ops_t ops = fake_ops;
    moor_mpool_t *pool;
    ops.export_key = export_key, ops.attach = attach, real_group = group;
    assert_ok(moor_mpool_create_custom(NULL, &ops, &fake, &pool));
    moor_memheap_t *heap = heap_of("size=1M,private_size=1M", group);
    char *block = heap_block(heap, 1, 0), *mine = globals + (size_t)group->rank * 65536;
    moor_remote_info_t info = {.size = sizeof info};
    assert_fails(moor_memheap_register(heap, pool, MOOR_ACCESS_REMOTE_WRITE), MOOR_ERR_OUT_OF_RESOURCE,
                 "full");
    assert_fails(moor_memheap_remote(heap, pool, block, 0, &info), MOOR_ERR_NOT_FOUND, "not registered");
    assert_int_equal(fake.live, 0);

    fake.capacity = 0;
    assert_ok(moor_memheap_register(heap, pool, MOOR_ACCESS_REMOTE_WRITE));
    assert_fails(moor_memheap_add_segment(heap, mine, 10 + (size_t)group->rank), MOOR_ERR_MISMATCH,
                 "10 bytes on rank 0, but 11");
    assert_fails(moor_memheap_add_segment(heap, block, 1), MOOR_ERR_EXISTS, "overlap");
    assert_ok(moor_memheap_add_segment(heap, mine, 65536));
    assert_ok(moor_memheap_register(heap, pool, MOOR_ACCESS_REMOTE_WRITE));
    assert_int_equal(fake.live, 2);
    assert_true(is_cached(pool, block, 1, 0) && moor_memheap_is_symmetric(heap, mine + 65535));
    for (int rank = 0; rank < group->nranks; rank++) {
        assert_ok(moor_memheap_remote(heap, pool, block + 5, rank, &info));
        assert_true(info.address == (uintptr_t)block + 5 && info.length == (1 << 20) - 5 &&
                    info.rkey == (2 << 20) + (size_t)rank);
        assert_ok(moor_memheap_remote(heap, pool, mine + 5, rank, &info));
        assert_true(info.address == (uintptr_t)globals + (size_t)rank * 65536 + 5 &&
                    info.rkey == 65536 + (size_t)rank);
    }
    assert_null(moor_memheap_ptr(heap, mine, next_of(group)));
    assert_fails(moor_mpool_destroy(pool), MOOR_ERR_BUSY, "heap");
    assert_ok(moor_memheap_destroy(heap));
    fake_destroy(pool, &fake);
}

static void register_pins_all_or_none_and_gives_each_ranks_address_and_key(void **state)
{
    run_job(3, register_with_keys);
}

static moor_status_t refuse_key(void *context, void *handle, uint32_t flags, moor_ticket_t *ticket)
{
    return MOOR_ERR_NOT_SUPPORTED;
}

/* As cuda does for host memory, and rdma without remote rights. */
static void register_for_local_use(const moor_group_t *group)
{
    fake_t fake = {0};
    moor_mpool_ops_t ops = fake_ops;
    moor_mpool_t *pool;
    ops.export_key = refuse_key, ops.attach = attach;
    assert_ok(moor_mpool_create_custom(NULL, &ops, &fake, &pool));
    moor_memheap_t *heap = heap_of("size=1M", group);
    moor_remote_info_t info = {.size = sizeof info};
    assert_ok(moor_memheap_register(heap, pool, MOOR_ACCESS_LOCAL_WRITE));
    assert_int_equal(fake.live, 1);
    assert_fails(moor_memheap_remote(heap, pool, heap_block(heap, 1, 0), next_of(group), &info),
                 MOOR_ERR_BAD_PARAM, "no remote rights");
    assert_ok(moor_memheap_destroy(heap));
    fake_destroy(pool, &fake);
}

static void without_remote_rights_register_only_pins(void **state)
{
    run_job(2, register_for_local_use);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(ranks_map_each_other_on_first_use),
        TEST(a_private_heap_is_mapped_by_no_one),
        TEST(a_taken_address_moves_the_heap_and_is_left_intact),
        TEST(without_a_common_address_ranks_work_by_offsets),
        TEST(creation_fails_on_every_rank_and_names_the_difference),
        TEST(a_rank_that_has_not_started_leaves_no_one_waiting),
        TEST(check_names_the_ranks_that_diverged),
        TEST(check_counts_a_call_that_found_no_room),
        TEST(register_pins_all_or_none_and_gives_each_ranks_address_and_key),
        TEST(without_remote_rights_register_only_pins),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
