/* A library that uses Moor, for a program that knows nothing of it. */
#include "middle.h"

#include <moor/moor.h>

#include <stdio.h>
#include <sys/mman.h>

static moor_status_t pin(void *context, void *base, size_t length, uint32_t flags, void **handle)
{
    (void)context, (void)length, (void)flags;
    *handle = base;
    return MOOR_SUCCESS;
}

static moor_status_t unpin(void *context, void *base, size_t length, void *handle)
{
    (void)context, (void)base, (void)length, (void)handle;
    return MOOR_SUCCESS;
}

static bool sees_release(moor_mpool_t *pool, int (*unmap)(void *page, size_t length))
{
    void *page = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    moor_reg_t *reg, *again;
    if (page == MAP_FAILED || moor_mpool_register(pool, page, 1, 0, &reg))
        return false;
    moor_reg_release(reg);
    if (moor_mpool_find(pool, page, 1, 0, &reg))
        return false;
    bool seen = unmap(page, 1) == 0 && moor_mpool_find(pool, page, 1, 0, &again) == MOOR_ERR_NOT_FOUND;
    moor_reg_release(reg);
    return seen;
}

int middle_run(int (*unmap)(void *page, size_t length))
{
    static const moor_mpool_ops_t ops = {.size = sizeof ops, .pin = pin, .unpin = unpin};
    moor_mpool_t *pool;
    if (moor_init() || moor_mpool_create_custom("cache=on", &ops, NULL, &pool) ||
        !sees_release(pool, unmap) || moor_mpool_destroy(pool) || moor_finalize()) {
        printf("no release was seen; the last error is: %s\n", moor_last_error());
        return 1;
    }
    return 0;
}
