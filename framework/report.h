/* What init and the report's files share. All of it needs the base lock. */
#ifndef FRAMEWORK_REPORT_H
#define FRAMEWORK_REPORT_H

#include <moor/moor.h>

/* report.c */
typedef struct report {
    void (*line)(void *context, const char *text);
    void *context;
    const char *framework; /* of the last component */
} report_t;

void report_say(const report_t *report, const char *format, ...) __attribute__((format(printf, 2, 3)));
void report_say_process(report_t *report); /* all but the title and the pools */
void report_say_pool(const report_t *report, const moor_mpool_t *pool);

/* report_final.c: the report that mca_base_report asks for. */
moor_status_t final_report_plan(void);
void final_report_write(void);
void final_report_in_child(void);

#endif
