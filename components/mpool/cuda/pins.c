/* Page locks of host memory, and the records that stand for pins of GPU memory. */
#include "device.h"

#include <stdlib.h>

static moor_status_t explain_refusal(moor_status_t status)
{
    /* Another's lock is not borrowed: it could end at any time, and no hook would hear of that. */
    if (status == MOOR_ERR_EXISTS)
        return moor_fail(status, "the program or another cuda pool has page-locked some of it already");
    if (status == MOOR_ERR_BAD_PARAM)
        return moor_fail(status,
                         "it is unmapped, read-only or CUDA's own; GPU memory needs MOOR_REG_GPU_MEMORY (%s)",
                         moor_last_error());
    return status;
}

static moor_status_t lock(device_t *device, size_t length, pin_t *pin)
{
    moor_status_t status = device_enter(device);
    if (status)
        return status;
    status = CALL(cuMemHostRegister, pin->base, length,
                  CU_MEMHOSTREGISTER_PORTABLE | CU_MEMHOSTREGISTER_DEVICEMAP);
    pointer_t locked;
    if (!status && (status = driver_check("cuPointerGetAttributes", driver_inspect(pin->base, &locked))))
        driver.cuMemHostUnregister(pin->base);
    else if (!status)
        pin->id = locked.id;
    driver_leave();
    return explain_refusal(status);
}

/* The driver unlocks by address. A lock that the program has put in this one's place has another id. */
static moor_status_t unlock(device_t *device, const pin_t *pin)
{
    pointer_t now;
    CUresult result = driver_inspect(pin->base, &now);
    if (result == CUDA_ERROR_DEINITIALIZED) /* the process is exiting, and the lock went with the driver */
        return MOOR_SUCCESS;
    moor_status_t status = driver_check("cuPointerGetAttributes", result);
    if (status || now.type != CU_MEMORYTYPE_HOST || now.id != pin->id || (status = device_enter(device)))
        return status;
    status = CALL(cuMemHostUnregister, pin->base);
    driver_leave();
    return status;
}

static moor_status_t record(pin_t pin, void **handle)
{
    pin_t *copy = malloc(sizeof *copy);
    if (!copy)
        return moor_fail(MOOR_ERR_OUT_OF_RESOURCE, "out of memory");
    *copy = pin;
    *handle = copy;
    return MOOR_SUCCESS;
}

moor_status_t pin_host(void *context, void *base, size_t length, uint32_t flags, void **handle)
{
    (void)flags;
    pin_t pin = {.base = base};
    moor_status_t status = lock(context, length, &pin);
    if (!status && (status = record(pin, handle)))
        unlock(context, &pin);
    return status;
}

/* A GPU reaches its own memory without a pin. Keys need the record. */
moor_status_t pin_device(void *context, const moor_gpu_buffer_t *buffer, void *base, size_t length,
                         uint32_t flags, void **handle)
{
    (void)context, (void)base, (void)length, (void)flags;
    return record((pin_t){buffer->base, buffer->id, true}, handle);
}

moor_status_t unpin(void *context, void *base, size_t length, void *handle)
{
    (void)base, (void)length;
    pin_t *pin = handle;
    moor_status_t status = pin->on_gpu ? MOOR_SUCCESS : unlock(context, pin);
    if (!status)
        free(pin);
    return status;
}
