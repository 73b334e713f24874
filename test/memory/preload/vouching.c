/* Which memory the preload component vouches for, and that threads start and end as they would without it. */
#include "support.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <semaphore.h>
#include <signal.h>
#include <threads.h>
#include <time.h>

static _Thread_local char in_tls;

static bool is_vouched(const void *addr)
{
    moor_status_t status = moor_memory_watch(addr, 1);
    moor_memory_unwatch(addr, 1);
    return status == MOOR_SUCCESS;
}

static void it_vouches_for_what_lasts_as_long_as_the_process(void **state)
{
    static char in_program;
    char on_first_stack = 0;
    assert_true(is_vouched(&in_program));
    assert_true(is_vouched(&on_first_stack));
    assert_true(is_vouched(&in_tls));
    assert_true(is_vouched(stdout));
}

static void it_refuses_a_library_that_can_be_unloaded(void **state)
{
    void *library = dlopen(LIBRESOLV_SO, RTLD_NOW);
    if (!library)
        skip_because("%s", dlerror());
    assert_fails(moor_memory_watch(dlsym(library, "ns_get16"), 1), MOOR_ERR_NOT_SUPPORTED, LIBRESOLV_SO);
    dlclose(library);
}

/* A thread shows its memory, and waits until that has been judged. It never calls Moor. */
static struct {
    sem_t shown, judged;
    char *stack, *tls;
} show;

static void show_memory(void *context)
{
    char local = 0;
    show.stack = &local;
    show.tls = &in_tls;
    sem_post(&show.shown);
    sem_wait(&show.judged);
    show.stack = NULL;
}

static void *show_posix(void *context)
{
    show_memory(NULL);
    return context;
}

static int show_c11(void *context)
{
    show_memory(NULL);
    return -7;
}

static void refuse_what_is_shown(void)
{
    sem_wait(&show.shown);
    assert_fails(moor_memory_watch(show.stack, 1), MOOR_ERR_NOT_SUPPORTED, "thread's stack");
    assert_false(is_vouched(show.tls));
    sem_post(&show.judged);
}

static void it_refuses_the_stack_of_a_thread_older_than_moor(void **state)
{
    pthread_t thread;
    void *result;
    assert_ok(moor_finalize());
    assert_int_equal(pthread_create(&thread, NULL, show_posix, &show), 0);
    assert_ok(moor_init());
    refuse_what_is_shown();
    pthread_join(thread, &result);
    assert_ptr_equal(result, &show);
}

static void it_refuses_the_stack_of_a_c11_thread(void **state)
{
    thrd_t thread;
    int result;
    assert_int_equal(thrd_create(&thread, show_c11, NULL), thrd_success);
    refuse_what_is_shown();
    thrd_join(thread, &result);
    assert_int_equal(result, -7);
}

static void *set_key_and_exit(void *key)
{
    pthread_setspecific(*(pthread_key_t *)key, key);
    pthread_exit(NULL);
}

static void it_refuses_a_stack_while_its_destructors_run(void **state)
{
    pthread_key_t key;
    pthread_t thread;
    assert_int_equal(pthread_key_create(&key, show_memory), 0);
    assert_int_equal(pthread_create(&thread, NULL, set_key_and_exit, &key), 0);
    refuse_what_is_shown();
    pthread_join(thread, NULL);
    pthread_key_delete(key);
}

static void judge_own_stack(union sigval verdict)
{
    char local = 0;
    *(bool *)verdict.sival_ptr = is_vouched(&local);
    sem_post(&show.shown);
}

static void it_refuses_the_stack_of_a_thread_that_libc_started(void **state)
{
    bool vouched = true;
    timer_t timer;
    struct sigevent event = {.sigev_notify = SIGEV_THREAD,
                             .sigev_notify_function = judge_own_stack,
                             .sigev_value.sival_ptr = &vouched};
    assert_int_equal(timer_create(CLOCK_MONOTONIC, &event, &timer), 0);
    assert_int_equal(timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 1}, NULL), 0);
    sem_wait(&show.shown);
    assert_false(vouched);
    timer_delete(timer);
}

static void require_vouched(void *addr)
{
    require(is_vouched(addr));
}

static void it_forgets_a_stack_after_exit_and_after_fork(void **state)
{
    size_t count = (1 << 20) / PAGE;
    char *stack = map_pages(count);
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstack(&attributes, stack, count * PAGE);
    assert_int_equal(pthread_create(&thread, &attributes, show_posix, NULL), 0);
    assert_false(is_vouched(stack));
    assert_int_equal(run_in_child(require_vouched, stack), 0);
    refuse_what_is_shown();
    pthread_join(thread, NULL);
    assert_true(is_vouched(stack));
    munmap(stack, count * PAGE);
}

static bool restarts_in_child;
static pthread_t restarted;

/* As a fork handler, it runs before the library's own. */
static void restart_thread(void)
{
    if (restarts_in_child)
        require(pthread_create(&restarted, NULL, show_posix, NULL) == 0);
}

static void judge_restarted(void *context)
{
    sem_wait(&show.shown);
    require(!is_vouched(show.stack));
    sem_post(&show.judged);
    pthread_join(restarted, NULL);
}

static void it_refuses_the_stack_of_a_thread_that_a_fork_handler_started(void **state)
{
    restarts_in_child = true;
    int status = run_in_child(judge_restarted, NULL);
    restarts_in_child = false;
    assert_int_equal(status, 0);
}

enum {
    CREATORS = 4,
    CREATIONS = 1000
};
static atomic_int stacks_vouched;

static void *judge_self(void *context)
{
    char local = 0;
    stacks_vouched += is_vouched(&local);
    sem_post(context);
    return NULL;
}

static void *create_detached(void *context)
{
    static pthread_t ignored;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    for (int i = 0; i < CREATIONS; i++) {
        require(pthread_create(&ignored, &attributes, judge_self, context) == 0);
        sem_wait(context);
    }
    return NULL;
}

static void creators_may_share_an_id_that_they_never_read(void **state)
{
    pthread_t creators[CREATORS];
    for (int i = 0; i < CREATORS; i++)
        assert_int_equal(pthread_create(&creators[i], NULL, create_detached, &show.shown), 0);
    for (int i = 0; i < CREATORS; i++)
        pthread_join(creators[i], NULL);
    assert_int_equal(stacks_vouched, 0);
}

static void *note_start(void *started)
{
    *(bool *)started = true;
    pause();
    return NULL;
}

static void a_thread_that_is_cancelled_at_once_still_starts(void **state)
{
    for (int i = 0; i < 50; i++) {
        bool started = false;
        pthread_t thread;
        void *result;
        assert_int_equal(pthread_create(&thread, NULL, note_start, &started), 0);
        pthread_cancel(thread);
        pthread_join(thread, &result);
        assert_true(started && result == PTHREAD_CANCELED);
    }
}

/* More of them fail than the list of stacks has room for. */
static void a_failed_start_gives_its_error_and_leaves_nothing(void **state)
{
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, (size_t)1 << 60);
    for (int i = 0; i < 33000; i++)
        assert_int_equal(pthread_create(&thread, &attributes, note_start, NULL), EAGAIN);
    assert_true(is_vouched(&show));
}

/* It runs before any library's constructor. */
static void install_fork_handler(void)
{
    pthread_atfork(NULL, NULL, restart_thread);
}
__attribute__((section(".preinit_array"), used)) static void (*const preinit)(void) = install_fork_handler;

int main(void)
{
    sem_init(&show.shown, 0, 0);
    sem_init(&show.judged, 0, 0);
    const struct CMUnitTest tests[] = {
        TEST(it_refuses_the_stack_of_a_thread_older_than_moor),
        TEST(it_vouches_for_what_lasts_as_long_as_the_process),
        TEST(it_refuses_a_library_that_can_be_unloaded),
        TEST(it_refuses_the_stack_of_a_c11_thread),
        TEST(it_refuses_a_stack_while_its_destructors_run),
        TEST(it_refuses_the_stack_of_a_thread_that_libc_started),
        TEST(it_forgets_a_stack_after_exit_and_after_fork),
        TEST(it_refuses_the_stack_of_a_thread_that_a_fork_handler_started),
        TEST(a_thread_that_is_cancelled_at_once_still_starts),
        TEST(a_failed_start_gives_its_error_and_leaves_nothing),
        TEST(creators_may_share_an_id_that_they_never_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
