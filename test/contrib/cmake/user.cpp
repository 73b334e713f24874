/* Registers a vector twice, from C++. */
#include <moor/moor.h>

#include <cstdio>
#include <vector>

static int fail()
{
    std::puts(moor_last_error());
    return 1;
}

int main()
{
    moor_mpool_t *pool = nullptr;
    if (moor_init() || moor_mpool_create("plus", nullptr, &pool))
        return fail();
    std::vector<char> buffer(100000);
    for (int i = 0; i < 2; i++) {
        moor_reg_t *reg = nullptr;
        if (moor_mpool_register(pool, buffer.data(), buffer.size(), 0, &reg))
            return fail();
        moor_reg_release(reg);
    }
    moor_mpool_info_t info = {.size = sizeof info};
    moor_mpool_query(pool, &info);
    std::printf("pool %s: %lu pin, %lu hit\n", info.name, info.pins, info.hits);
    return moor_mpool_destroy(pool) || moor_finalize();
}
