/* The one function of the library in middle.c. */
#ifndef TEST_STRESS_MIDDLE_H
#define TEST_STRESS_MIDDLE_H

#include <stddef.h>

/* Starts Moor, has the program unmap a cached page, and finalizes. Gives 0 if the release was seen. */
__attribute__((visibility("default"))) int middle_run(int (*unmap)(void *page, size_t length));

#endif
