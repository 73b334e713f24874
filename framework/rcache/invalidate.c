/* Hides the entries that a release overlaps, and queues them to be unpinned. It runs in hook context. */
#include "framework/rcache/internal.h"

/* QUEUED, which the caller has set, keeps the entry and so its cache alive until the exchange succeeds. */
static void push_dead(entry_t *entry)
{
    _Atomic uint64_t *gate = entry_cache(entry)->gate;
    uint64_t old = atomic_load(gate);
    do
        entry->next_dead = (entry_id_t)(old % GATE_OPEN);
    while (!atomic_compare_exchange_weak(gate, &old, (old & GATE_OPEN) | entry->id)); /* see doom_dead() */
}

void invalidate_entry(entry_t *entry, uint64_t state, uint64_t more)
{
    uint64_t generation = state / ENTRY_GENERATION, next;
    /* A caller that only queues a dead entry must not kill one that revive() has brought back. */
    uint64_t needed = ENTRY_LINKED | (more ? 0 : state & ENTRY_DEAD);
    do {
        if (state / ENTRY_GENERATION != generation || (state & (needed | ENTRY_LEAVING)) != needed)
            return;
        next = (state & ~(uint64_t)ENTRY_READY) | ENTRY_DEAD | ENTRY_QUEUED | more;
    } while (!atomic_compare_exchange_weak(&entry->state, &state, next));
    if (state & ENTRY_QUEUED)
        return;
    if (!(state & ENTRY_DEAD) && (more & ENTRY_STALE))
        atomic_fetch_add_explicit(&entry_cache(entry)->invalidations, 1, memory_order_relaxed);
    push_dead(entry);
}

/* The caller holds nothing, so this may be a later generation. Queueing any dead entry is harmless. */
void rcache_wake(entry_t *entry)
{
    uint64_t state = entry_state(entry);
    if (state & ENTRY_DEAD)
        invalidate_entry(entry, state, 0);
}

static bool hide(void *context, entry_t *entry, uint64_t state)
{
    if (!(state & ENTRY_STALE) && (!context || entry_cache(entry) == context))
        invalidate_entry(entry, state, ENTRY_STALE);
    return true;
}

void rcache_invalidate(const rcache_t *cache, uintptr_t start, uintptr_t end)
{
    size_t page = os_page_size();
    index_walk(align_down(start, page), align_up(end, page), hide, (void *)(uintptr_t)cache);
}

/* An entry's pages stay for as long as the block that it was made for. */
static bool hide_if_made_for(void *context, entry_t *entry, uint64_t state)
{
    const uintptr_t *block = context;
    const entry_side_t *side = entry_side(entry);
    if (!(state & ENTRY_WATCHED) ||
        (atomic_load(&side->asked_start) < block[1] && atomic_load(&side->asked_end) > block[0]))
        hide(NULL, entry, state);
    return true;
}

static bool hide_unless_trusted(void *context, entry_t *entry, uint64_t state)
{
    return (state & ENTRY_TRUSTED) || hide(context, entry, state);
}

void invalidate_released(uintptr_t start, uintptr_t end, bool block)
{
    if (block)
        index_walk(start, end, hide_if_made_for, (uintptr_t[]){start, end});
    else if (start == 0 && end > untagged(end))
        index_walk(start, end, hide_unless_trusted, NULL);
    else
        rcache_invalidate(NULL, start, end);
}
