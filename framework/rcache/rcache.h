/* The registration cache. Every pool has one. docs/architecture.md tells how its parts work together. */
#ifndef FRAMEWORK_RCACHE_RCACHE_H
#define FRAMEWORK_RCACHE_RCACHE_H

#include "framework/rcache/holds.h"
#include "framework/rcache/index.h"

#include <pthread.h>

typedef struct rcache rcache_t;

typedef struct rcache_request {
    uintptr_t start; /* the bytes that were asked for */
    size_t length;
    uintptr_t pin_start; /* those to pin on a miss */
    size_t pin_length;
    uint32_t flags;
    bool needs_hooks;
    bool keep_idle; /* else the last holder unpins it */
    bool checked;   /* the owner's check must pass on each hit */
    bool owned;     /* a new entry, outside the limits, with no hold; it stays until rcache_disown() */
    bool trusted;   /* it is cached even if no hook vouches for it */
    bool exclusive; /* it may overlap no entry whose flags, under exclusive_among, are the same as its own */
    uint32_t exclusive_among;
    uint64_t identity; /* of GPU memory: an entry with another is stale */
} rcache_request_t;

/* What a cache needs of the pool that owns it. Each is called with no lock held. */
typedef struct rcache_owner {
    moor_status_t (*pin)(rcache_t *cache, entry_t *entry);
    moor_status_t (*unpin)(rcache_t *cache, entry_t *entry);

    /* Whether a held entry that is CHECKED is still good. */
    bool (*check)(rcache_t *cache, entry_t *entry);

    /* Whether a held entry of GPU memory still has its identity, where no request has just found that out. */
    bool (*is_current)(rcache_t *cache, entry_t *entry);

    /* The hooks can't vouch for a request, as the last error says. Success lets it go on, uncached. */
    moor_status_t (*unvouched)(rcache_t *cache);

    /* The device is full and this cache has nothing idle: tries elsewhere, and tells if anything went. */
    bool (*evict_elsewhere)(rcache_t *cache, size_t bytes);
} rcache_owner_t;

/*
 * The gate is the one word that a hit reads of its cache's changing state. It is exactly GATE_OPEN unless
 * dead entries wait, whose stack hangs on its lower bits, or this is a fork child, where its page is wiped.
 */
#define GATE_OPEN ((uint64_t)CHUNKS_MAX * CHUNK_ENTRIES) /* the bit above every id */

typedef struct rcache_counters {
    size_t cached_bytes, cached_count, pinned_bytes;
    uint64_t hits, misses, uncached, pins, unpins, evictions, invalidations, unpin_failures;
} rcache_counters_t;

typedef struct entry_list {
    entry_id_t first; /* circular */
    size_t count;
} entry_list_t;

typedef enum {
    PHASE_RUNNING,
    PHASE_CHANGING,
    PHASE_SUSPENDED
} phase_t;

struct rcache {
    /* Hits read these lines, and only growth of the front table writes them. */
    alignas(64) _Atomic uint64_t *gate;
    _Atomic(_Atomic entry_id_t *) front; /* by page: a guess at the entry, which the hit then checks */
    atomic_size_t front_mask;
    unsigned number;
    bool has_owner_thread;
    pthread_t owner_thread;
    const rcache_owner_t *owner;
    size_t max_bytes, max_count;
    bool limits_host_bytes_only;
    uint32_t hit_masks[PIN_FLAGS + 1]; /* by a request's flags: the bits of a state that decide a hit */

    /* The mutex guards the rest. A child never takes it. */
    alignas(64) pthread_mutex_t mutex;
    entry_list_t queue;  /* candidates for eviction, oldest first */
    entry_list_t aside;  /* every other entry that is not LEAVING */
    entry_list_t failed; /* LEAVING, but its unpin failed */
    entry_id_t spares;
    bool has_had_gpu_memory;
    _Atomic phase_t phase; /* of a checkpoint */
    size_t in_use;         /* entries that are not spare */
    size_t unpinning;      /* entries that threads have taken off the lists to unpin */
    rcache_counters_t counters;
    uint64_t hits_before;                        /* of earlier caches with this number */
    _Atomic uint64_t find_misses, invalidations; /* these two are counted without it */
    struct {
        void *base;
        size_t length;
    } fronts[8]; /* readers may still be in an outgrown table, so it is unmapped only with the cache */
    size_t front_count;
};

/* cache is zeroed but for owner, the limits and the owner thread. Both need the base lock. */
moor_status_t rcache_create(rcache_t *cache);
void rcache_destroy(rcache_t *cache);

/* Fails if an entry is held, or the caller may not unpin. */
moor_status_t rcache_check_idle(rcache_t *cache);

/* Unpins everything, before rcache_destroy(). No entry may be owned. It changes nothing if one is held. */
moor_status_t rcache_empty(rcache_t *cache);

/* Gives a held entry. find gives NOT_FOUND where get would pin. */
moor_status_t rcache_get(rcache_t *cache, const rcache_request_t *request, entry_t **entry);
moor_status_t rcache_find(rcache_t *cache, const rcache_request_t *request, entry_t **entry);

/* Ends an owned entry, as a deregister would. Unless now, it leaves the unpin for later. */
void rcache_disown(entry_t *entry, bool now);

moor_status_t rcache_flush(rcache_t *cache);

/*
 * Suspending unpins everything, but keeps the owned and persistent entries; resuming pins those again.
 * One thread at a time may call it.
 */
moor_status_t rcache_set_suspended(rcache_t *cache, bool suspended);

/* Fails between the two. */
moor_status_t rcache_check_running(const rcache_t *cache);

/* Unpins at least this many idle bytes if it can, and tells whether it unpinned any. */
bool rcache_evict(rcache_t *cache, size_t bytes);

/* As a release of the range's pages. A NULL cache means every one. It is safe in hook context. */
void rcache_invalidate(const rcache_t *cache, uintptr_t start, uintptr_t end);

void rcache_count(rcache_t *cache, rcache_counters_t *counters);

void rcache_in_child(void);

static inline bool rcache_is_inherited(const rcache_t *cache)
{
    return !(atomic_load_explicit(cache->gate, memory_order_relaxed) & GATE_OPEN);
}

moor_status_t rcache_fail_inherited(void);

/* Fails in a child, and in a thread that may not call the device. */
moor_status_t rcache_check_caller(const rcache_t *cache);

static inline _Atomic entry_id_t *rcache_front_slot(const rcache_t *cache, uintptr_t address)
{
    /* Growth stores the table and then the mask, so this mask is never too wide for this table. */
    size_t mask = atomic_load_explicit(&cache->front_mask, memory_order_acquire);
    return &atomic_load_explicit(&cache->front, memory_order_acquire)[spread(address >> 12) & mask];
}

/* Gives up a hold, and unpins a transient entry if that was the last. retire makes any entry go. */
moor_status_t rcache_put_last(entry_t *entry, bool retire);

/* Queues a dead entry again, since it may be idle now. */
void rcache_wake(entry_t *entry);

/* Gives up a hold. */
static inline void rcache_put(entry_t *entry)
{
    if (UNLIKELY(entry_state(entry) & ENTRY_TRANSIENT)) {
        rcache_put_last(entry, false);
        return;
    }
    hold_drop(entry);
    if (UNLIKELY(entry_state(entry) & ENTRY_DEAD))
        rcache_wake(entry);
}

/*
 * The fast path. It serves a plain request whose entry the front table knows, and leaves all else, errors
 * included, to rcache_get() or rcache_find(). After a false, call rcache_finish_try() first: this calls
 * nothing, so that it needs no stack frame.
 */
static inline __attribute__((always_inline)) bool
rcache_try_hit(rcache_t *cache, uintptr_t start, size_t length, uint32_t flags, entry_t **found)
{
    if (UNLIKELY(flags > PIN_FLAGS || atomic_load_explicit(cache->gate, memory_order_relaxed) != GATE_OPEN))
        return false;
    entry_t *entry = entry_at(atomic_load_explicit(rcache_front_slot(cache, start), memory_order_acquire));
    uint64_t state = entry_state(entry);
    if (UNLIKELY((((uint32_t)state ^ flags) & cache->hit_masks[flags]) != (ENTRY_READY | ENTRY_USED) ||
                 !entry_covers(entry, start, length)))
        return false;
    holder_t *holder = this_holder;
    if (UNLIKELY(!holder || !hold_try_take(holder, entry)))
        return false;
    if (UNLIKELY(entry_state(entry) != state)) {
        holder->overtaken = entry;
        return false;
    }
    holder_count_hit(holder, cache->number);
    *found = entry;
    return true;
}

/* Gives up the hold that rcache_try_hit() took on an entry which changed under it. That needs the mutex: the
 * entry may be recycled and become transient at any moment, with this as its last hold. */
static inline void rcache_finish_try(void)
{
    entry_t *entry = this_holder ? this_holder->overtaken : NULL;
    if (entry) {
        this_holder->overtaken = NULL;
        rcache_put_last(entry, false);
    }
}

#endif
