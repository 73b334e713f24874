/* Checks the entries that a flush spares, unpins them for a checkpoint, and pins them again. */
#include "base/error.h"
#include "framework/rcache/internal.h"

#include <stdlib.h>

/* Entries with a hold each, so that they stay while the mutex is dropped. */
typedef struct gathering {
    entry_t **entries;
    size_t count;
} gathering_t;

static void gather_list(entry_list_t *list, holder_t *holder, gathering_t *gathering)
{
    for (size_t left = list->count; left; left--) {
        entry_t *entry = list_rotate(list);
        hold_take(holder, entry);
        gathering->entries[gathering->count++] = entry;
    }
}

static moor_status_t gather(rcache_t *cache, gathering_t *gathering)
{
    holder_t *holder = holder_get();
    *gathering = (gathering_t){calloc(cache->queue.count + cache->aside.count + 1, sizeof(entry_t *)), 0};
    if (!holder || !gathering->entries)
        return fail_no_memory();
    gather_list(&cache->queue, holder, gathering);
    gather_list(&cache->aside, holder, gathering);
    return MOOR_SUCCESS;
}

static void scatter(gathering_t *gathering)
{
    for (size_t i = 0; i < gathering->count; i++) {
        hold_drop(gathering->entries[i]);
        rcache_wake(gathering->entries[i]);
    }
    free((void *)gathering->entries);
}

void invalidate_freed(rcache_t *cache)
{
    gathering_t gathering = {0};
    if (cache->has_had_gpu_memory && gather(cache, &gathering) == MOOR_SUCCESS) {
        cache_unlock(cache);
        for (size_t i = 0; i < gathering.count; i++) {
            entry_t *entry = gathering.entries[i];
            uint64_t state = entry_state(entry);
            if ((state & MOOR_REG_GPU_MEMORY) && is_kept(state) && !cache->owner->is_current(cache, entry))
                invalidate_entry(entry, state, ENTRY_STALE);
        }
        cache_lock_again(cache);
    }
    scatter(&gathering);
}

static void hide(entry_t *entry)
{
    if (entry_change(entry, 0, ENTRY_READY) & ENTRY_READY)
        entry_change(entry, ENTRY_HIDDEN, 0);
}

static void show(entry_t *entry)
{
    uint64_t state = entry_state(entry);
    while ((state & ENTRY_HIDDEN) &&
           !atomic_compare_exchange_weak(&entry->state, &state,
                                         (state ^ ENTRY_HIDDEN) | (state & ENTRY_DEAD ? 0 : ENTRY_READY)))
        continue;
}

static moor_status_t set_pinned(rcache_t *cache, entry_t *entry, bool pinned)
{
    uint64_t state = entry_state(entry);
    if (!(state & ENTRY_PINNED) != pinned || (pinned && (state & (ENTRY_DEAD | ENTRY_OWNED)) == ENTRY_DEAD))
        return MOOR_SUCCESS;
    cache_unlock(cache);
    moor_status_t status = pinned ? cache->owner->pin(cache, entry) : cache->owner->unpin(cache, entry);
    if (!cache_lock_again(cache))
        return rcache_fail_inherited();
    cache->counters.unpin_failures += status && !pinned;
    if (status)
        return status;
    entry_change(entry, pinned ? ENTRY_PINNED : 0, pinned ? 0 : ENTRY_PINNED);
    count_pin(cache, entry, pinned);
    return MOOR_SUCCESS;
}

static moor_status_t set_all_pinned(rcache_t *cache, const gathering_t *gathering, bool pinned)
{
    moor_status_t status = MOOR_SUCCESS;
    for (size_t i = 0; i < gathering->count && !status; i++)
        status = set_pinned(cache, gathering->entries[i], pinned);
    return status;
}

static moor_status_t resume(rcache_t *cache, const gathering_t *gathering)
{
    moor_status_t status = set_all_pinned(cache, gathering, true);
    for (size_t i = 0; i < gathering->count && !status; i++)
        show(gathering->entries[i]);
    return status;
}

/* As a reclaimer does, it hides the entries and then sums their holds. */
static moor_status_t suspend(rcache_t *cache, const gathering_t *gathering)
{
    size_t held = 0;
    for (size_t i = 0; i < gathering->count; i++) {
        hide(gathering->entries[i]);
        held += holds_sum(gathering->entries[i]) > 1;
    }
    moor_status_t status = held ? fail_held(held) : set_all_pinned(cache, gathering, false);
    if (!status && (cache->unpinning || cache->failed.count))
        return fail_literal(MOOR_ERR_BUSY, "another thread's unpin has not ended, or has failed; try again");
    return status;
}

static moor_status_t change(rcache_t *cache, bool suspending, phase_t *phase)
{
    gathering_t gathering = {0};
    moor_status_t status = suspending ? check_idle(cache) : MOOR_SUCCESS;
    if (!status && suspending)
        status = reclaim_unkept(cache);
    else if (!status)
        invalidate_freed(cache);
    if (!status)
        status = gather(cache, &gathering);
    if (!status) {
        status = (suspending ? suspend : resume)(cache, &gathering);
        bool runs = suspending ? status && *phase == PHASE_RUNNING && !rcache_is_inherited(cache) &&
                                     !resume(cache, &gathering)
                               : !status;
        *phase = runs ? PHASE_RUNNING : PHASE_SUSPENDED;
    }
    scatter(&gathering);
    return status;
}

moor_status_t rcache_set_suspended(rcache_t *cache, bool suspended)
{
    moor_status_t status = rcache_check_caller(cache);
    if (status)
        return status;
    cache_lock(cache);
    phase_t phase = cache->phase;
    if (suspended || phase == PHASE_SUSPENDED) {
        cache->phase = PHASE_CHANGING;
        status = change(cache, suspended, &phase);
        cache->phase = phase;
    }
    cache_unlock(cache);
    return status;
}
