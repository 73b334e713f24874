/* Serves the requests that the fast path left: looks again, and makes a new entry if there is none. */
#include "base/error.h"
#include "base/value.h"
#include "framework/memory/memory.h"
#include "framework/rcache/internal.h"

/* How many held entries a miss passes before it does without the cache. The next goes on from there. */
enum {
    HELD_PATIENCE = 1024
};

static bool has_room(const rcache_t *cache, size_t length)
{
    return cache->counters.cached_count < cache->max_count &&
           length <= cache->max_bytes - cache->counters.cached_bytes;
}

/* Needs the mutex, and may drop it. */
static bool make_room(rcache_t *cache, size_t length)
{
    if (length > cache->max_bytes)
        return false;
    uint64_t deadline = 0;
    while (!rcache_is_inherited(cache) && !has_room(cache, length))
        if (!reclaim_oldest(cache, HELD_PATIENCE) && !reclaim_wait(cache, &deadline))
            return has_room(cache, length);
    return true;
}

/* Needs the mutex. The entry is held and linked before it is pinned, so that a release during the pin finds
 * it. */
static entry_t *create_entry(rcache_t *cache, holder_t *holder, const rcache_request_t *request, bool cached)
{
    if (!cache->spares && !(cache->spares = entries_take()))
        return NULL;
    entry_t *entry = entry_at(cache->spares);
    cache->spares = entry->next;
    cache->in_use++;

    /* A reader that sees a new field also sees that the last generation has ended. */
    atomic_store_explicit(&entry->base, request->pin_start, memory_order_release);
    atomic_store_explicit(&entry->length, request->pin_length, memory_order_release);
    atomic_store_explicit(&entry->cache, cache, memory_order_release);
    uint64_t state = align_down(entry_state(entry), ENTRY_GENERATION) + ENTRY_GENERATION;
    state |= request->flags | ENTRY_LINKED | (cached ? ENTRY_COUNTED : ENTRY_ASIDE);
    atomic_store_explicit(&entry->state, state, memory_order_release);
    hold_take(holder, entry);

    list_append(cached ? &cache->queue : &cache->aside, entry);
    cache->counters.cached_bytes += cached ? request->pin_length : 0;
    cache->counters.cached_count += cached;
    index_link(entry);
    return entry;
}

/* Fails unless the hooks vouch for the entry. Uncached ones are watched too, for moor_reg_is_valid(). */
static moor_status_t watch(entry_t *entry, const rcache_request_t *request)
{
    uint8_t watchers;
    moor_status_t status = memory_watch(request->start, request->length, &watchers);
    if (watchers) {
        entry_side_t *side = entry_side(entry);
        atomic_store_explicit(&side->asked_start, request->start, memory_order_relaxed);
        atomic_store_explicit(&side->asked_end, request->start + request->length, memory_order_relaxed);
        side->watchers = watchers;
        entry_change(entry, ENTRY_WATCHED, 0); /* publishes the range to hide_if_made_for() */
    }
    return status;
}

static moor_status_t fail_device_full(rcache_t *cache, size_t length)
{
    rcache_counters_t counters;
    rcache_count(cache, &counters);
    size_t limit = os_locked_memory_limit();
    return moor_fail(MOOR_ERR_OUT_OF_RESOURCE,
                     "%s; no idle pin is left to evict for these %s, with %s held in %zu pins, and the "
                     "locked-memory limit is %s (ulimit -l); release some%s",
                     moor_last_error(), size_text(length).text, size_text(counters.pinned_bytes).text,
                     (size_t)(counters.pins - counters.unpins), size_text(limit).text,
                     limit == SIZE_MAX ? "" : ", or raise the limit");
}

/* Whether anything has been unpinned since the count was taken, once unpins that are under way have ended. */
static bool others_made_room(rcache_t *cache, uint64_t *unpins)
{
    if (!cache_lock_again(cache))
        return false;
    for (uint64_t deadline = 0; cache->counters.unpins == *unpins && reclaim_wait(cache, &deadline);)
        continue;
    bool changed = cache->counters.unpins != *unpins;
    *unpins = cache->counters.unpins;
    cache_unlock(cache);
    return changed;
}

/* unpins is the cache's count from before the first try. */
static moor_status_t pin_evicting(rcache_t *cache, entry_t *entry, const rcache_request_t *request,
                                  uint64_t unpins)
{
    /* Other threads may refill the cache for ever, while this pin would never fit. */
    enum {
        TRIES = 64
    };
    size_t bytes = request->pin_length;
    for (int tries = 1;; tries++, bytes = range_end(bytes, bytes)) {
        moor_status_t status = cache->owner->pin(cache, entry, request);
        if (status != MOOR_ERR_OUT_OF_RESOURCE || rcache_is_inherited(cache))
            return status;
        bool evicted = rcache_evict(cache, bytes) || cache->owner->evict_elsewhere(cache, bytes);
        bool changed = others_made_room(cache, &unpins);
        if (rcache_is_inherited(cache))
            return status;
        if ((!evicted && !changed) || tries == TRIES)
            return fail_device_full(cache, request->pin_length);
    }
}

static bool retire_if_redundant(void *context, entry_t *old, uint64_t state)
{
    const entry_t *entry = context;
    if (old != entry && (state & (ENTRY_READY | MOOR_REG_PERSIST)) == ENTRY_READY &&
        entry_cache(old) == entry_cache(entry) &&
        flags_serve(entry_state(entry), (uint32_t)state & ENTRY_FLAGS) &&
        entry_covers(entry, entry_base(old), entry_length(old)))
        invalidate_entry(old, state, 0);
    return true;
}

/* Needs the mutex. Lets lookups find a pinned entry, unless it is uncached or was released during the pin. */
static void publish(rcache_t *cache, entry_t *entry, const rcache_request_t *request, bool cached)
{
    bool keep = cached && (request->keep_idle || (request->flags & MOOR_REG_PERSIST));
    uint64_t bits = ENTRY_PINNED | (keep ? 0 : ENTRY_TRANSIENT) |
                    (request->checked || memory_hears_late() ? ENTRY_CHECKED : 0);
    uint64_t state = entry_state(entry), visibility = cached ? ENTRY_READY : ENTRY_DEAD;
    while (!atomic_compare_exchange_weak(&entry->state, &state,
                                         state | bits | (state & ENTRY_DEAD ? 0 : visibility)))
        continue;
    cache->counters.pins++;
    cache->counters.pinned_bytes += request->pin_length;
    cache->counters.uncached += !cached;
    if (!cached || (state & ENTRY_DEAD))
        return;
    front_fit(cache);
    atomic_store_explicit(rcache_front_slot(cache, request->start), entry->id, memory_order_release);
    if (keep)
        index_walk(request->pin_start, request->pin_start + request->pin_length, retire_if_redundant, entry);
}

/* Needs the mutex, and drops it for the pin. */
static moor_status_t complete(rcache_t *cache, entry_t *entry, const rcache_request_t *request,
                              bool shareable)
{
    bool cached = entry_state(entry) & ENTRY_COUNTED;
    uint64_t unpins = cache->counters.unpins;
    moor_status_t status = MOOR_SUCCESS;
    cache_unlock(cache);
    moor_status_t refusal = request->needs_hooks ? watch(entry, request) : MOOR_SUCCESS;
    if (refusal && shareable) {
        cached = false;
        status = refusal == MOOR_ERR_BUSY ? MOOR_SUCCESS : cache->owner->unvouched(cache);
    }
    if (!status)
        status = pin_evicting(cache, entry, request, unpins);
    if (!cache_lock_again(cache))
        return rcache_fail_inherited();

    if (status) {
        hold_drop(entry);
        entry_change(entry, ENTRY_DEAD, 0);
        reclaim_if_idle(cache, entry);
        return status;
    }
    if (!cached && (entry_state(entry) & ENTRY_COUNTED)) {
        uncount(cache, entry);
        set_aside(cache, entry);
    }
    publish(cache, entry, request, cached);
    return MOOR_SUCCESS;
}

static moor_status_t miss(rcache_t *cache, holder_t *holder, const rcache_request_t *request, entry_t **found)
{
    bool shareable = !(request->flags & MOOR_REG_CACHE_BYPASS) && cache->max_count > 0;
    memory_sync(MOOR_REPORT_CACHE); /* or a release that is long past could kill the new entry */
    cache_lock(cache);
    cache->counters.misses++;
    reclaim_dead(cache);
    if (!rcache_is_inherited(cache))
        reclaim_retry_one(cache);
    bool cached = shareable && make_room(cache, request->pin_length);
    if (rcache_is_inherited(cache))
        return rcache_fail_inherited();
    entry_t *entry = create_entry(cache, holder, request, cached);
    moor_status_t status = entry ? complete(cache, entry, request, shareable) : fail_no_memory();
    cache_unlock(cache);
    if (!status)
        *found = entry;
    return status;
}

/* What a hit owes the cache: to make its entry persistent if it asked so, and to unpin the dead. */
static moor_status_t after_hit(rcache_t *cache, entry_t *entry, uint32_t flags, bool may_unpin)
{
    bool promote = flags & ~entry_state(entry) & MOOR_REG_PERSIST;
    bool dead_wait = may_unpin && atomic_load_explicit(cache->gate, memory_order_relaxed) != GATE_OPEN;
    if (promote)
        cache_lock(cache);
    else if (!dead_wait || pthread_mutex_trylock(&cache->mutex) != 0)
        return MOOR_SUCCESS;
    if (promote)
        entry_change(entry, MOOR_REG_PERSIST, entry_state(entry) & ENTRY_DEAD ? 0 : ENTRY_TRANSIENT);
    if (dead_wait)
        reclaim_dead(cache);
    cache_unlock(cache);
    return rcache_is_inherited(cache) ? rcache_fail_inherited() : MOOR_SUCCESS;
}

static moor_status_t serve(rcache_t *cache, const rcache_request_t *request, bool may_pin, entry_t **found)
{
    if (rcache_is_inherited(cache))
        return rcache_fail_inherited();
    holder_t *holder = holder_get();
    if (!holder)
        return fail_no_memory();
    entry_t *entry = request->flags & MOOR_REG_CACHE_BYPASS ? NULL : lookup(cache, holder, request);
    if (entry) {
        moor_status_t status = after_hit(cache, entry, request->flags, may_pin && may_call_device(cache));
        if (!status)
            *found = entry;
        return status;
    }
    if (may_pin) {
        moor_status_t status = rcache_check_caller(cache);
        return status ? status : miss(cache, holder, request, found);
    }
    atomic_fetch_add_explicit(&cache->find_misses, 1, memory_order_relaxed);
    return fail_literal(MOOR_ERR_NOT_FOUND, "no cached registration covers the range with these flags");
}

moor_status_t rcache_get(rcache_t *cache, const rcache_request_t *request, entry_t **entry)
{
    return serve(cache, request, true, entry);
}

moor_status_t rcache_find(rcache_t *cache, const rcache_request_t *request, entry_t **entry)
{
    return serve(cache, request, false, entry);
}
