/* Times copies to a GPU from pageable memory, from memory that is locked each time, and from cached locks. */
#include <moor/cuda.h>
#include <moor/moor.h>

#include <cuda.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    BYTES = 4 << 20,
    ROUNDS = 50
};

/* The driver is loaded at run time so that this builds without one. Your program can link -lcuda. */
static void *driver;
#define QUOTE(name) #name
#define CU(name, ...) check_cuda(#name, ((__typeof__(name) *)dlsym(driver, QUOTE(name)))(__VA_ARGS__))

static void check_cuda(const char *call, CUresult result)
{
    if (result != CUDA_SUCCESS) {
        fprintf(stderr, "%s gave CUDA error %d\n", call, (int)result);
        exit(1);
    }
}

static void check(moor_status_t status)
{
    if (status != MOOR_SUCCESS) {
        fprintf(stderr, "%s\n", moor_last_error());
        exit(1);
    }
}

static double seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* Without a pool, the memory stays pageable. */
static void time_copies(const char *label, moor_mpool_t *pool, CUdeviceptr to, const void *from)
{
    double start = seconds();
    for (int round = 0; round < ROUNDS; round++) {
        moor_reg_t *reg = NULL;
        if (pool)
            check(moor_mpool_register(pool, from, BYTES, 0, &reg));
        CU(cuMemcpyHtoD, to, from, BYTES);
        CU(cuStreamSynchronize, NULL);
        moor_reg_release(reg);
    }
    double each = (seconds() - start) / ROUNDS;
    moor_mpool_info_t info = {.size = sizeof info};
    if (pool)
        check(moor_mpool_query(pool, &info));
    printf("%-17s %8.1f us a copy %6.1f GB/s %3d pins\n", label, each * 1e6, BYTES / each / 1e9,
           (int)info.pins);
}

int main(void)
{
    moor_mpool_t *each_time, *cached;
    check(moor_init());
    check(moor_mpool_create("cuda,cache_host=0", NULL, &each_time));
    check(moor_mpool_create("cuda,cache_host=1", NULL, &cached));

    CUcontext context;
    CUdeviceptr to;
    driver = dlopen("libcuda.so.1", RTLD_NOW);
    CU(cuDevicePrimaryCtxRetain, &context, moor_cuda_device(cached));
    CU(cuCtxPushCurrent, context);
    CU(cuMemAlloc, &to, BYTES);
    static char from[BYTES];
    memset(from, 1, BYTES);
    CU(cuMemcpyHtoD, to, from, BYTES); /* the first copy sets the driver up */

    time_copies("pageable", NULL, to, from);
    time_copies("pinned each time", each_time, to, from);
    time_copies("cached", cached, to, from);

    check(moor_mpool_destroy(each_time));
    check(moor_mpool_destroy(cached));
    CU(cuMemFree, to);
    check(moor_finalize());
    return 0;
}
