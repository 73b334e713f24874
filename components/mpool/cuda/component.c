/* The cuda pool: chooses its GPU and context. */
#include "device.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

static const moor_param_t params[] = {
    {"device", MOOR_PARAM_INT, "auto", 2,
     "The number of the GPU that a pool uses; auto is that of the thread's current context, or else 0",
     .keywords = "auto", .max = INT_MAX},
    {"cache_host", MOOR_PARAM_BOOL, "false", 4,
     "Whether page locks of the program's memory outlive their holders, which can break its own locks and "
     "copies"},
    {0},
};

/* A context costs hundreds of megabytes, and a pool that only identifies memory needs none. */
moor_status_t device_enter(device_t *device)
{
    CUcontext context = device->resource.context ? device->resource.context : atomic_load(&device->primary);
    if (!context) {
        moor_status_t status = CALL(cuDevicePrimaryCtxRetain, &context, device->resource.device);
        if (status)
            return status;
        if (atomic_exchange(&device->primary, context)) /* pairs with the load; another thread was first */
            driver.cuDevicePrimaryCtxRelease(device->resource.device);
    }
    return driver_enter(context);
}

static moor_status_t query(const moor_config_t *config)
{
    int count = 0, wanted = (int)moor_config_number(config, "device");
    moor_status_t status = driver_start();
    if (status || (status = CALL(cuDeviceGetCount, &count)))
        return status;
    return wanted < count
               ? MOOR_SUCCESS
               : moor_fail(MOOR_ERR_NOT_SUPPORTED, "there is no GPU %d: the driver shows %d", wanted, count);
}

static moor_status_t choose_gpu(const moor_config_t *config, moor_cuda_resource_t *ours)
{
    if (strcmp(moor_config_text(config, "device"), "auto") == 0 &&
        driver.cuCtxGetDevice(&ours->device) == CUDA_SUCCESS)
        return MOOR_SUCCESS;
    return CALL(cuDeviceGet, &ours->device, (int)moor_config_number(config, "device"));
}

static moor_status_t adopt_context(const moor_cuda_resource_t *theirs, moor_cuda_resource_t *ours)
{
    if (theirs->super.size < sizeof *theirs || !theirs->context)
        return moor_fail(MOOR_ERR_BAD_PARAM,
                         "the resource has no context; fill it in with moor_cuda_resource()");
    moor_status_t status = driver_enter(theirs->context);
    if (status)
        return status;
    ours->context = theirs->context;
    status = CALL(cuCtxGetDevice, &ours->device);
    driver_leave();
    return status;
}

/* The driver writes capitals, and the kernel does not. */
static void name_gpu(CUdevice gpu, moor_mpool_device_t *opened)
{
    if (driver.cuDeviceGetPCIBusId(opened->name, sizeof opened->name, gpu) != CUDA_SUCCESS)
        opened->name[0] = '\0';
    for (char *letter = opened->name; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
}

static moor_status_t open_device(const moor_config_t *config, const moor_resource_t *resource,
                                 moor_mpool_device_t *opened)
{
    moor_cuda_resource_t ours = moor_cuda_resource(NULL);
    moor_status_t status = driver_start();
    if (!status)
        status = resource ? adopt_context((const moor_cuda_resource_t *)resource, &ours)
                          : choose_gpu(config, &ours);
    if (status)
        return status;
    device_t *device = calloc(1, sizeof *device);
    if (!device)
        return moor_fail(MOOR_ERR_OUT_OF_RESOURCE, "out of memory");
    device->resource = ours;
    opened->context = device;
    opened->resource = &device->resource.super;
    opened->implied_flags = MOOR_ACCESS_LOCAL_WRITE; /* no lock is made READ_ONLY */
    if (!moor_config_number(config, "cache_host"))
        opened->traits |= MOOR_TRAIT_NO_IDLE;
    name_gpu(ours.device, opened);
    return MOOR_SUCCESS;
}

static void close_device(void *context, bool forked)
{
    device_t *device = context;
    if (!forked && atomic_load(&device->primary))
        driver.cuDevicePrimaryCtxRelease(device->resource.device);
    free(device);
}

static const moor_mpool_ops_t ops = {
    .size = sizeof ops,
    .pin = pin_host,
    .unpin = unpin,
    .traits = MOOR_TRAIT_NO_OVERLAP | MOOR_TRAIT_SHARED_LIMIT,
    .open = open_device,
    .close = close_device,
    .export_key = export_key,
    .attach = attach,
    .recheck = recheck,
    .detach = detach,
    .pin_device = pin_device,
    .identify = identify,
    .alloc_device = alloc_device,
    .free_device = free_device,
    .copy_device = copy_device,
};

MOOR_COMPONENT(mpool, cuda, "cuda", .version = PACKAGE_VERSION,
               .summary = "NVIDIA GPUs, through the CUDA driver", .priority = 50,
               .flags = MOOR_COMPONENT_BY_NAME, .params = params, .query = query, .ops = &ops);
