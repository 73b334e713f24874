/* A naive cache delivers old bytes, and Moor the right ones. The environment chooses the hooks. */
#include "wire.h"

#include <malloc.h>
#include <sys/syscall.h>

#define LENGTH ((size_t)256 << 10)

/* The naive cache is a region that is kept because its address came back. */
static void compare(char *buffer, void (*replace)(char *buffer))
{
    moor_mpool_t *pool = NULL;
    open_pool(&pool, "rdma");
    if (!info_of(pool).caching) {
        printf("SKIP: the pool does not cache: %s\n", info_of(pool).reason);
        assert_ok(moor_mpool_destroy(pool));
        skip();
    }
    wire_t wire;
    wire_open(&wire, moor_rdma_pd(pool), moor_rdma_pd(pool));
    char *middle = buffer + LENGTH / 2;
    *middle = 1;
    struct ibv_mr *naive = ibv_reg_mr_iova2(moor_rdma_pd(pool), middle, 1, (uintptr_t)middle,
                                            IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_READ);
    assert_non_null(naive);
    assert_int_equal(byte_through_pool(&wire, pool, middle, 1), 1);
    assert_int_equal(byte_through_pool(&wire, pool, middle, 1), 1);
    assert_int_equal(info_of(pool).hits, 1);

    replace(buffer);
    *middle = 2;
    assert_int_equal(byte_through(&wire, naive, middle), 1);
    assert_int_equal(byte_through_pool(&wire, pool, middle, 1), 2);
    assert_int_equal(ibv_dereg_mr(naive), 0);
    wire_close(&wire);
    assert_ok(moor_mpool_destroy(pool));
}

static void unmap_and_map(char *buffer)
{
    munmap(buffer, LENGTH);
    require(mmap(buffer, LENGTH, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == buffer);
}

static void after_munmap(void **state)
{
    compare(map_pages(LENGTH / PAGE), unmap_and_map);
}

static void map_over(char *buffer)
{
    map_at(buffer, LENGTH / PAGE);
}

static void after_map_fixed(void **state)
{
    compare(map_pages(LENGTH / PAGE), map_over);
}

static void discard(char *buffer)
{
    require(madvise(buffer, LENGTH, MADV_DONTNEED) == 0);
}

static void after_madvise(void **state)
{
    compare(map_pages(LENGTH / PAGE), discard);
}

/* The kernel may first offer other gaps of this size; those blocks stay allocated, to fill them. */
static void free_and_malloc(char *buffer)
{
    static void *volatile blocks[64];
    uintptr_t address = (uintptr_t)buffer;
    free(buffer);
    for (size_t i = 0; (uintptr_t)(blocks[i] = malloc(LENGTH)) != address;)
        require(++i < COUNT_OF(blocks));
}

static void after_free(void **state)
{
#if defined __SANITIZE_ADDRESS__ || defined __SANITIZE_THREAD__
    skip_because("a sanitizer's malloc does not reuse addresses soon");
#endif
    mallopt(M_MMAP_THRESHOLD, LENGTH / 2);
    malloc_trim(0);
    compare(malloc(LENGTH), free_and_malloc);
}

static void discard_behind_libc(char *buffer)
{
#ifdef __x86_64__
    long result = SYS_madvise;
    __asm__ volatile("syscall"
                     : "+a"(result)
                     : "D"(buffer), "S"(LENGTH), "d"(MADV_DONTNEED)
                     : "rcx", "r11", "memory");
#else
    register long result __asm__("x0") = (long)buffer, length __asm__("x1") = LENGTH,
                         advice __asm__("x2") = MADV_DONTNEED, number __asm__("x8") = SYS_madvise;
    __asm__ volatile("svc 0" : "+r"(result) : "r"(length), "r"(advice), "r"(number) : "memory");
#endif
    require(result == 0);
}

static void after_a_raw_system_call_under_coverage_all(void **state)
{
    restart_with("memory_base_coverage", "all");
    compare(map_pages(LENGTH / PAGE), discard_behind_libc);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        TEST(after_free),
        TEST(after_munmap),
        TEST(after_map_fixed),
        TEST(after_madvise),
    };
    const struct CMUnitTest raw[] = {TEST(after_a_raw_system_call_under_coverage_all)};
    return cmocka_run_group_tests(tests, NULL, NULL) +
           (getenv("MOOR_MCA_memory") ? 0 : cmocka_run_group_tests(raw, NULL, NULL));
}
