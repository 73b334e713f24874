/* The hook components that are running. */
#ifndef FRAMEWORK_MEMORY_STACK_H
#define FRAMEWORK_MEMORY_STACK_H

#include <stdint.h>

/* These need the base lock. */
uint32_t stack_support(void);
void stack_stop(void);
void stack_in_child(void);

#endif
