/*
 * Unpins entries: dead ones, evicted ones, and those whose last holder is done.
 *
 * Every way is the same. Under the mutex an entry is marked dead, and then its holds are summed; if there are
 * none it becomes LEAVING, and belongs to this thread. The unpin itself runs without the mutex.
 */
#include "base/error.h"
#include "framework/memory/memory.h"
#include "framework/rcache/internal.h"

/* An unpin that takes longer than this may be waiting for us. */
#define UNPIN_WAIT_NS UINT64_C(200000000)

void set_aside(rcache_t *cache, entry_t *entry)
{
    if (entry_change(entry, ENTRY_ASIDE, 0) & ENTRY_ASIDE)
        return;
    list_remove(&cache->queue, entry);
    list_append(&cache->aside, entry);
}

static void take_off_limits(rcache_t *cache, const entry_t *entry, uint64_t state)
{
    if (state & ENTRY_COUNTED) {
        cache->counters.cached_bytes -= charge(cache, state, entry_length(entry));
        cache->counters.cached_count--;
    }
}

void uncount(rcache_t *cache, entry_t *entry)
{
    take_off_limits(cache, entry, entry_change(entry, 0, ENTRY_COUNTED));
}

static void recycle(rcache_t *cache, entry_t *entry)
{
    entry->next = cache->spares;
    cache->spares = entry->id;
    cache->in_use--;
}

/* For an entry that is LEAVING and no longer pinned. If it is QUEUED, doom_dead() recycles it. */
static void forget(rcache_t *cache, entry_t *entry)
{
    index_unlink(entry);
    uint64_t state = entry_state(entry); /* which only the mutex's holder changes, once it is LEAVING */
    atomic_store_explicit(&entry->state, state & (-ENTRY_GENERATION | ENTRY_QUEUED), memory_order_release);
    take_off_limits(cache, entry, state);
    if (state & ENTRY_PINNED)
        count_pin(cache, entry, false);
    if (!(state & ENTRY_QUEUED))
        recycle(cache, entry);
}

/* Moves an entry to doomed if no one holds it. One that a hit takes in the meantime stays, but dead. */
static bool doom_if_idle(rcache_t *cache, entry_t *entry, entry_list_t *doomed)
{
    uint64_t state = entry_state(entry);
    if ((state & ENTRY_OWNED) || (!(state & ENTRY_DEAD) && holds_sum(entry) > 0))
        return false;
    if (!(state & ENTRY_DEAD))
        entry_change(entry, ENTRY_DEAD, ENTRY_READY);
    int64_t holds = holds_sum(entry);
    if (holds > 0)
        return false;
    if (holds < 0) /* the program released it twice, which must not harm the next generation */
        atomic_fetch_sub(&entry->shared_holds, (int32_t)holds);
    state = entry_change(entry, ENTRY_LEAVING, 0);
    list_remove(state & ENTRY_ASIDE ? &cache->aside : &cache->queue, entry);
    list_append(doomed, entry);
    cache->unpinning++;
    return true;
}

static moor_status_t unpin(rcache_t *cache, entry_t *entry)
{
    uint64_t state = entry_state(entry);
    moor_status_t status = state & ENTRY_PINNED ? cache->owner->unpin(cache, entry) : MOOR_SUCCESS;
    if (!status && (state & ENTRY_WATCHED) && !rcache_is_inherited(cache)) {
        const entry_side_t *side = entry_side(entry);
        uintptr_t start = atomic_load(&side->asked_start);
        memory_unwatch(start, atomic_load(&side->asked_end) - start, side->watchers);
    }
    return status;
}

/* Gives the last failure. */
static moor_status_t unpin_doomed(rcache_t *cache, entry_list_t *doomed)
{
    moor_status_t failure = MOOR_SUCCESS;
    while (doomed->count) {
        entry_t *entry = entry_at(doomed->first);
        list_remove(doomed, entry);
        cache_unlock(cache);
        moor_status_t status = unpin(cache, entry);
        if (!cache_lock_again(cache))
            return rcache_fail_inherited();
        cache->unpinning--;
        if (status) {
            failure = status;
            cache->counters.unpin_failures++;
            list_append(&cache->failed, entry);
        } else {
            forget(cache, entry);
        }
    }
    return failure;
}

moor_status_t reclaim_if_idle(rcache_t *cache, entry_t *entry)
{
    entry_list_t doomed = {0};
    doom_if_idle(cache, entry, &doomed);
    return unpin_doomed(cache, &doomed);
}

/* A dead entry that is still held leaves the stack. Its holder's release queues it again. */
static void doom_dead(rcache_t *cache, entry_list_t *doomed)
{
    if (atomic_load_explicit(cache->gate, memory_order_relaxed) == GATE_OPEN)
        return;
    for (entry_id_t id = (entry_id_t)(atomic_exchange(cache->gate, GATE_OPEN) % GATE_OPEN); id;) {
        entry_t *entry = entry_at(id);
        id = entry->next_dead;
        uint64_t state = entry_change(entry, 0, ENTRY_QUEUED);
        if (!(state & ENTRY_LINKED))
            recycle(cache, entry);
        else if ((state & (ENTRY_DEAD | ENTRY_LEAVING)) == ENTRY_DEAD) /* see revive() */
            doom_if_idle(cache, entry, doomed);
    }
}

void reclaim_dead(rcache_t *cache)
{
    entry_list_t doomed = {0};
    doom_dead(cache, &doomed);
    unpin_doomed(cache, &doomed);
}

static void doom_failed(rcache_t *cache, size_t most, entry_list_t *doomed)
{
    for (; most && cache->failed.count; most--) {
        entry_t *entry = entry_at(cache->failed.first);
        list_remove(&cache->failed, entry);
        list_append(doomed, entry);
        cache->unpinning++;
    }
}

moor_status_t reclaim_failed(rcache_t *cache, size_t most)
{
    entry_list_t doomed = {0};
    doom_failed(cache, most, &doomed);
    return unpin_doomed(cache, &doomed);
}

/* Second chance: an entry that was hit since the last round is spared once. */
size_t reclaim_oldest(rcache_t *cache, size_t patience)
{
    entry_list_t doomed = {0};
    size_t chances = cache->queue.count; /* hits mark entries as fast as we clear them */
    for (size_t steps = 2 * chances; steps && patience && cache->queue.count; steps--) {
        entry_t *entry = list_rotate(&cache->queue);
        uint64_t state = entry_state(entry);
        bool may_spare = chances > 0;
        chances -= may_spare;
        if (is_kept(state)) {
            set_aside(cache, entry);
        } else if (may_spare && (state & (ENTRY_USED | ENTRY_DEAD)) == ENTRY_USED) {
            entry_change(entry, 0, ENTRY_USED);
        } else if (doom_if_idle(cache, entry, &doomed)) {
            size_t length = entry_length(entry);
            cache->counters.evictions += !(state & ENTRY_DEAD);
            return unpin_doomed(cache, &doomed) ? 0 : length;
        } else {
            patience--;
        }
    }
    return 0;
}

bool reclaim_wait(rcache_t *cache, uint64_t *deadline)
{
    if (rcache_is_inherited(cache) || !cache->unpinning)
        return false;
    if (!*deadline)
        *deadline = os_now_ns() + UNPIN_WAIT_NS;
    cache_unlock(cache);
    os_yield();
    cache_lock(cache);
    return os_now_ns() < *deadline;
}

static void doom_list(rcache_t *cache, entry_list_t *list, bool spare_kept, entry_list_t *doomed)
{
    for (size_t left = list->count; left; left--) {
        entry_t *entry = list_rotate(list);
        if (!spare_kept || !is_kept(entry_state(entry)))
            doom_if_idle(cache, entry, doomed);
    }
}

static moor_status_t reclaim_all(rcache_t *cache, bool spare_kept)
{
    entry_list_t doomed = {0};
    doom_dead(cache, &doomed);
    doom_failed(cache, SIZE_MAX, &doomed);
    doom_list(cache, &cache->queue, spare_kept, &doomed);
    doom_list(cache, &cache->aside, spare_kept, &doomed);
    return unpin_doomed(cache, &doomed);
}

moor_status_t reclaim_unkept(rcache_t *cache)
{
    invalidate_freed(cache);
    moor_status_t status = rcache_is_inherited(cache) ? rcache_fail_inherited() : reclaim_all(cache, true);
    for (uint64_t deadline = 0; reclaim_wait(cache, &deadline);)
        continue;
    return status;
}

moor_status_t rcache_flush(rcache_t *cache)
{
    moor_status_t status = rcache_check_caller(cache);
    if (status)
        return status;
    memory_sync(MOOR_REPORT_CACHE);
    cache_lock(cache);
    status = reclaim_unkept(cache);
    cache_unlock(cache);
    return status;
}

bool rcache_evict(rcache_t *cache, size_t bytes)
{
    if (rcache_is_inherited(cache) || !may_call_device(cache))
        return false;
    cache_lock(cache);
    uint64_t unpins = cache->counters.unpins;
    reclaim_dead(cache);
    for (size_t freed = 0, step = 1; freed < bytes && step && !rcache_is_inherited(cache); freed += step)
        step = reclaim_oldest(cache, SIZE_MAX);
    bool progress = cache->counters.unpins != unpins;
    cache_unlock(cache);
    return progress;
}

static size_t count_held(entry_list_t *list)
{
    size_t held = 0;
    for (size_t left = list->count; left; left--)
        held += holds_sum(list_rotate(list)) > 0;
    return held;
}

moor_status_t fail_held(size_t count)
{
    return moor_fail(MOOR_ERR_BUSY, "%zu of the pool's registrations %s still held; release %s first", count,
                     count == 1 ? "is" : "are", count == 1 ? "it" : "them");
}

moor_status_t check_idle(rcache_t *cache)
{
    size_t held = count_held(&cache->queue) + count_held(&cache->aside);
    return held ? fail_held(held) : MOOR_SUCCESS;
}

moor_status_t rcache_check_idle(rcache_t *cache)
{
    moor_status_t status = rcache_check_caller(cache);
    if (status)
        return status;
    cache_lock(cache);
    status = check_idle(cache);
    cache_unlock(cache);
    return status;
}

moor_status_t rcache_empty(rcache_t *cache)
{
    moor_status_t status = rcache_check_caller(cache);
    if (status)
        return status;
    memory_sync(MOOR_REPORT_CACHE);
    cache_lock(cache);
    while (!status && cache->in_use) { /* a hook or a last holder may still be busy with an entry */
        status = check_idle(cache);
        if (!status)
            status = reclaim_all(cache, false);
        if (!status && cache->in_use) {
            cache_unlock(cache);
            os_yield();
            cache_lock(cache);
        }
    }
    cache_unlock(cache);
    return status;
}

/* The hold is dropped under the mutex: until then it keeps the cache alive, and others from unpinning. */
moor_status_t rcache_put_last(entry_t *entry, bool retire)
{
    rcache_t *cache = entry_cache(entry);
    if (rcache_is_inherited(cache)) {
        hold_drop(entry);
        return MOOR_SUCCESS;
    }
    moor_status_t status = MOOR_SUCCESS;
    cache_lock(cache);
    retire = retire && !(entry_state(entry) & ENTRY_OWNED);
    uint64_t state = retire ? entry_change(entry, ENTRY_DEAD, ENTRY_READY) : entry_state(entry);
    hold_drop(entry);
    /* A hit that was overtaken also comes here, with an entry that may be anything by now. */
    bool is_due = (state & (ENTRY_LINKED | ENTRY_LEAVING)) == ENTRY_LINKED &&
                  (retire || (state & (ENTRY_TRANSIENT | ENTRY_DEAD)));
    if (is_due && may_call_device(cache))
        status = reclaim_if_idle(cache, entry);
    else if (is_due && holds_sum(entry) <= 0)
        invalidate_entry(entry, entry_state(entry), 0); /* for the owner thread to unpin */
    cache_unlock(cache);
    return status;
}

void rcache_disown(entry_t *entry, bool now)
{
    rcache_t *cache = entry_cache(entry);
    if (!cache_lock_again(cache))
        return;
    entry_change(entry, ENTRY_DEAD, ENTRY_OWNED | ENTRY_READY);
    if (now && may_call_device(cache))
        reclaim_if_idle(cache, entry);
    else
        invalidate_entry(entry, entry_state(entry), 0);
    cache_unlock(cache);
}
