/*
 * The ranges that an madvise may still be emptying.
 *
 * Its event comes before the pages go, and names no thread, and nothing says when they have gone. A pin made
 * meanwhile would be stale, so a range stays here until every thread has been seen outside that call. There
 * are two sets, so that a stream of new calls can't keep the old ones from settling.
 */
#include "uffd.h"

static spans_t older; /* reported before the suspects were listed */
static spans_t newer;

void removals_reset(void)
{
    older.count = newer.count = 0;
}

void removals_note(change_t change)
{
    if (change.kind == CHANGE_REMOVED || change.kind == CHANGE_FORGOTTEN) {
        spans_add(&newer, change.span);
    } else if (change.kind == CHANGE_UNMAPPED) { /* a sound program unmaps only after its madvise returns */
        spans_remove(&older, change.span);
        spans_remove(&newer, change.span);
    }
}

void removals_settle(void)
{
    if (older.count && suspects_remain())
        return;
    older.count = 0;
    if (!newer.count || !suspects_list())
        return;
    if (suspects_remain())
        older = newer;
    newer.count = 0;
}

bool removals_overlap(span_t span)
{
    return spans_overlap(&older, span) || spans_overlap(&newer, span);
}

bool removals_threaten(span_t span)
{
    if (removals_overlap(span))
        removals_settle();
    return removals_overlap(span);
}
