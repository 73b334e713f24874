/*
 * Times a small malloc and free, with 1,000 heap buffers of the size given cached.
 * Usage: cost [buffer size [pairs]]
 */
#include <moor/moor.h>

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
    BUFFERS = 1000,
    REPEATS = 10
};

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

static moor_status_t cache_buffers(size_t size)
{
    static const moor_mpool_ops_t ops = {.size = sizeof ops, .pin = pin, .unpin = unpin};
    static void *buffers[BUFFERS];
    moor_mpool_t *pool;
    moor_reg_t *reg;
    moor_status_t status = moor_init();
    if (status || (status = moor_mpool_create_custom("max_bytes=unlimited", &ops, NULL, &pool)))
        return status;
    for (int i = 0; i < BUFFERS; i++) {
        if ((status = moor_mpool_register(pool, buffers[i] = calloc(1, size), size, 0, &reg)))
            return status;
        moor_reg_release(reg);
    }
    return MOOR_SUCCESS;
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static double time_pairs(long pairs)
{
    double start = now();
    for (long i = 0; i < pairs; i++) {
        void *volatile block = malloc(16 + (size_t)i % 16 * 16);
        free(block);
    }
    return (now() - start) / (double)pairs;
}

int main(int argc, char **argv)
{
    size_t size = argc > 1 ? strtoul(argv[1], NULL, 10) : 65536;
    long pairs = argc > 2 ? strtol(argv[2], NULL, 10) : 10000000;
    if (cache_buffers(size)) {
        fprintf(stderr, "cost: %s\n", moor_last_error());
        return 1;
    }
    double best = time_pairs(pairs / REPEATS);
    for (int i = 1; i < REPEATS; i++) {
        double time = time_pairs(pairs / REPEATS);
        best = time < best ? time : best;
    }
    printf("%.2f ns for malloc and free\n", best);
    return 0;
}
