/* Structs that start with their size, so that either side may be the newer. */
#ifndef BASE_SIZED_H
#define BASE_SIZED_H

#include <moor/core.h>

/* Copies the members that both sides know, and zeroes the rest. */
void sized_read(void *ours, size_t our_size, const void *theirs, size_t their_size);

/* Fills in as much of a caller's struct as both sides know, but for its size. */
moor_status_t sized_write(void *theirs, const void *ours, size_t our_size);

#endif
