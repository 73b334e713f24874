/* What the target for libc's code must know of an architecture, apart from malloc-patch's own account. */
#ifndef TEST_FUZZ_CODE_H
#define TEST_FUZZ_CODE_H

#include "components/memory/malloc-patch/survey.h"
#include "fuzz.h"

/* The most bytes that patching a site may change, and the size of the jump that it leaves. */
extern const size_t site_span, jump_size;

/* If the plainest form of a system call starts here, gives its number and its site; else -1. */
long plain_call_at(const uint8_t *at, const uint8_t **site);

/* Where the jump or call at this address leads; 0 if there is none. */
uintptr_t jump_target(const uint8_t *at);

#endif
