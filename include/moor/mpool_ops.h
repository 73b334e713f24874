/* How a device pins: the table that an mpool component and a custom pool both fill in. */
#ifndef MOOR_MPOOL_OPS_H
#define MOOR_MPOOL_OPS_H

#include <moor/core.h>

/* The values of one object's parameters; <moor/component.h> reads them. */
typedef struct moor_config moor_config_t;

/* The start of each device's resource struct. */
typedef struct moor_resource {
    size_t size;      /* of the whole struct */
    const char *kind; /* the name of the component that takes it */
} moor_resource_t;

#define MOOR_TRAIT_NO_HOOKS 0x01u     /* its pins can't go stale, so it caches without hooks */
#define MOOR_TRAIT_OWNER_THREAD 0x02u /* only the creating thread may pin and unpin */
#define MOOR_TRAIT_NO_IDLE 0x04u      /* a pin of the caller's memory goes with its last holder */
#define MOOR_TRAIT_SHARED_LIMIT 0x08u /* its pools pin from one budget, so each may evict from the others */

/* What open tells of the device that it opened. It comes filled in with the defaults. */
typedef struct moor_mpool_device {
    size_t size;
    void *context;                   /* for the other functions */
    const moor_resource_t *resource; /* what moor_mpool_resource() hands out */
    uint32_t traits;
    size_t max_count;  /* of pins at one time */
    size_t max_length; /* of one pin */
} moor_mpool_device_t;

/*
 * The functions may run in several threads at once, with no lock held that a hit or a hook needs. They may
 * allocate and free. One that fails should say why with moor_fail(). Only pin and unpin are required.
 */
typedef struct moor_mpool_ops {
    size_t size;

    /* flags has the access rights and RELAXED_ORDER. OUT_OF_RESOURCE makes the cache evict and try again. */
    moor_status_t (*pin)(void *context, void *base, size_t length, uint32_t flags, void **handle);

    /* The memory may be gone by now. After a failure it is called again later. */
    moor_status_t (*unpin)(void *context, void *base, size_t length, void *handle);

    uint32_t traits;

    /* Opens a component's device, or adopts the caller's if resource is not NULL. */
    moor_status_t (*open)(const moor_config_t *config, const moor_resource_t *resource,
                          moor_mpool_device_t *device);

    /* Ends the pool. With forked, this is a child's copy: free what is local, and leave the device alone. */
    void (*close)(void *context, bool forked);

    /* For a device that unpins by address: the mapping of this range is gone. It runs in hook context,
     * maybe in a thread of Moor's, and may not release memory or use the program's descriptors. */
    void (*unmapped)(void *context, void *base, size_t length);
} moor_mpool_ops_t;

#endif
