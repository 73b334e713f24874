/* What has hung or fooled other caches. field.sh runs it under each hook component and allocator. */
#include "support.h"

#include <malloc.h>
#include <sys/wait.h>

enum {
    THREADS = 4,
    ROUNDS = 200
};

static fake_t fake;
static moor_mpool_t *pool;

static void run_threads(void *(*body)(void *))
{
    pthread_t threads[THREADS];
    for (uintptr_t i = 0; i < THREADS; i++)
        require(pthread_create(&threads[i], NULL, body, (void *)i) == 0);
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

static void open_pool(void)
{
    fake = (fake_t){0};
    pool = fake_pool(&fake, "max_count=8,cache=on");
}

static moor_reg_t *hold(const void *addr, size_t length)
{
    moor_reg_t *reg;
    require(moor_mpool_register(pool, addr, length, 0, &reg) == MOOR_SUCCESS);
    return reg;
}

static void a_block_that_glibc_unmaps_misses(void **state)
{
    enum {
        LENGTH = 4 << 20
    };
    mallopt(M_MMAP_THRESHOLD, LENGTH / 2);
    open_pool();
    char *block = calloc(1, LENGTH);
    bool is_glibcs = (uintptr_t)block % PAGE == 2 * sizeof(size_t);
    touch(pool, block, LENGTH, 0);
    touch(pool, block, LENGTH, 0);
    free(block);
    block = calloc(1, LENGTH);
    touch(pool, block, LENGTH, 0);
    free(block);
    fake_destroy(pool, &fake);
    if (!is_glibcs)
        skip_because("another allocator is in use");
    assert_int_equal(fake.pins, 2);
}

static void a_partial_release_spares_the_holder(void **state)
{
    open_pool();
    char *pages = map_pages(16);
    moor_reg_t *reg = hold(pages, 16 * PAGE);
    assert_true(is_cached(pool, pages, PAGE, 0));
    munmap(pages + 12 * PAGE, 4 * PAGE);
    assert_false(is_cached(pool, pages, PAGE, 0));
    assert_false(moor_reg_is_valid(reg));
    assert_ok(moor_mpool_flush(pool));
    assert_int_equal(fake.unpins, 0);
    assert_ptr_equal(((fake_pin_t *)moor_reg_handle(reg))->base, pages);
    moor_reg_release(reg);
    fake_destroy(pool, &fake);
}

static void *register_and_free(void *number)
{
    for (size_t round = 0; round < ROUNDS / 4; round++) {
        size_t length = (size_t)64 << (round + (uintptr_t)number) % 15;
        char *block = calloc(1, length);
        touch(pool, block, length, 0);
        free(block);
    }
    return NULL;
}

static void trims_and_threads_that_come_and_go_hang_nothing(void **state)
{
    open_pool();
    for (int wave = 0; wave < 4; wave++)
        run_threads(register_and_free);
    assert_true(fake.pins > 0);
    fake_destroy(pool, &fake);
}

/* A driver with one lock, which its free holds across munmap. */
static pthread_mutex_t driver_mutex = PTHREAD_MUTEX_INITIALIZER;

static void call_driver(void *page_to_free)
{
    pthread_mutex_lock(&driver_mutex);
    require(!page_to_free || munmap(page_to_free, PAGE) == 0);
    pthread_mutex_unlock(&driver_mutex);
}

static moor_status_t pin_in_driver(void *context, void *base, size_t length, uint32_t flags, void **handle)
{
    call_driver(NULL);
    return fake_ops.pin(context, base, length, flags, handle);
}

static moor_status_t unpin_in_driver(void *context, void *base, size_t length, void *handle)
{
    call_driver(NULL);
    return fake_ops.unpin(context, base, length, handle);
}

static void *register_and_free_in_driver(void *unused)
{
    for (int round = 0; round < ROUNDS; round++) {
        char *page = map_pages(1);
        touch(pool, page, PAGE, 0);
        touch(pool, page, PAGE, 0);
        call_driver(page);
    }
    return NULL;
}

static void a_driver_may_hold_its_lock_across_munmap(void **state)
{
    moor_mpool_ops_t ops = {.size = sizeof ops, .pin = pin_in_driver, .unpin = unpin_in_driver};
    fake = (fake_t){0};
    assert_ok(moor_mpool_create_custom("max_count=8,cache=on", &ops, &fake, &pool));
    run_threads(register_and_free_in_driver);
    assert_true(info_of(pool).invalidations > 0);
    fake_destroy(pool, &fake);
}

static pid_t child;

static void fork_in_pin(fake_t *device, void *base)
{
    child = fork();
}

static void a_fork_inside_pin_spares_the_parents_pins(void **state)
{
    open_pool();
    char *pages = map_pages(2);
    touch(pool, pages, PAGE, 0);
    fake.during_pin = fork_in_pin;
    moor_reg_t *reg;
    moor_status_t status = moor_mpool_register(pool, pages + PAGE, PAGE, 0, &reg);
    if (child == 0)
        _exit(status != MOOR_ERR_FORKED || munmap(pages, 2 * PAGE) || moor_mpool_destroy(pool) ||
              fake.unpins);
    int how = -1;
    waitpid(child, &how, 0);
    assert_int_equal(how, 0);
    assert_ok(status);
    moor_reg_release(reg);
    assert_true(is_cached(pool, pages, PAGE, 0) && is_cached(pool, pages + PAGE, PAGE, 0));
    munmap(pages, 2 * PAGE);
    assert_false(is_cached(pool, pages, PAGE, 0));
    fake_destroy(pool, &fake);
}

/* jemalloc counts the bytes that each thread has ever allocated. */
extern int mallctl(const char *name, void *value, size_t *size, void *new_value, size_t new_size)
    __attribute__((weak));

static uint64_t bytes_allocated(void)
{
    uint64_t bytes;
    require(mallctl("thread.allocated", &bytes, &(size_t){sizeof bytes}, NULL, 0) == 0);
    return bytes;
}

static void *release_as_first_act(void *page)
{
    uint64_t before = bytes_allocated();
    munmap(page, PAGE);
    require(bytes_allocated() == before);
    return NULL;
}

static void a_new_threads_first_hook_allocates_nothing(void **state)
{
    open_pool();
    char *page = map_pages(1);
    touch(pool, page, PAGE, 0);
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, release_as_first_act, page), 0);
    pthread_join(thread, NULL);
    assert_false(is_cached(pool, page, PAGE, 0));
    assert_int_equal(info_of(pool).invalidations, 1);
    fake_destroy(pool, &fake);
}

int main(int count, char **arguments)
{
    require(moor_init() == MOOR_SUCCESS);
    if (moor_mpool_create_custom("cache=on", &fake_ops, &fake, &pool)) {
        printf("SKIP: %s\n", moor_last_error());
        return 77;
    }
    require(moor_mpool_destroy(pool) == MOOR_SUCCESS && moor_finalize() == MOOR_SUCCESS);
    const struct CMUnitTest with_glibc[] = {
        TEST(a_block_that_glibc_unmaps_misses),
        TEST(a_partial_release_spares_the_holder),
        TEST(a_driver_may_hold_its_lock_across_munmap),
        TEST(a_fork_inside_pin_spares_the_parents_pins),
    };
    const struct CMUnitTest with_any[] = {TEST(trims_and_threads_that_come_and_go_hang_nothing)};
    const struct CMUnitTest with_jemalloc[] = {TEST(a_new_threads_first_hook_allocates_nothing)};
    bool has_other_allocator = count > 1;
    return (!has_other_allocator && cmocka_run_group_tests(with_glibc, NULL, NULL)) ||
           cmocka_run_group_tests(with_any, NULL, NULL) ||
           (mallctl && cmocka_run_group_tests(with_jemalloc, NULL, NULL));
}
