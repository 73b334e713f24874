/* Delivers releases. All of it is safe in hook context. */
#ifndef FRAMEWORK_MEMORY_REPORT_H
#define FRAMEWORK_MEMORY_REPORT_H

#include <moor/memory_ops.h>

#define REPORT_BEFORE (MOOR_REPORT_CACHE | MOOR_REPORT_SUBSCRIBERS)

/* how has MOOR_REPORT_ bits. */
void memory_report(uintptr_t start, size_t length, uint32_t how);

/* For a release whose place is unknown. */
void memory_report_everything(uint32_t how);

#endif
