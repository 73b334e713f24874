/* GPU memory: tells what an address belongs to, and allocates, frees and copies. */
#include "device.h"

#include <unistd.h>

static bool is_stream_ordered(const void *addr)
{
    CUpointer_attribute name = POINTER_MEMPOOL_HANDLE;
    void *pool = NULL, *value = (void *)&pool;
    return driver.cuPointerGetAttributes(1, &name, &value, (uintptr_t)addr) == CUDA_SUCCESS && pool;
}

static bool is_mapped_by_hand(const void *addr)
{
    CUmemGenericAllocationHandle handle;
    if (driver.cuMemRetainAllocationHandle(&handle, (void *)(uintptr_t)addr) != CUDA_SUCCESS)
        return false;
    driver.cuMemRelease(handle);
    return true;
}

/* Gives NULL if the pages stay as long as the id does. A block of cuMemAlloc costs no further call. */
static const char *why_unfit(const void *addr, const pointer_t *pointer)
{
    if (pointer->is_managed)
        return "managed memory, whose pages move";
    if (pointer->context && pointer->is_ipc_capable)
        return NULL;
    if (is_stream_ordered(addr))
        return "stream-ordered memory, whose pages belong to a memory pool";
    if (is_mapped_by_hand(addr))
        return "VMM memory (cuMemMap), of which any part may be remapped";
    return pointer->context ? NULL : "VMM or stream-ordered memory, which belongs to no context";
}

/* Without this a copy may return before its bytes arrive, and another device would read the old ones. */
static moor_status_t make_synchronous(const pointer_t *pointer)
{
    unsigned on = 1;
    return pointer->is_synchronous
               ? MOOR_SUCCESS
               : CALL(cuPointerSetAttribute, &on, CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, pointer->base);
}

/* The driver exports whole host pages. A buffer that gets no descriptor is pinned directly. */
static void export_dmabuf(const pointer_t *pointer, moor_gpu_buffer_t *buffer)
{
    int offered = 0, fd = -1;
    if (!driver.get_range_handle ||
        driver.cuDeviceGetAttribute(&offered, DEVICE_DMA_BUF_SUPPORTED, pointer->device) != CUDA_SUCCESS ||
        !offered)
        return;
    size_t page = (size_t)getpagesize(), offset = pointer->base % page;
    size_t length = (offset + pointer->length + page - 1) / page * page;
    CUresult result =
        driver.get_range_handle(&fd, pointer->base - offset, length, RANGE_HANDLE_DMA_BUF_FD, 0);
    if (result != CUDA_SUCCESS) {
        moor_log(MOOR_LOG_INFO, "the GPU memory at %p gives no dma-buf: CUDA error %d", buffer->base,
                 (int)result);
        return;
    }
    buffer->dmabuf_fd = fd;
    buffer->dmabuf_offset = offset;
}

/* It works in the buffer's own context, which may be on another GPU than the pool's. */
static moor_status_t prepare(const pointer_t *pointer, bool wants_dmabuf, moor_gpu_buffer_t *buffer)
{
    moor_status_t status = driver_enter(pointer->context);
    if (status)
        return status;
    status = make_synchronous(pointer);
    if (!status && wants_dmabuf)
        export_dmabuf(pointer, buffer);
    driver_leave();
    return status;
}

moor_status_t identify(void *context, const void *addr, bool wants_dmabuf, moor_gpu_buffer_t *buffer)
{
    (void)context;
    pointer_t pointer;
    moor_status_t status = driver_check("cuPointerGetAttributes", driver_inspect(addr, &pointer));
    if (status)
        return status;
    if (pointer.type != CU_MEMORYTYPE_DEVICE && !pointer.is_managed)
        return moor_fail(MOOR_ERR_BAD_PARAM, "%p is not GPU memory, or has been freed", addr);
    const char *why = why_unfit(addr, &pointer);
    if (why)
        return moor_fail(MOOR_ERR_NOT_SUPPORTED, "%p is %s; use cuMemAlloc or cudaMalloc", addr, why);
    buffer->base = (void *)(uintptr_t)pointer.base;
    buffer->length = pointer.length;
    buffer->id = pointer.id;
    return pointer.is_synchronous && !wants_dmabuf ? MOOR_SUCCESS : prepare(&pointer, wants_dmabuf, buffer);
}

moor_status_t alloc_device(void *context, size_t length, void **base)
{
    moor_status_t status = device_enter(context);
    if (status)
        return status;
    CUdeviceptr address;
    /* The driver packs smaller allocations together, and a key to one would open its neighbours. */
    const size_t block = 2 << 20;
    status =
        CALL(cuMemAlloc, &address, length > SIZE_MAX - block ? length : (length + block - 1) & ~(block - 1));
    if (!status)
        *base = (void *)(uintptr_t)address;
    driver_leave();
    return status;
}

void free_device(void *context, void *base)
{
    if (device_enter(context))
        return;
    if (CALL(cuMemFree, (uintptr_t)base))
        moor_log(MOOR_LOG_WARNING, "the GPU memory at %p stays allocated: %s", base, moor_last_error());
    driver_leave();
}

/* A copy within a GPU does not wait for itself, and the source is about to be freed. */
moor_status_t copy_device(void *context, void *to, const void *from, size_t length)
{
    moor_status_t status = device_enter(context);
    if (status)
        return status;
    status = CALL(cuMemcpyDtoD, (uintptr_t)to, (uintptr_t)from, length);
    if (!status)
        status = CALL(cuStreamSynchronize, NULL);
    driver_leave();
    return status;
}
