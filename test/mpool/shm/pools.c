/* An shm pool as a pool: what it pins and caches, one segment, blocks that pools share, and checkpoints. */
#include "common.h"

#include <fcntl.h>
#include <sys/stat.h>

static void only_memory_from_an_shm_pool_is_pinned(void **state)
{
    moor_mpool_t *pool = pool_with("shm,size=1M"), *other = pool_with("shm");
    char *private = map_pages(1), *base = moor_mpool_base(pool);
    moor_reg_t *reg;
    assert_fails(moor_mpool_register(pool, private, 1, 0, &reg), MOOR_ERR_NOT_SUPPORTED, "moor_mpool_alloc");
    assert_fails(moor_mpool_register(pool, base, (1 << 20) + 1, 0, &reg), MOOR_ERR_NOT_SUPPORTED,
                 "within one segment");
    assert_int_not_equal(moor_mpool_register(pool, base, 1, MOOR_REG_GPU_MEMORY, &reg), MOOR_SUCCESS);
    memcpy(base + PAGE + 7, "hello", sizeof "hello");
    assert_ok(moor_mpool_register(other, base + PAGE + 7, 6, READING | MOOR_REG_CACHE_BYPASS, &reg));
    shm_key_t key = key_for(reg, base + PAGE + 7, 6);
    assert_ok(try_key(pool, &key));
    assert_ok(moor_mpool_destroy(pool));
    assert_false(moor_reg_is_valid(reg));
    assert_fails(moor_reg_export(reg, base + PAGE + 7, 6, key.bytes, &key.size), MOOR_ERR_NOT_FOUND, "freed");
    moor_reg_release(reg);
    assert_ok(moor_mpool_destroy(other));
    munmap(private, PAGE);
}

static void it_is_chosen_only_by_name(void **state)
{
    restart_with("mpool_shm_priority", "100");
    moor_mpool_t *pool = pool_with(NULL);
    assert_string_not_equal(info_of(pool).component, "shm");
    assert_ok(moor_mpool_destroy(pool));
}

static void bad_hints_are_named(void **state)
{
    moor_mpool_t *pool;
    assert_fails(moor_mpool_create("shm,dir=/no/such", NULL, &pool), MOOR_ERR_BAD_PARAM, "dir=/no/such");
    assert_fails(moor_mpool_create("shm,dir=/dev/null", NULL, &pool), MOOR_ERR_BAD_PARAM, "no folder");
    assert_fails(moor_mpool_create("shm,backing=sysv", NULL, &pool), MOOR_ERR_BAD_PARAM, "memfd,file");
    assert_fails(moor_mpool_create("shm,size=unlimited", NULL, &pool), MOOR_ERR_BAD_PARAM, "size");
    assert_fails(moor_mpool_create("shm,size=2M,page_size=2M", NULL, &pool), MOOR_ERR_BAD_PARAM, "hugetlbfs");
}

static void with_a_size_every_byte_of_one_segment_serves_any_flags(void **state)
{
    moor_mpool_t *pool = pool_with("shm,size=1M"), *growing = pool_with("shm");
    assert_null(moor_mpool_base(growing));
    char *base = moor_mpool_base(pool);
    block_t reading = block_from(pool, 1 << 19, READING), writing = block_from(pool, 1 << 19, WRITING);
    assert_ptr_equal(reading.ptr, base);
    assert_ptr_equal(writing.ptr, base + (1 << 19));
    assert_int_equal(reg_info_of(reading.reg).flags, READING);
    assert_int_equal(reg_info_of(writing.reg).flags, WRITING | MOOR_ACCESS_LOCAL_WRITE);
    void *more;
    assert_fails(moor_mpool_alloc(pool, 1, 0, 0, &more, NULL), MOOR_ERR_OUT_OF_RESOURCE, "raise its size");
    memset(base, 0xff, 1 << 20); /* the books are elsewhere */
    free_segment(pool, &reading);
    free_segment(pool, &writing);
    block_t all = block_from(pool, 1 << 20, READING);
    assert_ptr_equal(all.ptr, base);
    assert_ptr_equal(all.reg, reading.reg);
    assert_ok(try_key(growing, &reading.key));
    assert_ok(moor_mpool_destroy(pool));
    assert_ok(moor_mpool_destroy(growing));
}

static void it_supplies_a_block_that_other_pools_pin_too(void **state)
{
    fake_t fake = {0};
    moor_mpool_t *device = fake_pool(&fake, "name=device"), *pool = pool_with("shm");
    void *block;
    assert_ok(moor_mem_alloc(10000, WRITING, "device,shm", &block));
    memcpy(block, "hello", sizeof "hello");
    assert_int_equal(fake.live, 1);
    moor_reg_t *reg;
    assert_ok(moor_mpool_register(pool, block, 10000, WRITING, &reg));
    shm_key_t key = key_for(reg, block, 10000);
    moor_reg_release(reg);
    assert_ok(try_key(pool, &key));
    assert_fails(moor_mpool_destroy(pool), MOOR_ERR_BUSY, "moor_mem_free");
    assert_ok(moor_mem_free(block));
    assert_int_equal(fake.live, 0);
    assert_fails(try_key(pool, &key), MOOR_ERR_NOT_FOUND, "freed");
    assert_ok(moor_mpool_destroy(pool));
    fake_destroy(device, &fake);
}

static void under_full_coverage_only_a_memfd_is_cached(void **state)
{
    restart_with("mpool_base_coverage", "all");
    static const char *const hints[] = {"shm", "shm,size=1M"};
    for (size_t i = 0; i < COUNT_OF(hints); i++) {
        moor_mpool_t *pool = pool_with(hints[i]);
        assert_int_equal(info_of(pool).traits & MOOR_TRAIT_NO_HOOKS, uses_files ? 0 : MOOR_TRAIT_NO_HOOKS);
        block_t first = block_from(pool, 100, WRITING), second = block_from(pool, 100, WRITING);
        assert_ptr_equal(first.reg, second.reg);
        touch(pool, second.ptr, 100, WRITING);
        assert_int_equal(is_cached(pool, second.ptr, 100, WRITING), !uses_files);
        assert_ok(try_key(pool, &second.key));
        assert_ok(moor_mpool_destroy(pool));
    }
}

static int next_descriptor(void)
{
    int fd = dup(STDERR_FILENO);
    close(fd);
    return fd;
}

static void allocate_without_input(void *unused)
{
    moor_mpool_t *pool = pool_with("shm,cache=off");
    int fd = next_descriptor();
    close(STDIN_FILENO);
    umask(0777);
    block_from(pool, 100, WRITING);
    assert_int_equal(next_descriptor(), STDIN_FILENO);
    assert_int_equal(fcntl(fd, F_GETFD), FD_CLOEXEC);
    struct stat file;
    assert_int_equal(fstat(fd, &file), 0);
    assert_int_equal(file.st_mode & 07777, 0600);
    assert_int_equal(ftruncate(fd, 0), uses_files ? 0 : -1);
}

static void its_descriptor_is_private_and_sealed_and_no_standard_stream(void **state)
{
    assert_child_passes(allocate_without_input, NULL);
}

static void blocks_and_keys_last_through_a_checkpoint(void **state)
{
    moor_mpool_t *pool = pool_with("shm,size=1M");
    block_t block = block_from(pool, 100, WRITING);
    assert_ok(moor_mpool_ft_event(pool, MOOR_FT_CHECKPOINT));
    assert_int_equal(info_of(pool).pinned_count, 0);
    assert_ok(moor_mpool_ft_event(pool, MOOR_FT_RESTART));
    block.key = key_for(block.reg, block.ptr, 100);
    assert_ok(try_key(pool, &block.key));
    assert_ok(moor_mpool_destroy(pool));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST_BOTH(only_memory_from_an_shm_pool_is_pinned),
        TEST_MEMFD(it_is_chosen_only_by_name),
        TEST_FILE(bad_hints_are_named),
        TEST_BOTH(with_a_size_every_byte_of_one_segment_serves_any_flags),
        TEST_BOTH(it_supplies_a_block_that_other_pools_pin_too),
        TEST_BOTH(under_full_coverage_only_a_memfd_is_cached),
        TEST_BOTH(its_descriptor_is_private_and_sealed_and_no_standard_stream),
        TEST_BOTH(blocks_and_keys_last_through_a_checkpoint),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
