/* The least component, in C++. */
#include <moor/component.h>

static constexpr moor_mpool_ops_t ops = {
    .size = sizeof ops,
    .pin = [](void *, void *, size_t, uint32_t, void **) noexcept { return MOOR_SUCCESS; },
    .unpin = [](void *, void *, size_t, void *) noexcept { return MOOR_SUCCESS; },
    .traits = MOOR_TRAIT_NO_HOOKS,
};

MOOR_COMPONENT(mpool, plus, "plus", .version = "1.0.0", .ops = &ops);
