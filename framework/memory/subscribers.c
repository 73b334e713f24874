/* The callbacks that hear of releases. All but subscribers_add() runs in hook context. */
#include "framework/memory/subscribers.h"

#include "base/error.h"
#include "base/os.h"
#include "framework/memory/memory.h"

#include <errno.h>
#include <stdatomic.h>

enum {
    SUBSCRIBER_BITS = 13,
    SUBSCRIBERS_MAX = 1 << SUBSCRIBER_BITS,
    VISITS_MAX = 4096
};

/* A callback that releases memory each time it runs would otherwise never end. */
enum {
    NESTING_MAX = 8
};

/* A slot's state counts up through these, so that each subscription has a number of its own. */
enum {
    SLOT_FREE,
    SLOT_ACTIVE,
    SLOT_LEAVING,
    SLOT_PHASES
};

typedef struct subscriber {
    atomic_ulong state;
    _Atomic(moor_release_fn *) fn;
    _Atomic(void *) cbdata;
    atomic_uint hears;
} subscriber_t;

static subscriber_t subscribers[SUBSCRIBERS_MAX];
static atomic_size_t slots_used;

/*
 * Each running callback has a cell here that names its thread and its slot. Both are written in one step, so
 * that a signal handler finds its own thread's visits described truly.
 */
static _Atomic uint64_t visits[VISITS_MAX];
static _Thread_local unsigned nesting;

static uint64_t this_thread(void)
{
    return (uintptr_t)&nesting >> 2;
}

static _Atomic uint64_t *begin_visit(size_t slot)
{
    uint64_t visit = this_thread() << SUBSCRIBER_BITS | slot;
    for (uint64_t at = this_thread() * UINT64_C(0x9e3779b97f4a7c15) >> 32;; at++) {
        uint64_t empty = 0;
        if (atomic_compare_exchange_strong(&visits[at % VISITS_MAX], &empty, visit))
            return &visits[at % VISITS_MAX];
    }
}

static void call_slot(size_t slot, void *buf, size_t length, uint32_t how, bool from_alloc)
{
    subscriber_t *subscriber = &subscribers[slot];
    unsigned long state = atomic_load(&subscriber->state);
    if (state % SLOT_PHASES != SLOT_ACTIVE || !(atomic_load(&subscriber->hears) & how))
        return;
    moor_release_fn *fn = atomic_load(&subscriber->fn);
    void *cbdata = atomic_load(&subscriber->cbdata);

    /* We write the visit and then read the state; subscribers_remove() does the reverse. One sees the other.
     */
    _Atomic uint64_t *visit = begin_visit(slot);
    if (atomic_load(&subscriber->state) == state)
        fn(buf, length, cbdata, from_alloc);
    atomic_store_explicit(visit, 0, memory_order_release); /* pairs with the wait in subscribers_remove() */
}

void subscribers_call(void *buf, size_t length, uint32_t how, bool from_alloc)
{
    size_t used = atomic_load(&slots_used);
    if (!used || nesting == NESTING_MAX)
        return;
    int saved_errno = errno;
    nesting++;
    for (size_t slot = 0; slot < used; slot++)
        call_slot(slot, buf, length, how, from_alloc);
    nesting--;
    errno = saved_errno;
}

/* Gives the slot of an active pair and its state, or SUBSCRIBERS_MAX. */
static size_t find(moor_release_fn *fn, const void *cbdata, unsigned long *state)
{
    for (size_t slot = 0; slot < atomic_load(&slots_used); slot++) {
        *state = atomic_load(&subscribers[slot].state);
        if (*state % SLOT_PHASES == SLOT_ACTIVE && atomic_load(&subscribers[slot].fn) == fn &&
            atomic_load(&subscribers[slot].cbdata) == cbdata)
            return slot;
    }
    return SUBSCRIBERS_MAX;
}

moor_status_t subscribers_add(moor_release_fn *fn, void *cbdata, uint32_t hears)
{
    unsigned long state;
    if (find(fn, cbdata, &state) != SUBSCRIBERS_MAX)
        return fail_literal(MOOR_ERR_EXISTS, "this callback is already subscribed with this cbdata");
    size_t slot = 0;
    while (atomic_load(&subscribers[slot].state) % SLOT_PHASES != SLOT_FREE)
        if (++slot == SUBSCRIBERS_MAX)
            return moor_fail(MOOR_ERR_OUT_OF_RESOURCE, "there are already %d subscribers", SUBSCRIBERS_MAX);
    atomic_store(&subscribers[slot].fn, fn);
    atomic_store(&subscribers[slot].cbdata, cbdata);
    atomic_store(&subscribers[slot].hears, hears);
    atomic_fetch_add(&subscribers[slot].state, 1); /* publishes the three to call_slot() and find() */
    if (slot == atomic_load(&slots_used))
        atomic_store(&slots_used, slot + 1);
    return MOOR_SUCCESS;
}

static bool is_others_visit(uint64_t visit)
{
    return visit && visit >> SUBSCRIBER_BITS != this_thread();
}

moor_status_t subscribers_remove(moor_release_fn *fn, void *cbdata)
{
    unsigned long state;
    size_t slot = find(fn, cbdata, &state);
    if (slot == SUBSCRIBERS_MAX ||
        !atomic_compare_exchange_strong(&subscribers[slot].state, &state, state + 1))
        return fail_literal(MOOR_ERR_NOT_FOUND, "this callback is not subscribed with this cbdata");
    for (size_t at = 0; at < VISITS_MAX; at++)
        for (uint64_t visit;
             visit = atomic_load(&visits[at]), is_others_visit(visit) && visit % SUBSCRIBERS_MAX == slot;)
            os_yield();
    atomic_store(&subscribers[slot].state, state + 2);
    return MOOR_SUCCESS;
}

size_t memory_subscriber_count(void)
{
    size_t count = 0;
    for (size_t slot = 0; slot < atomic_load(&slots_used); slot++)
        count += atomic_load(&subscribers[slot].state) % SLOT_PHASES == SLOT_ACTIVE &&
                 atomic_load(&subscribers[slot].hears) == MOOR_REPORT_SUBSCRIBERS;
    return count;
}

void subscribers_in_child(void)
{
    for (size_t at = 0; atomic_load(&slots_used) && at < VISITS_MAX; at++)
        if (is_others_visit(atomic_load(&visits[at])))
            atomic_store(&visits[at], 0);
}
