/* Keys to GPU memory, through the driver's IPC handles. */
#include "device.h"

#include <endian.h>
#include <string.h>

/* A ticket's bytes. Numbers are little-endian. */
typedef struct wire {
    uint8_t process[sizeof driver.process];
    uint64_t base, length, id;
    CUipcMemHandle handle;
} wire_t;
_Static_assert(sizeof(wire_t) == 104, "users keep keys");

static moor_status_t find_allocation(uint64_t base, uint64_t id, pointer_t *pointer)
{
    moor_status_t status =
        driver_check("cuPointerGetAttributes", driver_inspect((void *)(uintptr_t)base, pointer));
    if (!status && (pointer->type != CU_MEMORYTYPE_DEVICE || pointer->base != base || pointer->id != id))
        return moor_fail(MOOR_ERR_NOT_FOUND, "its GPU memory has been freed");
    return status;
}

moor_status_t export_key(void *context, void *handle, uint32_t flags, moor_ticket_t *ticket)
{
    (void)context;
    const pin_t *pin = handle;
    if (!pin->on_gpu)
        return moor_fail(MOOR_ERR_NOT_SUPPORTED,
                         "only GPU memory has keys; share host memory with a shm pool");
    if (!(flags & MOOR_ACCESS_REMOTE_WRITE))
        return moor_fail(MOOR_ERR_BAD_PARAM,
                         "CUDA lets every peer write; register with MOOR_ACCESS_REMOTE_WRITE");
    pointer_t pointer;
    moor_status_t status = find_allocation((uintptr_t)pin->base, pin->id, &pointer);
    if (status || (status = driver_enter(pointer.context)))
        return status;
    wire_t wire = {
        .base = htole64(pointer.base), .length = htole64(pointer.length), .id = htole64(pointer.id)};
    memcpy(wire.process, driver.process, sizeof wire.process);
    status = CALL(cuIpcGetMemHandle, &wire.handle, pointer.base);
    driver_leave();
    memcpy(ticket->bytes, &wire, sizeof wire);
    ticket->length = sizeof wire;
    ticket->base = pointer.base;
    return status;
}

static moor_status_t read_ticket(const moor_ticket_t *ticket, wire_t *wire)
{
    memcpy(wire, ticket->bytes, sizeof *wire);
    wire->base = le64toh(wire->base);
    wire->length = le64toh(wire->length);
    wire->id = le64toh(wire->id);
    if (ticket->length != sizeof *wire || wire->base != ticket->base)
        return moor_fail(MOOR_ERR_BAD_PARAM, "it describes no GPU allocation");
    return MOOR_SUCCESS;
}

static bool is_ours(const wire_t *wire)
{
    return memcmp(wire->process, driver.process, sizeof wire->process) == 0;
}

/* The driver does not open a handle in the process that made it. */
static moor_status_t attach_ours(const wire_t *wire, moor_attachment_t *attachment)
{
    pointer_t pointer;
    moor_status_t status = find_allocation(wire->base, wire->id, &pointer);
    if (status)
        return status;
    attachment->base = (void *)(uintptr_t)pointer.base;
    attachment->length = pointer.length;
    return MOOR_SUCCESS;
}

/* Needs the pool's context. The ticket's length counts only as far as the driver bears it out. */
static moor_status_t open_handle(const wire_t *wire, moor_attachment_t *attachment)
{
    CUdeviceptr address, base;
    size_t length;
    moor_status_t status =
        CALL(cuIpcOpenMemHandle, &address, wire->handle, CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS);
    if (status)
        return moor_fail(status, "%s; its memory may be freed, or on a GPU that this one can't reach",
                         moor_last_error());
    if ((status = CALL(cuMemGetAddressRange, &base, &length, address))) {
        driver.cuIpcCloseMemHandle(address);
        return status;
    }
    length -= address - base;
    attachment->base = attachment->handle = (void *)(uintptr_t)address;
    attachment->length = wire->length < length ? wire->length : length;
    return MOOR_SUCCESS;
}

moor_status_t attach(void *context, const moor_ticket_t *ticket, uint32_t flags,
                     moor_attachment_t *attachment)
{
    (void)flags;
    wire_t wire;
    moor_status_t status = read_ticket(ticket, &wire);
    if (status)
        return status;
    if (is_ours(&wire))
        return attach_ours(&wire, attachment);
    if ((status = device_enter(context)))
        return status;
    status = open_handle(&wire, attachment);
    driver_leave();
    return status;
}

/* The driver can't tell whether another process has freed its memory. */
moor_status_t recheck(void *context, const moor_ticket_t *ticket)
{
    (void)context;
    wire_t wire;
    pointer_t pointer;
    moor_status_t status = read_ticket(ticket, &wire);
    return status || !is_ours(&wire) ? status : find_allocation(wire.base, wire.id, &pointer);
}

void detach(void *context, const moor_attachment_t *attachment, bool forked)
{
    if (forked || !attachment->handle || device_enter(context))
        return;
    if (CALL(cuIpcCloseMemHandle, (uintptr_t)attachment->handle))
        moor_log(MOOR_LOG_WARNING, "the GPU memory at %p stays attached: %s", attachment->base,
                 moor_last_error());
    driver_leave();
}
