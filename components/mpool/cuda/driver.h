/* The CUDA driver, loaded at run time. */
#ifndef CUDA_DRIVER_H
#define CUDA_DRIVER_H

#include <moor/component.h>

#include <cuda.h>

/* All are in CUDA 11.0. cuda.h turns each name into that of its current version, such as cuMemAlloc_v2. */
#define DRIVER_CALLS(X)            \
    X(cuInit)                      \
    X(cuGetErrorName)              \
    X(cuDeviceGet)                 \
    X(cuDeviceGetCount)            \
    X(cuDeviceGetAttribute)        \
    X(cuDeviceGetPCIBusId)         \
    X(cuDevicePrimaryCtxRetain)    \
    X(cuDevicePrimaryCtxRelease)   \
    X(cuCtxGetDevice)              \
    X(cuCtxPushCurrent)            \
    X(cuCtxPopCurrent)             \
    X(cuMemHostRegister)           \
    X(cuMemHostUnregister)         \
    X(cuMemAlloc)                  \
    X(cuMemFree)                   \
    X(cuMemcpyDtoD)                \
    X(cuStreamSynchronize)         \
    X(cuMemGetAddressRange)        \
    X(cuPointerGetAttributes)      \
    X(cuPointerSetAttribute)       \
    X(cuMemRetainAllocationHandle) \
    X(cuMemRelease)                \
    X(cuIpcGetMemHandle)           \
    X(cuIpcOpenMemHandle)          \
    X(cuIpcCloseMemHandle)

/* What the headers of CUDA 11.0 lack. */
#define POINTER_MEMPOOL_HANDLE ((CUpointer_attribute)17)
#define DEVICE_DMA_BUF_SUPPORTED ((CUdevice_attribute)124)
#define RANGE_HANDLE_DMA_BUF_FD 1

typedef struct driver {
#define DECLARE(name) __typeof__(name) *(name);
    DRIVER_CALLS(DECLARE)
#undef DECLARE

    /* cuMemGetHandleForAddressRange; NULL before CUDA 11.7. */
    CUresult (*get_range_handle)(void *handle, CUdeviceptr base, size_t length, unsigned type,
                                 unsigned long long flags);

    uint8_t process[16]; /* random: it tells this process's keys from all others, in any pid namespace */
} driver_t;

/* It does not change once driver_start() has succeeded. */
extern driver_t driver;

/* Loads and initialises the driver, for good. One runs at a time. */
moor_status_t driver_start(void);

/* Gives the status for a call's result, and words a failure. */
moor_status_t driver_check(const char *call, CUresult result);
#define CALL(name, ...) driver_check(#name, driver.name(__VA_ARGS__))

/* Makes a context current, until driver_leave() brings back the thread's own. */
moor_status_t driver_enter(CUcontext context);
void driver_leave(void);

/* What the driver knows of an address; all zero if nothing. */
typedef struct pointer {
    CUcontext context;
    CUdeviceptr base;
    size_t length;
    unsigned long long id;
    unsigned type, is_managed, is_synchronous, is_ipc_capable;
    CUdevice device;
} pointer_t;

/* It needs no current context. */
CUresult driver_inspect(const void *addr, pointer_t *pointer);

#endif
