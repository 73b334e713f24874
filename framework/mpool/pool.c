/* A pool's beginning and end, and what it tells of itself. */
#include "framework/mpool/pool.h"

#include "base/error.h"
#include "base/lock.h"
#include "base/sized.h"
#include "framework/memory/memory.h"
#include "framework/mpool/verify.h"

#include <stdlib.h>
#include <string.h>

static moor_mpool_t *pools;

/* Inherited pools that a child has destroyed. Their registrations may still be released, and point to them.
 */
static moor_mpool_t *husks;

moor_mpool_t *mpool_next(const moor_mpool_t *pool)
{
    return pool ? pool->next : pools;
}

moor_mpool_t *pool_visit_next(moor_mpool_t *pool)
{
    base_lock();
    moor_mpool_t *next = mpool_next(pool);
    if (next)
        next->visitors++;
    if (pool)
        pool->visitors--;
    base_unlock();
    return next;
}

static moor_mpool_t **link_to(const moor_mpool_t *pool)
{
    moor_mpool_t **link = &pools;
    while (*link && *link != pool)
        link = &(*link)->next;
    return link;
}

static const char *component_of(const moor_mpool_t *pool)
{
    return pool->plugin ? pool->plugin->stamp.name : "custom";
}

static const char *why_not_caching(const moor_mpool_t *pool)
{
    if (pool->mode == CACHE_OFF)
        return "mpool_base_cache is off";
    if (!pool->cache.max_count || !pool->cache.max_bytes)
        return "its limit, mpool_base_max_count or mpool_base_max_bytes, is 0";
    if (!pool_has(pool, MOOR_TRAIT_NO_HOOKS) && memory_why_unvouched())
        return memory_why_unvouched();
    if (pool_has(pool, MOOR_TRAIT_NO_IDLE))
        return "idle pins of this kind would get in the program's way; the hint cache_host=1 keeps them";
    return NULL;
}

static moor_status_t open_device(moor_mpool_t *pool, const moor_mpool_ops_t *ops, void *context,
                                 const moor_config_t *config, const moor_resource_t *resource)
{
    sized_read(&pool->ops, sizeof pool->ops, ops, ops->size);
    if (!pool->ops.pin || !pool->ops.unpin)
        return fail_literal(MOOR_ERR_BAD_PARAM, "the ops lack pin or unpin, or their size is not set");
    pool->device = (moor_mpool_device_t){
        .size = sizeof pool->device,
        .context = context,
        .traits = pool->ops.traits,
        .max_count = SIZE_MAX,
        .max_length = SIZE_MAX,
    };
    if (pool->ops.traits & ~TRAITS_KNOWN)
        return moor_fail(MOOR_ERR_BAD_PARAM, "the ops have unknown traits: %#x",
                         pool->ops.traits & ~TRAITS_KNOWN);
    unsigned serial = error_serial();
    moor_status_t status = pool->ops.open ? pool->ops.open(config, resource, &pool->device) : MOOR_SUCCESS;
    return status ? moor_fail(status, "%s: %s", component_of(pool), error_since(serial, status))
                  : MOOR_SUCCESS;
}

static void close_device(const moor_mpool_t *pool, bool forked)
{
    if (pool->ops.close)
        pool->ops.close(pool->device.context, forked);
}

static size_t limit_from(const moor_config_t *config, const char *name, size_t automatic)
{
    return strcmp(moor_config_text(config, name), "auto") == 0 ? automatic : moor_config_number(config, name);
}

static void set_limits(moor_mpool_t *pool, const moor_config_t *config)
{
    size_t lockable = os_locked_memory_limit(); /* leave some to the rest of the program */
    size_t count = limit_from(config, "max_count", SIZE_MAX);
    pool->cache.max_bytes =
        limit_from(config, "max_bytes", lockable == SIZE_MAX ? lockable : lockable / 4 * 3);
    pool->cache.max_count = count < pool->device.max_count ? count : pool->device.max_count;
    if (pool->mode == CACHE_OFF)
        pool->cache.max_count = 0;
}

static moor_status_t set_name(moor_mpool_t *pool, const moor_config_t *config)
{
    const char *name = moor_config_text(config, "name");
    if (strlen(name) >= sizeof pool->name)
        return moor_fail(MOOR_ERR_BAD_PARAM, "a pool's name may have at most %zu bytes",
                         sizeof pool->name - 1);
    text_append(pool->name, sizeof pool->name, "%s", name[0] ? name : component_of(pool));
    return MOOR_SUCCESS;
}

static moor_status_t start_hooks(const moor_mpool_t *pool, const moor_config_t *config)
{
    moor_status_t status = MOOR_SUCCESS;
    if (pool->cache.max_count && !pool_has(pool, MOOR_TRAIT_NO_HOOKS))
        status = memory_start((coverage_t)moor_config_number(config, "coverage"));
    if (!status && pool->mode == CACHE_ON && why_not_caching(pool))
        return moor_fail(MOOR_ERR_NOT_SUPPORTED, "mpool_base_cache is on, but the pool can't cache: %s",
                         why_not_caching(pool));
    return status;
}

/* This runs in hook context. */
static void hear_unmapped(void *buf, size_t length, void *cbdata, bool from_alloc)
{
    (void)from_alloc;
    const moor_mpool_t *pool = cbdata;
    if (!rcache_is_inherited(&pool->cache))
        pool->ops.unmapped(pool->device.context, buf, length);
}

static moor_status_t start_cache(moor_mpool_t *pool, const moor_config_t *config)
{
    pool->mode = (cache_mode_t)moor_config_number(config, "cache");
    pool->verifies = moor_config_number(config, "verify") && verify_is_possible();
    pool->cache.owner = &pool_cache_owner;
    pool->cache.has_owner_thread = pool_has(pool, MOOR_TRAIT_OWNER_THREAD);
    pool->cache.owner_thread = pthread_self();
    set_limits(pool, config);
    moor_status_t status = start_hooks(pool, config);
    if (status || (status = rcache_create(&pool->cache)))
        return status;
    if (pool->ops.unmapped && (status = memory_subscribe_unmaps(hear_unmapped, pool)))
        rcache_destroy(&pool->cache);
    return status;
}

moor_status_t pool_create(const plugin_t *plugin, const moor_mpool_ops_t *ops, void *context,
                          const moor_config_t *config, const moor_resource_t *resource,
                          moor_mpool_t **created)
{
    moor_mpool_t *pool = aligned_alloc(alignof(moor_mpool_t), sizeof *pool);
    if (!pool)
        return fail_no_memory();
    memset(pool, 0, sizeof *pool);
    pool->plugin = plugin;
    moor_status_t status = set_name(pool, config);
    if (!status)
        status = open_device(pool, ops, context, config, resource);
    if (!status && (status = start_cache(pool, config)))
        close_device(pool, false);
    if (status) {
        free(pool);
        return status;
    }
    *created = *link_to(NULL) = pool;
    return MOOR_SUCCESS;
}

static bool is_live(const moor_mpool_t *pool)
{
    base_lock();
    bool live = *link_to(pool) != NULL;
    base_unlock();
    return live;
}

moor_status_t moor_mpool_destroy(moor_mpool_t *pool)
{
    if (!pool)
        return fail_null("pool");
    if (!is_live(pool))
        return moor_fail(MOOR_ERR_BAD_PARAM, "%p is not a pool, or has been destroyed already", (void *)pool);
    bool forked = rcache_is_inherited(&pool->cache);
    moor_status_t status = forked ? MOOR_SUCCESS : rcache_empty(&pool->cache);
    if (status)
        return status;

    for (base_lock(); pool->visitors && !forked; base_lock()) {
        base_unlock();
        os_yield();
    }
    *link_to(pool) = pool->next;
    if (pool->ops.unmapped)
        memory_unsubscribe_unmaps(hear_unmapped, pool);
    close_device(pool, forked);
    rcache_destroy(&pool->cache);
    if (forked) {
        pool->next = husks;
        husks = pool;
    } else {
        free(pool);
    }
    base_unlock();
    return MOOR_SUCCESS;
}

moor_status_t moor_mpool_query(const moor_mpool_t *pool, moor_mpool_info_t *info)
{
    if (!pool)
        return fail_null("pool");
    rcache_counters_t counters;
    rcache_count((rcache_t *)(uintptr_t)&pool->cache, &counters);
    const char *reason =
        rcache_is_inherited(&pool->cache) ? "it was inherited across a fork" : why_not_caching(pool);
    moor_mpool_info_t ours = {
        .name = pool->name,
        .component = component_of(pool),
        .caching = !reason,
        .reason = reason ? reason : "",
        .traits = pool->device.traits,
        .max_bytes = pool->cache.max_bytes,
        .max_count = pool->cache.max_count,
        .cached_bytes = counters.cached_bytes,
        .cached_count = counters.cached_count,
        .pinned_bytes = counters.pinned_bytes,
        .pinned_count = counters.pins - counters.unpins,
        .hits = counters.hits,
        .misses = counters.misses,
        .uncached = counters.uncached,
        .pins = counters.pins,
        .unpins = counters.unpins,
        .evictions = counters.evictions,
        .invalidations = counters.invalidations,
        .unpin_failures = counters.unpin_failures,
        .stale_hits = atomic_load_explicit(&pool->stale_hits, memory_order_relaxed),
    };
    return sized_write(info, &ours, sizeof ours);
}

const moor_resource_t *moor_mpool_resource(const moor_mpool_t *pool, const char *kind)
{
    const moor_resource_t *resource = pool && kind ? pool->device.resource : NULL;
    return resource && name_is(span_of(kind), resource->kind) ? resource : NULL;
}

void mpool_in_child(void)
{
    rcache_in_child();
}
