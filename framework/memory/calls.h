/* The table of releasing calls. All of it is safe in hook context. */
#ifndef FRAMEWORK_MEMORY_CALLS_H
#define FRAMEWORK_MEMORY_CALLS_H

#include <moor/memory_ops.h>

bool calls_releases(long number);
bool calls_before(moor_call_t *call);
void calls_after(moor_call_t *call, long result);

#endif
