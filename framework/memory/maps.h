/* Reads /proc/self/maps. It is safe in hook context. */
#ifndef FRAMEWORK_MEMORY_MAPS_H
#define FRAMEWORK_MEMORY_MAPS_H

#include <moor/memory_ops.h>

typedef bool mapping_visit_fn(void *context, const moor_mapping_t *mapping);

/* Calls visit for each mapping until it gives false. Gives false itself if the file can't be read. */
bool maps_each(mapping_visit_fn *visit, void *context);

/* Reads one line, without its newline. */
bool maps_parse_line(const char *line, moor_mapping_t *mapping);

#endif
