/* What beside.c finds in the module for another patcher. */
#ifndef TEST_MALLOC_PATCH_PEER_H
#define TEST_MALLOC_PATCH_PEER_H

#include <stdbool.h>
#include <stddef.h>

typedef void peer_hear_fn(const void *address, size_t length);

/* Installs the peer's patches, and passes on the releases that it sees. */
__attribute__((visibility("default"))) bool peer_start(peer_hear_fn *hear);

/* Shuts the peer down. Some then restore the code that they found. */
__attribute__((visibility("default"))) void peer_stop(void);

#endif
