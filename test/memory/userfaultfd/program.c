/* A user's program, for runtimes.sh: its threads count hits, and pins that outlive their pages. */
#include <moor/moor.h>

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static moor_mpool_t *pool;
static atomic_int hits, stale;

static moor_status_t pin(void *context, void *base, size_t length, uint32_t flags, void **handle)
{
    (void)context, (void)length, (void)flags;
    *handle = base;
    return MOOR_SUCCESS;
}

static moor_status_t unpin(void *context, void *base, size_t length, void *handle)
{
    (void)context, (void)base, (void)length, (void)handle;
    return MOOR_SUCCESS;
}

static void create_pool(void)
{
    static const moor_mpool_ops_t ops = {.size = sizeof ops, .pin = pin, .unpin = unpin};
    if (moor_mpool_create_custom(NULL, &ops, NULL, &pool))
        abort();
}

static moor_reg_t *hold(const void *addr, size_t length)
{
    moor_reg_t *reg;
    if (moor_mpool_register(pool, addr, length, 0, &reg))
        abort();
    return reg;
}

static bool is_cached(const void *addr, size_t length)
{
    moor_reg_t *reg;
    if (moor_mpool_find(pool, addr, length, 0, &reg))
        return false;
    hits++;
    moor_reg_release(reg);
    return true;
}

static void *work(void *context)
{
    (void)context;
    enum {
        LENGTH = 1 << 20
    };
    for (int round = 0; round < 50; round++) {
        char *block = calloc(1, LENGTH);
        moor_reg_release(hold(block, LENGTH));
        free(block);
        moor_reg_release(hold(&round, sizeof round));

        block = mmap(NULL, LENGTH, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        moor_reg_t *reg = hold(block, LENGTH);
        bool is_watched = is_cached(block, LENGTH);
        munmap(block, LENGTH);
        stale += is_watched && moor_reg_is_valid(reg);
        moor_reg_release(reg);
    }
    return NULL;
}

static void print_line(void *context, const char *text)
{
    (void)context;
    puts(text);
}

int main(void)
{
    pthread_t threads[2];
    if (moor_init())
        return 1;
    create_pool();
    work(NULL);
    for (int i = 0; i < 2; i++)
        pthread_create(&threads[i], NULL, work, NULL);
    for (int i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
    moor_report(print_line, NULL);
    printf("%s, %d stale\n", hits ? "some hits" : "no hits", stale);
    fflush(stdout);

    int status = 1;
    if (fork() == 0) {
        create_pool();
        work(NULL);
        _exit(stale > 0);
    }
    wait(&status);
    return status || moor_mpool_destroy(pool) || moor_finalize();
}
