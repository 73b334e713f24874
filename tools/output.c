/* moor_info's output for people. */
#include "output.h"

#include <stdio.h>

void print_escaped(const char *text)
{
    for (; *text; text++)
        printf((unsigned char)*text < ' ' || *text == 0x7f ? "\\x%02x" : "%c", *text);
}

static void print_line(void *context, const char *text)
{
    (void)context;
    puts(text);
}

void print_summary(void)
{
    moor_report(print_line, NULL);
}

static void print_param(void *context, const moor_param_info_t *param)
{
    (void)context;
    printf("  %s = \"", param->name);
    print_escaped(param->value);
    printf("\" (%s; %s%s%s; level %d)\n      %s\n", param->source, param->type,
           param->keywords[0] ? ": " : "", param->keywords, param->level, param->help);
}

void print_params(void)
{
    puts("Parameters:");
    moor_param_list(print_param, NULL);
}
