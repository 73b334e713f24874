/* moor_info's output for scripts: one fact a line, with fields separated by colons, as ompi_info has it. */
#include "output.h"

#include <stdio.h>
#include <string.h>

/* The last field is in quotes if it has a colon. */
static void print_value(const char *value)
{
    const char *quote = strchr(value, ':') ? "\"" : "";
    fputs(quote, stdout);
    print_escaped(value);
    puts(quote);
}

static void start_component_line(const moor_component_info_t *component, const char *key)
{
    printf("mca:%s:", component->framework);
    print_escaped(component->name);
    printf(":%s:", key);
}

static void print_component(void *context, const moor_component_info_t *component)
{
    (void)context;
    if (component->version[0]) {
        start_component_line(component, "version");
        printf("\"component:%s\"\n", component->version);
        start_component_line(component, "priority");
        printf("%d\n", component->priority);
    }
    start_component_line(component, "state");
    print_value(moor_component_state_name(component->state));
    if (component->reason[0]) {
        start_component_line(component, "reason");
        print_value(component->reason);
    }
}

static void print_key(const moor_param_info_t *param, const char *key, const char *value)
{
    printf("mca:%s:%s:param:%s:%s:", param->framework, param->component, param->name, key);
    print_value(value);
}

static void print_enumerators(const moor_param_info_t *param)
{
    const char *keyword = strcmp(param->type, "bool") == 0 ? "false,true" : "";
    if (strcmp(param->type, "enum") == 0)
        keyword = param->keywords;
    for (int number = 0; *keyword; number++) {
        size_t length = strcspn(keyword, ",");
        printf("mca:%s:%s:param:%s:enumerator:value:%d:%.*s\n", param->framework, param->component,
               param->name, number, (int)length, keyword);
        keyword += length + (keyword[length] == ',');
    }
}

static void print_param(void *context, const moor_param_info_t *param)
{
    (void)context;
    char level[16];
    snprintf(level, sizeof level, "%d", param->level);
    print_key(param, "value", param->value);
    print_key(param, "source", param->source);
    print_key(param, "status", param->writable ? "writeable" : "read-only");
    print_key(param, "level", level);
    print_key(param, "help", param->help);
    print_enumerators(param);
    print_key(param, "deprecated", "no");
    print_key(param, "type", param->type);
}

void print_parsable(void)
{
    printf("moor:version:full:%s\n", moor_version());
    moor_component_list(print_component, NULL);
    moor_param_list(print_param, NULL);
}
