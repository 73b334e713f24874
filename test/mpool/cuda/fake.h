/* A fake libcuda.so.1 with two GPUs, the first with dma-buf. It refuses what cuda.h forbids. */
#ifndef TEST_CUDA_FAKE_H
#define TEST_CUDA_FAKE_H

#include <cuda.h>
#include <stdbool.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"

struct CUctx_st {
    CUdevice device;
    _Atomic int retains;
};

/* Whether cuInit has run. It aborts in a fork child, where any call is undefined. */
bool fake_is_started(void);

/* The thread's context, if it is alive. */
CUcontext fake_current(void);

/* Frees all that a context owns. */
void fake_destroy(CUcontext context);

/* For tests: how many locks, allocations and opened handles there are. */
int fake_cuda_objects(void);

#endif
