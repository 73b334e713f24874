/* Loads the driver, and words its errors. */
#include "driver.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

#define LIBRARY "libcuda.so.1"
#define QUOTE(name) #name

driver_t driver;
static pid_t started_in;

static const struct {
    const char *name;
    void *slot;
} calls[] = {
#define ROW(name) {QUOTE(name), (void *)&driver.name},
    DRIVER_CALLS(ROW)
#undef ROW
};

static bool resolve(void *library, const char *name, void *slot)
{
    void *function = dlsym(library, name);
    memcpy(slot, (const void *)&function, sizeof function);
    return function != NULL;
}

/* The library is never closed: a driver may have started threads. */
static moor_status_t load(void)
{
    void *library = dlopen(LIBRARY, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return moor_fail(MOOR_ERR_NOT_SUPPORTED, "no CUDA driver is installed (%s)", dlerror());
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++)
        if (!resolve(library, calls[i].name, calls[i].slot))
            return moor_fail(MOOR_ERR_NOT_SUPPORTED, "the CUDA driver is too old: it lacks %s",
                             calls[i].name);
    resolve(library, "cuMemGetHandleForAddressRange", (void *)&driver.get_range_handle);
    return MOOR_SUCCESS;
}

static moor_status_t initialise(void)
{
    enum {
        STUB_LIBRARY = 34
    };
    CUresult result = driver.cuInit(0);
    if ((int)result == STUB_LIBRARY)
        return moor_fail(MOOR_ERR_NOT_SUPPORTED,
                         LIBRARY " is the toolkit's stub, not a driver; see LD_LIBRARY_PATH");
    if (driver_check("cuInit", result))
        return moor_fail(MOOR_ERR_NOT_SUPPORTED, "the CUDA driver can't start: %s", moor_last_error());
    if (getrandom(driver.process, sizeof driver.process, 0) < 0)
        return moor_fail(MOOR_ERR_NOT_SUPPORTED, "getrandom: %s", strerror(errno));
    started_in = getpid();
    return MOOR_SUCCESS;
}

moor_status_t driver_start(void)
{
    if (started_in && started_in != getpid())
        return moor_fail(MOOR_ERR_FORKED, "CUDA was started before a fork, so the child can't use it");
    if (started_in)
        return MOOR_SUCCESS;
    moor_status_t status = load();
    return status ? status : initialise();
}

static moor_status_t status_of(CUresult result)
{
    switch (result) {
    case CUDA_ERROR_OUT_OF_MEMORY:
    case CUDA_ERROR_TOO_MANY_PEERS:
        return MOOR_ERR_OUT_OF_RESOURCE;
    case CUDA_ERROR_NOT_SUPPORTED:
    case CUDA_ERROR_NOT_PERMITTED:
        return MOOR_ERR_NOT_SUPPORTED;
    case CUDA_ERROR_INVALID_VALUE:
    case CUDA_ERROR_INVALID_HANDLE:
        return MOOR_ERR_BAD_PARAM;
    case CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED:
        return MOOR_ERR_EXISTS;
    case CUDA_ERROR_ALREADY_MAPPED:
        return MOOR_ERR_BUSY;
    default:
        return MOOR_ERR_DEVICE;
    }
}

moor_status_t driver_check(const char *call, CUresult result)
{
    if (result == CUDA_SUCCESS)
        return MOOR_SUCCESS;
    const char *name = NULL;
    driver.cuGetErrorName(result, &name);
    return moor_fail(status_of(result), "%s gave %s (%d)", call, name ? name : "an unknown error",
                     (int)result);
}

moor_status_t driver_enter(CUcontext context)
{
    return CALL(cuCtxPushCurrent, context);
}

void driver_leave(void)
{
    CUcontext left;
    driver.cuCtxPopCurrent(&left);
}

CUresult driver_inspect(const void *addr, pointer_t *pointer)
{
    CUpointer_attribute names[] = {
        CU_POINTER_ATTRIBUTE_CONTEXT,        CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
        CU_POINTER_ATTRIBUTE_RANGE_SIZE,     CU_POINTER_ATTRIBUTE_BUFFER_ID,
        CU_POINTER_ATTRIBUTE_MEMORY_TYPE,    CU_POINTER_ATTRIBUTE_IS_MANAGED,
        CU_POINTER_ATTRIBUTE_SYNC_MEMOPS,    CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE,
        CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
    };
    void *values[] = {
        (void *)&pointer->context,
        &pointer->base,
        &pointer->length,
        &pointer->id,
        &pointer->type,
        &pointer->is_managed,
        &pointer->is_synchronous,
        &pointer->is_ipc_capable,
        &pointer->device,
    };
    *pointer = (pointer_t){0}; /* the driver may write a boolean as one byte */
    return driver.cuPointerGetAttributes(sizeof names / sizeof *names, names, values, (uintptr_t)addr);
}
