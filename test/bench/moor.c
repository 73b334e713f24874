/* Moor, with its default hooks, and with limits and counters on. */
#include "cache.h"

#include <moor/moor.h>

#include <stdio.h>
#include <stdlib.h>

static moor_mpool_t *pool;

static _Noreturn void die(void)
{
    fprintf(stderr, "%s\n", moor_last_error());
    exit(EXIT_FAILURE);
}

static moor_status_t pin(void *context, void *base, size_t length, uint32_t flags, void **handle)
{
    return MOOR_SUCCESS;
}

static moor_status_t unpin(void *context, void *base, size_t length, void *handle)
{
    return MOOR_SUCCESS;
}

void cache_open(void)
{
    moor_mpool_ops_t ops = {.size = sizeof ops, .pin = pin, .unpin = unpin};
    if (moor_init() || moor_mpool_create_custom("cache=on,max_bytes=1T,max_count=2000000", &ops, NULL, &pool))
        die();
}

void cache_touch(const region_t *regions, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        moor_reg_t *reg;
        if (moor_mpool_register(pool, regions[i].start, regions[i].length, 0, &reg))
            die();
        moor_reg_release(reg);
    }
}

unsigned long cache_pins(void)
{
    moor_mpool_info_t info = {.size = sizeof info};
    moor_mpool_query(pool, &info);
    return info.pins;
}
