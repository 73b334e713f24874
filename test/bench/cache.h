/* A registration cache under test, over a device that does nothing. Each has a program of its own. */
#ifndef BENCH_CACHE_H
#define BENCH_CACHE_H

#include "measure.h"

void cache_open(void);

/* Registers and releases each region in turn. */
void cache_touch(const region_t *regions, size_t count);

/* How often the device has pinned. */
unsigned long cache_pins(void);

#endif
