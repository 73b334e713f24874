/* A pool, as the framework's files share it. */
#ifndef FRAMEWORK_MPOOL_POOL_H
#define FRAMEWORK_MPOOL_POOL_H

#include "framework/mpool/mpool.h"
#include "framework/rcache/rcache.h"

#define TRAITS_KNOWN \
    (MOOR_TRAIT_NO_HOOKS | MOOR_TRAIT_OWNER_THREAD | MOOR_TRAIT_NO_IDLE | MOOR_TRAIT_SHARED_LIMIT)

typedef enum {
    CACHE_AUTO,
    CACHE_ON,
    CACHE_OFF
} cache_mode_t;

/* Outside its cache, only stale_hits, next and visitors change while it lives. */
struct moor_mpool {
    rcache_t cache; /* first, so that a hit need not add an offset */
    moor_mpool_ops_t ops;
    moor_mpool_device_t device;
    const plugin_t *plugin; /* NULL for a custom pool */
    cache_mode_t mode;
    bool verifies;
    _Atomic uint64_t stale_hits;
    char name[64];
    moor_mpool_t *next; /* these two under the base lock */
    unsigned visitors;
};

static inline moor_mpool_t *pool_of(rcache_t *cache)
{
    return (moor_mpool_t *)cache;
}

static inline bool pool_has(const moor_mpool_t *pool, uint32_t trait)
{
    return pool->device.traits & trait;
}

/* Needs the base lock. Opens the device and makes the pool live. plugin is NULL for a custom pool. */
moor_status_t pool_create(const plugin_t *plugin, const moor_mpool_ops_t *ops, void *context,
                          const moor_config_t *config, const moor_resource_t *resource,
                          moor_mpool_t **created);

/* Walks the pools without the base lock, from NULL to NULL. The one that it gave last can't be destroyed. */
moor_mpool_t *pool_visit_next(moor_mpool_t *pool);

/* How a pool's cache reaches its device. */
extern const rcache_owner_t pool_cache_owner;

#endif
