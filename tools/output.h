/* moor_info's formats. */
#ifndef TOOLS_OUTPUT_H
#define TOOLS_OUTPUT_H

#include <moor/moor.h>

/* For people: what runs here and why, and every parameter. */
void print_summary(void);
void print_params(void);

/* For scripts: all of that, in the lines of ompi_info --parsable. */
void print_parsable(void);

/* Tries each way of releasing memory. Tells whether caching is on and every promise was kept. */
bool run_check(bool parsable);

/* Prints text with each control character as \xNN, so that it stays on its line. */
void print_escaped(const char *text);

#endif
