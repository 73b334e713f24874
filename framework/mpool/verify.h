/* mpool_base_verify: compares an entry's page frames on each hit with those that it pinned. */
#ifndef FRAMEWORK_MPOOL_VERIFY_H
#define FRAMEWORK_MPOOL_VERIFY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Whether this process may see frame numbers. If not, it warns. */
bool verify_is_possible(void);

/* The frame of each page in the range, to be freed; NULL if they can't be read. */
uint64_t *verify_read_frames(uintptr_t start, size_t length);

/* The address of the first page that had a frame and now has another, or 0. */
uintptr_t verify_first_change(uintptr_t start, size_t length, const uint64_t *frames);

#endif
