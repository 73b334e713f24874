/* Helpers that play a CUDA program. */
#include "suite.h"

#include <dlfcn.h>

static void *library;
static CUcontext primary;

void *driver_symbol(const char *name)
{
    void *symbol = dlsym(library, name);
    require(symbol);
    return symbol;
}

bool driver_is_fake(void)
{
    return dlsym(library, "fake_cuda_objects") != NULL;
}

CUcontext current_context(void)
{
    CUcontext context;
    MUST(cuCtxGetCurrent, &context);
    return context;
}

int start_gpu(void **state)
{
    MUST(cuDevicePrimaryCtxRetain, &primary, 0);
    MUST(cuCtxPushCurrent, primary);
    return start_moor(state);
}

int stop_gpu(void **state)
{
    int status = stop_moor(state), active;
    unsigned flags;
    CUcontext left;
    MUST(cuCtxPopCurrent, &left);
    require(left == primary && !current_context());
    require(!driver_is_fake() || ((int (*)(void))driver_symbol("fake_cuda_objects"))() == 0);
    MUST(cuDevicePrimaryCtxRelease, 0);
    MUST(cuDevicePrimaryCtxGetState, 0, &flags, &active);
    return status || active;
}

moor_mpool_t *cuda_pool(const char *hints)
{
    moor_mpool_t *pool;
    require(moor_mpool_create(hints, NULL, &pool) == MOOR_SUCCESS);
    return pool;
}

moor_reg_t *hold(moor_mpool_t *pool, const void *addr, size_t length, uint32_t flags)
{
    moor_reg_t *reg;
    require(moor_mpool_register(pool, addr, length, flags, &reg) == MOOR_SUCCESS);
    return reg;
}

char *gpu_alloc(size_t length)
{
    CUdeviceptr base;
    MUST(cuMemAlloc, &base, length);
    return (char *)base;
}

void gpu_free(void *base)
{
    MUST(cuMemFree, (CUdeviceptr)base);
}

void gpu_store(void *addr, int value)
{
    MUST(cuMemcpyHtoD, (CUdeviceptr)addr, &value, sizeof value);
    MUST(cuStreamSynchronize, NULL);
}

int gpu_load(const void *addr)
{
    int value;
    MUST(cuMemcpyDtoH, &value, (CUdeviceptr)addr, sizeof value);
    return value;
}

void gpu_replace(char *base, size_t length)
{
    gpu_free(base);
    require(gpu_alloc(length) == base);
}

uint64_t attribute_of(const void *addr, CUpointer_attribute name)
{
    uint64_t value = 0;
    MUST(cuPointerGetAttributes, 1, &name, (void *[]){&value}, (CUdeviceptr)addr);
    return value;
}

bool is_locked(const void *addr)
{
    return attribute_of(addr, CU_POINTER_ATTRIBUTE_MEMORY_TYPE) == CU_MEMORYTYPE_HOST;
}

void load_driver(void)
{
    library = dlopen("libcuda.so.1", RTLD_NOW);
    if (!library || CU(cuInit, 0) != CUDA_SUCCESS) {
        printf("SKIP: no CUDA driver with a GPU is here\n");
        exit(77);
    }
}
