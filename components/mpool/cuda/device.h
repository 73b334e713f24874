/* A cuda pool's GPU, and the ops that the component's files supply. */
#ifndef CUDA_DEVICE_H
#define CUDA_DEVICE_H

#include "driver.h"

#include <moor/cuda.h>

#include <stdatomic.h>

typedef struct device {
    moor_cuda_resource_t resource;
    _Atomic(CUcontext) primary; /* retained at first need, if the resource has no context */
} device_t;

/* What a pin's handle points to. */
typedef struct pin {
    void *base; /* of the whole allocation, for GPU memory */
    uint64_t id;
    bool on_gpu;
} pin_t;

/* component.c: makes the pool's context current, until driver_leave(). */
moor_status_t device_enter(device_t *device);

/* pins.c */
moor_status_t pin_host(void *context, void *base, size_t length, uint32_t flags, void **handle);
moor_status_t pin_device(void *context, const moor_gpu_buffer_t *buffer, void *base, size_t length,
                         uint32_t flags, void **handle);
moor_status_t unpin(void *context, void *base, size_t length, void *handle);

/* memory.c */
moor_status_t identify(void *context, const void *addr, bool wants_dmabuf, moor_gpu_buffer_t *buffer);
moor_status_t alloc_device(void *context, size_t length, void **base);
void free_device(void *context, void *base);
moor_status_t copy_device(void *context, void *to, const void *from, size_t length);

/* ipc.c */
moor_status_t export_key(void *context, void *handle, uint32_t flags, moor_ticket_t *ticket);
moor_status_t attach(void *context, const moor_ticket_t *ticket, uint32_t flags,
                     moor_attachment_t *attachment);
moor_status_t recheck(void *context, const moor_ticket_t *ticket);
void detach(void *context, const moor_attachment_t *attachment, bool forked);

#endif
