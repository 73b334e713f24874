/* What the framework hands to a hook component. */
#ifndef FRAMEWORK_MEMORY_SERVICES_H
#define FRAMEWORK_MEMORY_SERVICES_H

#include <moor/memory_ops.h>

extern const moor_memory_core_t memory_services;

#endif
