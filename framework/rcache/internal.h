/* What the cache's files share. */
#ifndef FRAMEWORK_RCACHE_INTERNAL_H
#define FRAMEWORK_RCACHE_INTERNAL_H

#include "framework/rcache/rcache.h"

static inline void cache_lock(rcache_t *cache)
{
    pthread_mutex_lock(&cache->mutex);
}

/* After a fork inside pin or unpin, the child comes back to where the mutex was held, but without it. */
static inline void cache_unlock(rcache_t *cache)
{
    if (!rcache_is_inherited(cache))
        pthread_mutex_unlock(&cache->mutex);
}

/* For after a call of the device. It gives false in a child, which must then leave the cache alone. */
static inline bool cache_lock_again(rcache_t *cache)
{
    return !rcache_is_inherited(cache) && pthread_mutex_lock(&cache->mutex) == 0;
}

static inline bool may_call_device(const rcache_t *cache)
{
    return !cache->has_owner_thread || pthread_equal(cache->owner_thread, pthread_self());
}

/* Whether eviction and flush pass an entry over. */
static inline bool is_kept(uint64_t state)
{
    return (state & ENTRY_OWNED) || ((state & MOOR_REG_PERSIST) && !(state & ENTRY_DEAD));
}

/* Needs the mutex. */
static inline void count_pin(rcache_t *cache, const entry_t *entry, bool pinned)
{
    cache->counters.pinned_bytes += pinned ? entry_length(entry) : -entry_length(entry);
    ++*(pinned ? &cache->counters.pins : &cache->counters.unpins);
}

/* What an entry with these flags counts against max_bytes. */
static inline size_t charge(const rcache_t *cache, uint64_t flags, size_t length)
{
    return cache->limits_host_bytes_only && (flags & MOOR_REG_GPU_MEMORY) ? 0 : length;
}

/* suspend.c. It needs the mutex, and may drop it. Kills the kept entries whose GPU memory has been freed. */
void invalidate_freed(rcache_t *cache);

/* room.c; the first two need the mutex, and may drop it. */
bool make_room(rcache_t *cache, size_t length);

/* Takes one step towards freeing an exclusive request's range. Until it is free, the caller looks again. */
moor_status_t clear_overlaps(rcache_t *cache, const rcache_request_t *request, bool *look_again);

/* unpins is the cache's count from before the first try. */
moor_status_t pin_evicting(rcache_t *cache, entry_t *entry, const rcache_request_t *request, uint64_t unpins);

/* list.c; each needs the mutex. */
void list_append(entry_list_t *list, entry_t *entry);
void list_remove(entry_list_t *list, entry_t *entry);
entry_t *list_rotate(entry_list_t *list); /* moves the first entry to the end, and gives it */

/* front.c; the first needs the mutex. */
bool front_fit(rcache_t *cache);
void front_unmap(rcache_t *cache);

/* lookup.c */
entry_t *lookup(rcache_t *cache, holder_t *holder, const rcache_request_t *request);

/* invalidate.c; safe in hook context. */
void invalidate_released(uintptr_t start, uintptr_t end, bool block);

/* Makes an entry dead, with more bits set, and queues it; unless its generation differs from state's. */
void invalidate_entry(entry_t *entry, uint64_t state, uint64_t more);

/* reclaim.c; each needs the mutex, and may drop it to unpin. Afterwards, ask rcache_is_inherited(). */
void set_aside(rcache_t *cache, entry_t *entry);
void uncount(rcache_t *cache, entry_t *entry);
moor_status_t reclaim_if_idle(rcache_t *cache, entry_t *entry);
void reclaim_dead(rcache_t *cache);
moor_status_t reclaim_failed(rcache_t *cache, size_t most);
moor_status_t reclaim_unkept(rcache_t *cache);
moor_status_t check_idle(rcache_t *cache);
moor_status_t fail_held(size_t count);

/* Evicts one idle entry, passing at most patience held ones. Gives its length, or 0. */
size_t reclaim_oldest(rcache_t *cache, size_t patience);

/* Gives other threads a moment to finish unpinning; false if none is, or the deadline has passed. */
bool reclaim_wait(rcache_t *cache, uint64_t *deadline);

#endif
