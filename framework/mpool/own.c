/* Memory that Moor allocates for a pool: where it comes from, and its lasting pin. */
#include "framework/mpool/pool.h"

#include <string.h>

moor_status_t pool_map(moor_mpool_t *pool, size_t length, size_t align, uint32_t flags, segment_t *segment)
{
    (void)flags;
    *segment = (segment_t){.length = length};
    if (!pool)
        return segment_map(segment, &(placement_t){.page_size = os_page_size()}, align);
    if (pool->ops.map)
        *segment = (segment_t){.length = length,
                               .ops = &pool->ops,
                               .context = pool->device.context,
                               .may_shrink = !pool_has(pool, MOOR_TRAIT_NO_HOOKS)};
    return segment_map(segment, &pool->placement, align);
}

void pool_unmap(moor_mpool_t *pool, const segment_t *segment)
{
    segment_unmap(segment, pool && rcache_is_inherited(&pool->cache));
}

/* No one else may release Moor's private memory, so it needs no hooks. A file can be cut short by anyone. */
moor_status_t pool_own(moor_mpool_t *pool, const segment_t *segment, size_t length, uint32_t flags,
                       entry_t **entry)
{
    rcache_request_t request;
    moor_status_t status = pool_make_request(pool, segment->base, length, flags, &request);
    if (status)
        return status;
    request.owned = true;
    request.trusted = pool->mode != CACHE_OFF && !segment->may_shrink;
    return rcache_get(&pool->cache, &request, entry);
}

moor_status_t pool_copy(void *to, const void *from, size_t length, uint32_t flags)
{
    (void)flags;
    memcpy(to, from, length);
    return MOOR_SUCCESS;
}
