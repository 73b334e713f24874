/* A runtime with an arena of its own, for the hook component in docs/components.md. */
#include <moor/moor.h>

#include <stdio.h>

static char arena[1 << 20], elsewhere[1 << 20];
static void (*listener)(void *start, size_t length);

MOOR_API void arena_listen(void (*fn)(void *start, size_t length));
MOOR_API bool arena_owns(const void *start, size_t length);

void arena_listen(void (*fn)(void *start, size_t length))
{
    listener = fn;
}

bool arena_owns(const void *start, size_t length)
{
    return length <= sizeof arena && (uintptr_t)start - (uintptr_t)arena <= sizeof arena - length;
}

static bool is_cached(moor_mpool_t *pool, const char *byte)
{
    moor_reg_t *reg = NULL;
    moor_mpool_find(pool, byte, 1, 0, &reg);
    moor_reg_release(reg);
    return reg != NULL;
}

static bool stays_cached(moor_mpool_t *pool, const char *byte)
{
    moor_reg_t *reg = NULL;
    moor_mpool_register(pool, byte, 1, 0, &reg);
    moor_reg_release(reg);
    return is_cached(pool, byte);
}

int main(void)
{
    moor_mpool_t *pool;
    if (moor_init() || moor_mpool_create("acme", NULL, &pool) || !listener)
        return puts(moor_last_error()), 1;
    printf("cached: %d", stays_cached(pool, arena + sizeof arena / 2));
    listener(arena, sizeof arena);
    printf(", after a release: %d", is_cached(pool, arena + sizeof arena / 2));
    printf(", outside the arena: %d\n", stays_cached(pool, elsewhere + sizeof elsewhere / 2));
    return moor_mpool_destroy(pool) || moor_finalize();
}
