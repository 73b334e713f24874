/* Serves the requests that the fast path left: looks again, and makes a new entry if there is none. */
#include "base/error.h"
#include "framework/memory/memory.h"
#include "framework/rcache/internal.h"

/* Needs the mutex. The entry is held and linked before its pin, so that a release meanwhile finds it. */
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
    state |= request->flags | ENTRY_LINKED | (cached ? ENTRY_COUNTED : ENTRY_ASIDE) |
             (request->trusted ? ENTRY_TRUSTED : 0);
    atomic_store_explicit(&entry->state, state, memory_order_release);
    hold_take_first(holder, entry);
    if (request->flags & MOOR_REG_GPU_MEMORY) {
        entry_side(entry)->identity = request->identity;
        cache->has_had_gpu_memory = true;
    }

    list_append(cached ? &cache->queue : &cache->aside, entry);
    cache->counters.cached_bytes += cached ? charge(cache, request->flags, request->pin_length) : 0;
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

static bool retire_if_redundant(void *context, entry_t *old, uint64_t state)
{
    const entry_t *entry = context;
    if (old != entry && (state & ENTRY_READY) && !is_kept(state) && entry_cache(old) == entry_cache(entry) &&
        flags_serve(entry_state(entry), (uint32_t)state & ENTRY_FLAGS) &&
        entry_covers(entry, entry_base(old), entry_length(old)))
        invalidate_entry(old, state, 0);
    return true;
}

/* An allocation that overlaps a new one has been freed. */
static bool kill_if_replaced(void *context, entry_t *old, uint64_t state)
{
    const entry_t *entry = context;
    if (entry_cache(old) == entry_cache(entry) && (state & MOOR_REG_GPU_MEMORY) &&
        entry_side(old)->identity != entry_side(entry)->identity)
        invalidate_entry(old, state, ENTRY_STALE);
    return true;
}

/* Needs the mutex. Lets lookups find a pinned entry, unless it is uncached or was released during the pin. */
static void publish(rcache_t *cache, entry_t *entry, const rcache_request_t *request, bool cached)
{
    bool keep = request->owned || (cached && (request->keep_idle || (request->flags & MOOR_REG_PERSIST)));
    uint64_t bits = ENTRY_PINNED | (keep ? 0 : ENTRY_TRANSIENT) | (request->owned ? ENTRY_OWNED : 0) |
                    (request->checked || (request->needs_hooks && memory_hears_late()) ? ENTRY_CHECKED : 0);
    uint64_t state = entry_state(entry), visibility = cached ? ENTRY_READY : ENTRY_DEAD;
    while (!atomic_compare_exchange_weak(&entry->state, &state,
                                         state | bits | (state & ENTRY_DEAD ? 0 : visibility)))
        continue;
    count_pin(cache, entry, true);
    cache->counters.uncached += !cached && !request->owned;
    if (request->owned)
        hold_drop(entry);
    if (!cached || (state & ENTRY_DEAD))
        return;
    front_fit(cache);
    atomic_store_explicit(rcache_front_slot(cache, request->start), entry->id, memory_order_release);
    if (keep)
        index_walk(request->pin_start, request->pin_start + request->pin_length,
                   request->flags & MOOR_REG_GPU_MEMORY ? kill_if_replaced : retire_if_redundant, entry);
}

static bool is_shareable(const rcache_t *cache, const rcache_request_t *request)
{
    return !(request->flags & MOOR_REG_CACHE_BYPASS) && (cache->max_count > 0 || request->trusted);
}

/* Needs the mutex, and drops it for the pin. */
static moor_status_t complete(rcache_t *cache, entry_t *entry, const rcache_request_t *request)
{
    bool shareable = is_shareable(cache, request);
    bool cached = request->owned ? shareable : entry_state(entry) & ENTRY_COUNTED;
    uint64_t unpins = cache->counters.unpins;
    moor_status_t status = MOOR_SUCCESS;
    cache_unlock(cache);
    moor_status_t refusal = request->needs_hooks ? watch(entry, request) : MOOR_SUCCESS;
    if (refusal && shareable && !request->trusted) {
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

/* Needs the mutex, and may drop it. Success without an entry means that the caller must look again. */
static moor_status_t make_entry(rcache_t *cache, holder_t *holder, const rcache_request_t *request,
                                entry_t **entry)
{
    reclaim_dead(cache);
    if (cache->failed.count && !rcache_is_inherited(cache))
        reclaim_failed(cache, 1);
    bool counted = is_shareable(cache, request) && !request->owned &&
                   make_room(cache, charge(cache, request->flags, request->pin_length)),
         look_again = false;
    if (rcache_is_inherited(cache))
        return rcache_fail_inherited();
    moor_status_t status = rcache_check_running(cache);
    if (status || (request->exclusive && (status = clear_overlaps(cache, request, &look_again))) ||
        look_again)
        return status;
    cache->counters.misses += !request->owned;
    *entry = create_entry(cache, holder, request, counted);
    return *entry ? complete(cache, *entry, request) : fail_no_memory();
}

static moor_status_t miss(rcache_t *cache, holder_t *holder, const rcache_request_t *request, entry_t **entry)
{
    moor_status_t status = rcache_check_caller(cache);
    if (status)
        return status;
    memory_sync(MOOR_REPORT_CACHE); /* or a release that is long past could kill the new entry */
    cache_lock(cache);
    status = make_entry(cache, holder, request, entry);
    cache_unlock(cache);
    return status;
}

/* What a hit owes the cache: to make its entry persistent if it asked so, and to unpin the dead. An entry
 * that dies first can't persist, so it is given up, and the caller must look again. */
static moor_status_t after_hit(rcache_t *cache, entry_t **hit, uint32_t flags, bool may_unpin)
{
    entry_t *entry = *hit;
    bool promote = flags & ~entry_state(entry) & MOOR_REG_PERSIST;
    bool dead_wait = may_unpin && atomic_load_explicit(cache->gate, memory_order_relaxed) != GATE_OPEN;
    if (promote)
        cache_lock(cache);
    else if (!dead_wait || pthread_mutex_trylock(&cache->mutex) != 0)
        return MOOR_SUCCESS;
    bool too_late = promote && (entry_state(entry) & ENTRY_DEAD);
    if (promote && !too_late)
        entry_change(entry, MOOR_REG_PERSIST, ENTRY_TRANSIENT);
    if (dead_wait)
        reclaim_dead(cache);
    cache_unlock(cache);
    if (too_late) {
        rcache_put(entry);
        *hit = NULL;
    }
    return rcache_is_inherited(cache) ? rcache_fail_inherited() : MOOR_SUCCESS;
}

static moor_status_t fail_not_found(rcache_t *cache)
{
    atomic_fetch_add_explicit(&cache->find_misses, 1, memory_order_relaxed);
    return fail_literal(MOOR_ERR_NOT_FOUND, "no cached registration covers the range with these flags");
}

static moor_status_t serve(rcache_t *cache, const rcache_request_t *request, bool may_pin, entry_t **found)
{
    if (rcache_is_inherited(cache))
        return rcache_fail_inherited();
    holder_t *holder = holder_get();
    if (!holder)
        return fail_no_memory();
    entry_t *entry = NULL;
    moor_status_t status = MOOR_SUCCESS;
    while (!status && !entry) {
        if (!(request->flags & MOOR_REG_CACHE_BYPASS) && !request->owned &&
            (entry = lookup(cache, holder, request)))
            status = after_hit(cache, &entry, request->flags, may_pin && may_call_device(cache));
        else
            status = may_pin ? miss(cache, holder, request, &entry) : fail_not_found(cache);
    }
    if (!status)
        *found = entry;
    return status;
}

moor_status_t rcache_get(rcache_t *cache, const rcache_request_t *request, entry_t **entry)
{
    return serve(cache, request, true, entry);
}

moor_status_t rcache_find(rcache_t *cache, const rcache_request_t *request, entry_t **entry)
{
    return serve(cache, request, false, entry);
}
