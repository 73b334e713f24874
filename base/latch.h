/* A lock for a few instructions' work. It costs one atomic operation where a mutex costs two. */
#ifndef BASE_LATCH_H
#define BASE_LATCH_H

#include "base/os.h"

#include <stdatomic.h>

typedef atomic_bool latch_t;

void latch_wait(latch_t *latch);

static inline void latch_lock(latch_t *latch)
{
    if (UNLIKELY(atomic_exchange_explicit(latch, true, memory_order_acquire)))
        latch_wait(latch);
}

static inline void latch_unlock(latch_t *latch)
{
    atomic_store_explicit(latch, false, memory_order_release);
}

#endif
