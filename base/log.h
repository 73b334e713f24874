/* The library's only output. moor_log() writes it. */
#ifndef BASE_LOG_H
#define BASE_LOG_H

#include <moor/component.h>

/* Levels above this one are dropped; 0 drops all. */
void log_set_level(unsigned level);

#endif
