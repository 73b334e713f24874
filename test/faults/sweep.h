/* Runs a story of calls once for each point in it, with that point failing. */
#ifndef TEST_FAULTS_SWEEP_H
#define TEST_FAULTS_SWEEP_H

#include "inject.h"

/*
 * Each run is a new process, in which the story must start and finalize Moor. It may leave no more blocks,
 * mapped bytes or descriptors behind than a run without a fault does, and nothing locked or pinned.
 */
void sweep(void (*story)(void));

/* The call succeeds; or it meets the fault, says why it failed, and succeeds when it is made again. */
#define STEP(call)         \
    do                     \
        step_begin(#call); \
    while (step_needs_repeat(call))

/* For a call that has its effect even if it fails, or has no status. */
#define STEP_ONCE(call) (step_begin(#call), (void)step_needs_repeat(call))
#define STEP_VOID(call) STEP_ONCE(((call), MOOR_SUCCESS))

void step_begin(const char *call);
bool step_needs_repeat(moor_status_t status);

#endif
