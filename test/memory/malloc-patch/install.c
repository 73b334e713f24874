/* Installing: under running threads, and on hosts that refuse what it needs. */
#include "ear.h"

#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

static atomic_int running;
static atomic_bool is_over;

static void *churn(void *context)
{
    for (int round = 0; !is_over; round++) {
        char *pages = mremap(map_pages(1), PAGE, 4 * PAGE, MREMAP_MAYMOVE);
        require(pages != MAP_FAILED && madvise(pages, PAGE, MADV_DONTNEED) == 0 && pages[0] == 0);
        require(syscall(SYS_munmap, pages, PAGE) == 0 && munmap(pages + PAGE, 3 * PAGE) == 0);
        void *volatile block = malloc(64 << 20); /* too large for the heap, whatever the threshold */
        free(block);
        running += round == 0;
    }
    return NULL;
}

static void install_among_threads(void *context)
{
    pthread_t threads[3];
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        require(pthread_create(&threads[i], NULL, churn, NULL) == 0);
    while (running < (int)COUNT_OF(threads))
        sched_yield();
    require_that_munmap_is_heard();
    is_over = true;
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        pthread_join(threads[i], NULL);
}

static void it_installs_while_threads_map_remap_and_free(void **state)
{
    const char *wanted = getenv("MOOR_TEST_PROCESSES");
    for (long left = wanted ? strtol(wanted, NULL, 10) : 25; left > 0; left--)
        assert_int_equal(run_in_child(install_among_threads, NULL), 0);
}

static void forbid_new_code(void *context)
{
    enum {
        SET_MDWE = 65,
        REFUSE_EXEC_GAIN = 1
    };
    if (prctl(SET_MDWE, REFUSE_EXEC_GAIN, 0, 0, 0) != 0)
        _exit(CANNOT);
    require_that_it_declines("PR_SET_MDWE");
}

static void it_declines_under_mdwe(void **state)
{
    in_child(forbid_new_code, NULL, "PR_SET_MDWE needs Linux 6.3");
}

static void deny(long number)
{
    if (!deny_system_call(number, EPERM))
        _exit(CANNOT);
}

static void deny_mprotect(void *context)
{
    deny(SYS_mprotect);
    require_that_it_declines("mprotect: Operation not permitted");
}

static void it_declines_where_mprotect_is_denied(void **state)
{
    in_child(deny_mprotect, NULL, "there is no seccomp");
}

static void *idle(void *context)
{
    pause();
    return NULL;
}

static void deny_membarrier_with_a_thread(void *context)
{
    pthread_t thread;
    deny(SYS_membarrier);
    require(pthread_create(&thread, NULL, idle, NULL) == 0);
    require_that_it_declines("without membarrier (Operation not permitted)");
}

static void without_membarrier_it_declines_among_threads(void **state)
{
    in_child(deny_membarrier_with_a_thread, NULL, "there is no seccomp");
}

static void deny_membarrier_alone(void *context)
{
    deny(SYS_membarrier);
    require_that_munmap_is_heard();
}

static void without_membarrier_it_patches_a_single_thread(void **state)
{
    in_child(deny_membarrier_alone, NULL, "there is no seccomp");
}

static void start_without_memory(void *context)
{
    struct rlimit usual, low;
    require(moor_init() == MOOR_SUCCESS && getrlimit(RLIMIT_DATA, &usual) == 0);
    low = (struct rlimit){process_bytes("VmData") + (256 << 10), usual.rlim_max};
    if (foreign_runtime() || setrlimit(RLIMIT_DATA, &low) != 0 || moor_memory_support_level())
        _exit(CANNOT);
    require(setrlimit(RLIMIT_DATA, &usual) == 0);
    require_that_munmap_is_heard();
}

static void a_moment_without_memory_does_not_lose_it(void **state)
{
    in_child(start_without_memory, NULL, "RLIMIT_DATA does not stop it here");
}

int main(void)
{
    choose_malloc_patch();
    const struct CMUnitTest tests[] = {
        TEST(it_installs_while_threads_map_remap_and_free),
        TEST(a_moment_without_memory_does_not_lose_it),
        TEST(it_declines_under_mdwe),
        TEST(it_declines_where_mprotect_is_denied),
        TEST(without_membarrier_it_declines_among_threads),
        TEST(without_membarrier_it_patches_a_single_thread),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
