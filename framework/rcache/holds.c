/* Each thread's record of holds, and sums over all of them. */
#include "framework/rcache/holds.h"

#include <pthread.h>

_Thread_local holder_t *this_holder;

static _Atomic(holder_t *) holders; /* only grows */
static pthread_key_t exit_key;
static bool have_exit_key;

static void leave_record(void *record)
{
    holder_t *holder = record;
    this_holder = NULL;
    atomic_store(&holder->has_thread, false); /* pairs with the load in find_record() */
}

/* Needs the shared lock. */
static holder_t *find_record(void)
{
    for (holder_t *holder = atomic_load(&holders); holder; holder = holder->next)
        if (!atomic_load(&holder->has_thread))
            return holder;
    holder_t *holder = os_map(sizeof *holder);
    if (holder) {
        holder->next = atomic_load(&holders);
        /* This comes before its first hold, so a sum that must count that hold sees the record. */
        atomic_store(&holders, holder);
    }
    return holder;
}

holder_t *holder_get(void)
{
    if (LIKELY(this_holder))
        return this_holder;
    rcache_shared_lock();
    have_exit_key = have_exit_key || pthread_key_create(&exit_key, leave_record) == 0;
    bool recycle = have_exit_key;
    holder_t *holder = find_record();
    if (holder)
        atomic_store(&holder->has_thread, true);
    rcache_shared_unlock();
    if (holder && recycle)
        pthread_setspecific(exit_key, holder);
    return this_holder = holder;
}

void hold_take(holder_t *holder, entry_t *entry)
{
    if (hold_try_take(holder, entry))
        return;
    /* The count is in both places for a moment. holds_sum() reads the slot first, so it can't miss both. */
    _Atomic uintptr_t *slot = &holder->slots[hold_slot(entry)];
    uintptr_t value = atomic_load_explicit(slot, memory_order_relaxed);
    entry_t *evicted = (entry_t *)align_down(value, sizeof *entry);
    atomic_store_explicit(&holder->moving, evicted, memory_order_relaxed); /* the addition publishes it */
    atomic_fetch_add(&evicted->shared_holds, (int32_t)(value & HOLD_COUNT_MAX));
    atomic_exchange(slot, (uintptr_t)entry + 1);
    atomic_store_explicit(&holder->moving, NULL, memory_order_release); /* pairs with count_in() */
}

static uintptr_t slot_count(const holder_t *holder, const entry_t *entry)
{
    uintptr_t count = atomic_load(&holder->slots[hold_slot(entry)]) - (uintptr_t)entry;
    return count <= HOLD_COUNT_MAX ? count : 0;
}

static int64_t count_in(const holder_t *holder, const entry_t *entry)
{
    if (!slot_count(holder, entry))
        return 0;
    while (atomic_load(&holder->moving) == entry)
        os_yield();
    return (int64_t)slot_count(holder, entry);
}

/* A count that moves meanwhile may be summed twice, leaving no holder to have the entry unpinned. */
int64_t holds_sum(const entry_t *entry)
{
    enum {
        TRIES = 16
    };
    int32_t shared = atomic_load(&entry->shared_holds);
    for (int tries = 1;; tries++) {
        int64_t in_slots = 0, shared_before = shared;
        for (holder_t *holder = atomic_load(&holders); holder; holder = holder->next)
            in_slots += count_in(holder, entry);
        shared = atomic_load(&entry->shared_holds);
        if (shared == shared_before || tries == TRIES)
            return in_slots + shared;
    }
}

uint64_t holders_hits(unsigned cache_number)
{
    uint64_t hits = 0;
    for (holder_t *holder = atomic_load(&holders); holder; holder = holder->next)
        hits += atomic_load_explicit(&holder->hits[cache_number], memory_order_relaxed);
    return hits;
}
