/*
 * The fake driver's memory, for one thread at a time. GPU addresses fault on the host and are reused at once;
 * their bytes lie in a memfd. A page lock outlives its mapping.
 */
#include "fake.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

enum {
    OBJECTS = 64,
    ALIGNMENT = 512,
    GPU_BYTES = 256 << 20,
    LOCKABLE_BYTES = 96 << 20
};

typedef enum {
    UNUSED,
    LOCKED,
    PLAIN,
    MANAGED,
    ORDERED,
    MAPPED,
    IMPORTED
} kind_t;

/* What an IPC handle holds. */
typedef struct origin {
    CUdeviceptr base;
    size_t length;
    ino_t inode;
    pid_t pid;
    int fd;
} origin_t;

typedef struct object {
    kind_t kind;
    CUcontext context;
    CUdeviceptr base;
    size_t length;
    unsigned long long id;
    int fd, opens;
    bool is_synchronous;
    origin_t origin;
} object_t;

static object_t objects[OBJECTS];
#define EACH(object) for (object_t *object = objects; object < objects + OBJECTS; object++) /* NOLINT */

static object_t *overlapping(CUdeviceptr base, size_t length)
{
    EACH(object)
    if (object->kind && object->base < base + length && base < object->base + object->length)
        return object;
    return NULL;
}

static object_t *starting_at(CUdeviceptr base, kind_t kind)
{
    object_t *object = overlapping(base, 1);
    return object && object->base == base && object->kind == kind ? object : NULL;
}

static CUresult add(kind_t kind, CUdeviceptr base, size_t length)
{
    static unsigned long long last_id;
    EACH(object)
    if (!object->kind) {
        int fd = kind == LOCKED || kind == IMPORTED ? -1 : memfd_create("gpu", MFD_CLOEXEC);
        *object = (object_t){kind, fake_current(), base, length, ++last_id, fd, 1};
        return fd < 0 || ftruncate(fd, (off_t)length) == 0 ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
    }
    return CUDA_ERROR_OUT_OF_MEMORY;
}

static CUresult drop(object_t *object, CUresult if_missing)
{
    if (!object)
        return if_missing;
    if (object->fd >= 0)
        close(object->fd);
    object->kind = UNUSED;
    return CUDA_SUCCESS;
}

void fake_destroy(CUcontext context)
{
    EACH(object)
    if (object->kind && object->context == context)
        drop(object, CUDA_SUCCESS);
}

int fake_cuda_objects(void)
{
    int count = 0;
    EACH(object)
    count += object->kind != UNUSED;
    return count;
}

static CUresult find_room(size_t length, CUdeviceptr *base)
{
    static CUdeviceptr arena;
    if (!fake_current())
        return CUDA_ERROR_INVALID_CONTEXT;
    if (!arena)
        arena = (CUdeviceptr)mmap(NULL, GPU_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (!length || length > GPU_BYTES)
        return length ? CUDA_ERROR_OUT_OF_MEMORY : CUDA_ERROR_INVALID_VALUE;
    *base = arena + ALIGNMENT; /* off a page boundary */
    for (const object_t *other; (other = overlapping(*base, length));)
        *base = (other->base + other->length + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    return *base + length <= arena + GPU_BYTES ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

static CUresult allocate(kind_t kind, size_t length, CUdeviceptr *base)
{
    CUresult result = find_room(length, base);
    return result ? result : add(kind, *base, length);
}

CUresult cuMemAlloc(CUdeviceptr *dptr, size_t bytesize)
{
    return allocate(PLAIN, bytesize, dptr);
}

CUresult cuMemAllocManaged(CUdeviceptr *dptr, size_t bytesize, unsigned flags)
{
    return allocate(MANAGED, bytesize, dptr);
}

#if CUDA_VERSION >= 11020
CUresult cuMemAllocAsync(CUdeviceptr *dptr, size_t bytesize, CUstream hStream)
{
    return allocate(ORDERED, bytesize, dptr);
}
#endif

CUresult cuMemFree(CUdeviceptr dptr)
{
    object_t *object = overlapping(dptr, 1);
    bool fits = object && object->base == dptr && object->kind >= PLAIN && object->kind <= ORDERED;
    return fake_current() ? drop(fits ? object : NULL, CUDA_ERROR_INVALID_VALUE) : CUDA_ERROR_INVALID_CONTEXT;
}

CUresult cuMemAddressReserve(CUdeviceptr *ptr, size_t size, size_t alignment, CUdeviceptr addr,
                             unsigned long long flags)
{
    return find_room(size, ptr);
}

CUresult cuMemCreate(CUmemGenericAllocationHandle *handle, size_t size, const CUmemAllocationProp *prop,
                     unsigned long long flags)
{
    *handle = 1;
    return CUDA_SUCCESS;
}

CUresult cuMemMap(CUdeviceptr ptr, size_t size, size_t offset, CUmemGenericAllocationHandle handle,
                  unsigned long long flags)
{
    return overlapping(ptr, size) ? CUDA_ERROR_INVALID_VALUE : add(MAPPED, ptr, size);
}

CUresult cuMemUnmap(CUdeviceptr ptr, size_t size)
{
    return drop(starting_at(ptr, MAPPED), CUDA_ERROR_INVALID_VALUE);
}

CUresult cuMemRetainAllocationHandle(CUmemGenericAllocationHandle *handle, void *addr)
{
    const object_t *object = overlapping((CUdeviceptr)addr, 1);
    *handle = 1;
    return object && object->kind == MAPPED ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemRelease(CUmemGenericAllocationHandle handle)
{
    return handle == 1 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

/* The kernel copies a byte onto itself, or says that it can't. */
static bool is_writable(void *byte)
{
    struct iovec one = {byte, 1};
    return process_vm_writev(getpid(), &one, 1, &one, 1, 0) == 1;
}

CUresult cuMemHostRegister(void *p, size_t bytesize, unsigned Flags)
{
    if (!fake_current())
        return CUDA_ERROR_INVALID_CONTEXT;
    if (!bytesize || !is_writable(p) || !is_writable((char *)p + bytesize - 1))
        return CUDA_ERROR_INVALID_VALUE;
    if (overlapping((CUdeviceptr)p, bytesize))
        return CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED;
    size_t locked = bytesize;
    EACH(object)
    locked += object->kind == LOCKED ? object->length : 0;
    return locked > LOCKABLE_BYTES ? CUDA_ERROR_OUT_OF_MEMORY : add(LOCKED, (CUdeviceptr)p, bytesize);
}

CUresult cuMemHostUnregister(void *p)
{
    return fake_current() ? drop(starting_at((CUdeviceptr)p, LOCKED), CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED)
                          : CUDA_ERROR_INVALID_CONTEXT;
}

/* A boolean takes one byte, the least that a caller can count on. */
static bool answer(const object_t *object, int attribute, void *value)
{
    enum {
        MEMPOOL_HANDLE = 17
    };
    kind_t kind = object->kind;
    switch (attribute) {
    case CU_POINTER_ATTRIBUTE_CONTEXT:
        return *(CUcontext *)value = kind == ORDERED || kind == MAPPED ? NULL : object->context, true;
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
        return *(unsigned *)value = !kind            ? 0
                                    : kind == LOCKED ? CU_MEMORYTYPE_HOST
                                                     : CU_MEMORYTYPE_DEVICE,
                          true;
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
        return *(CUdeviceptr *)value = object->base, true;
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE:
        return *(size_t *)value = object->length, true;
    case CU_POINTER_ATTRIBUTE_BUFFER_ID:
        return *(unsigned long long *)value = object->id, true;
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
        return *(int *)value = kind ? object->context->device : -2, true;
    case CU_POINTER_ATTRIBUTE_IS_MANAGED:
        return *(bool *)value = kind == MANAGED, true;
    case CU_POINTER_ATTRIBUTE_SYNC_MEMOPS:
        return *(bool *)value = object->is_synchronous, true;
    case CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE:
        return *(bool *)value = kind == PLAIN, true;
    case MEMPOOL_HANDLE:
        return *(void **)value = kind == ORDERED ? objects : NULL, true;
    default:
        return false;
    }
}

CUresult cuPointerGetAttributes(unsigned numAttributes, CUpointer_attribute *attributes, void **data,
                                CUdeviceptr ptr)
{
    if (!fake_is_started())
        return CUDA_ERROR_NOT_INITIALIZED;
    const object_t *object = overlapping(ptr, 1);
    for (unsigned i = 0; i < numAttributes; i++)
        if (!answer(object ? object : &(object_t){0}, (int)attributes[i], data[i]))
            return CUDA_ERROR_INVALID_VALUE;
    return CUDA_SUCCESS;
}

static CUresult check_owner(const object_t *object)
{
    if (!object)
        return CUDA_ERROR_INVALID_VALUE;
    return object->context == fake_current() ? CUDA_SUCCESS : CUDA_ERROR_INVALID_CONTEXT;
}

CUresult cuPointerSetAttribute(const void *value, CUpointer_attribute attribute, CUdeviceptr ptr)
{
    object_t *object = attribute == CU_POINTER_ATTRIBUTE_SYNC_MEMOPS ? overlapping(ptr, 1) : NULL;
    CUresult result = check_owner(object);
    if (!result)
        object->is_synchronous = *(const unsigned *)value;
    return result;
}

CUresult cuMemGetAddressRange(CUdeviceptr *pbase, size_t *psize, CUdeviceptr dptr)
{
    const object_t *object = overlapping(dptr, 1);
    CUresult result = check_owner(object);
    if (!result)
        *pbase = object->base, *psize = object->length;
    return result;
}

#if CUDA_VERSION >= 11070
CUresult cuMemGetHandleForAddressRange(void *handle, CUdeviceptr dptr, size_t size,
                                       CUmemRangeHandleType handleType, unsigned long long flags)
{
    const object_t *object = overlapping(dptr, size);
    if (!object || !fake_current() || (dptr | size) % (unsigned)getpagesize() ||
        handleType != CU_MEM_RANGE_HANDLE_TYPE_DMA_BUF_FD)
        return CUDA_ERROR_INVALID_VALUE;
    if (fake_current()->device != 0)
        return CUDA_ERROR_NOT_SUPPORTED;
    *(int *)handle = memfd_create("dmabuf", MFD_CLOEXEC);
    return ftruncate(*(int *)handle, (off_t)size) == 0 ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}
#endif

/* A copy may not run over the edge of an allocation or of a page lock. */
static CUresult copy(CUdeviceptr gpu, void *host, size_t length, bool to_gpu)
{
    if (!fake_current())
        return CUDA_ERROR_INVALID_CONTEXT;
    const object_t *object = overlapping(gpu, 1), *lock = overlapping((CUdeviceptr)host, length);
    if (!object || gpu + length > object->base + object->length ||
        (lock && (lock->base > (CUdeviceptr)host || (CUdeviceptr)host + length > lock->base + lock->length)))
        return CUDA_ERROR_INVALID_VALUE;
    off_t offset = (off_t)(gpu - object->base);
    ssize_t done =
        to_gpu ? pwrite(object->fd, host, length, offset) : pread(object->fd, host, length, offset);
    return done == (ssize_t)length ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemcpyHtoD(CUdeviceptr dstDevice, const void *srcHost, size_t ByteCount)
{
    return copy(dstDevice, (void *)(CUdeviceptr)srcHost, ByteCount, true);
}

CUresult cuMemcpyDtoH(void *dstHost, CUdeviceptr srcDevice, size_t ByteCount)
{
    return copy(srcDevice, dstHost, ByteCount, false);
}

CUresult cuMemcpyDtoD(CUdeviceptr dstDevice, CUdeviceptr srcDevice, size_t ByteCount)
{
    char bytes[4096];
    CUresult result = CUDA_SUCCESS;
    for (size_t done = 0, step; done < ByteCount && !result; done += step) {
        step = ByteCount - done < sizeof bytes ? ByteCount - done : sizeof bytes;
        if (!(result = copy(srcDevice + done, bytes, step, false)))
            result = copy(dstDevice + done, bytes, step, true);
    }
    return result;
}

static ino_t inode_of(int fd)
{
    struct stat file;
    return fstat(fd, &file) == 0 ? file.st_ino : 0;
}

CUresult cuIpcGetMemHandle(CUipcMemHandle *pHandle, CUdeviceptr dptr)
{
    const object_t *object = starting_at(dptr, PLAIN);
    CUresult result = check_owner(object);
    if (result)
        return result;
    origin_t origin = {dptr, object->length, inode_of(object->fd), getpid(), object->fd};
    *pHandle = (CUipcMemHandle){0};
    memcpy(pHandle, &origin, sizeof origin);
    return CUDA_SUCCESS;
}

static CUresult import(const origin_t *origin, CUdeviceptr *base)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/fd/%d", origin->pid, origin->fd);
    int fd = open(path, O_RDWR | O_CLOEXEC);
    CUresult result =
        inode_of(fd) == origin->inode ? allocate(IMPORTED, origin->length, base) : CUDA_ERROR_INVALID_HANDLE;
    object_t *object = result ? NULL : overlapping(*base, 1);
    if (object)
        object->fd = fd, object->origin = *origin;
    else if (fd >= 0)
        close(fd);
    return result;
}

/* Real drivers refuse a new handle while an old one to the same address is open. */
CUresult cuIpcOpenMemHandle(CUdeviceptr *pdptr, CUipcMemHandle handle, unsigned Flags)
{
    origin_t origin;
    memcpy(&origin, &handle, sizeof origin);
    if (!fake_current() || origin.pid == getpid())
        return CUDA_ERROR_INVALID_CONTEXT;
    if (Flags != CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS)
        return CUDA_ERROR_INVALID_VALUE;
    EACH(object)
    if (object->kind == IMPORTED && object->origin.pid == origin.pid && object->origin.base == origin.base) {
        if (object->origin.inode != origin.inode)
            return CUDA_ERROR_ALREADY_MAPPED;
        object->opens++;
        *pdptr = object->base;
        return CUDA_SUCCESS;
    }
    return import(&origin, pdptr);
}

CUresult cuIpcCloseMemHandle(CUdeviceptr dptr)
{
    object_t *object = starting_at(dptr, IMPORTED);
    CUresult result = check_owner(object);
    return result || --object->opens ? result : drop(object, CUDA_SUCCESS);
}
