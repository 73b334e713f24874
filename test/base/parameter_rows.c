/* Prints each parameter as its framework, its component and a row of the manual's table. */
#include <moor/moor.h>

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static void print_escaped(const char *text)
{
    for (; *text; text++)
        printf("%s%c", strchr("|<*", *text) ? "\\" : "", *text);
}

static void print_words(const char *before, const char *words)
{
    if (!words[0])
        return;
    printf("%s`", before);
    for (; *words; words++)
        if (*words == ',')
            fputs("`, `", stdout);
        else
            putchar(*words);
    putchar('`');
}

static void print_default(const char *value)
{
    const char *folder = strstr(value, "," MOOR_SYSCONFDIR "/");
    if (folder)
        printf("`%.*s,SYSCONFDIR%s`", (int)(folder - value), value, folder + strlen("," MOOR_SYSCONFDIR));
    else if (value[0])
        printf("`%s`", value);
}

static void print_row(void *context, const moor_param_info_t *param)
{
    (void)context;
    if (param->internal)
        return;
    printf("%s %s | `%s`", param->framework, param->component, param->name);
    print_words(param->synonyms_deprecated ? ", formerly " : ", or ", param->synonyms);
    printf(" | %s", param->type);
    if (param->min || param->max)
        printf(" from %" PRIu64, param->min);
    if (param->max)
        printf(" to %" PRIu64, param->max);
    print_words(strcmp(param->type, "enum") == 0 || strcmp(param->type, "list") == 0 ? ": " : ", or ",
                param->keywords);
    printf(" | ");
    print_default(param->default_value);
    printf(" | %d | %s", param->level, param->deprecated ? "Deprecated. " : "");
    print_escaped(param->help);
    printf(" |\n");
}

int main(void)
{
    if (moor_init() || moor_param_list(print_row, NULL) || moor_finalize()) {
        fprintf(stderr, "%s\n", moor_last_error());
        return 1;
    }
    return 0;
}
