/* Moor's cache. */
#include "cache.h"
#include "idle.h"

static moor_mpool_t *pool;

void cache_open(void)
{
    pool = idle_pool(2000000);
}

void cache_touch(const region_t *regions, size_t count)
{
    for (size_t i = 0; i < count; i++)
        touch(pool, regions[i]);
}

unsigned long cache_pins(void)
{
    moor_mpool_info_t info = {.size = sizeof info};
    moor_mpool_query(pool, &info);
    return info.pins;
}
