/*
 * The base lock. It guards settings, plugins, start-up and the list of pools. It is recursive, comes before
 * every other lock, and is needed by no hit, miss or hook.
 */
#ifndef BASE_LOCK_H
#define BASE_LOCK_H

#include <moor/core.h>

void base_lock(void);
void base_unlock(void);

/* Needs the lock. Between the first moor_init() and the last moor_finalize(), Moor is running. */
void base_set_running(bool running);
bool base_is_running(void);

/* Takes the lock if Moor is running, and else fails without it. */
moor_status_t base_enter(void);

#endif
