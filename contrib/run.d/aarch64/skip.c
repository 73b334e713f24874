/*
 * Linked into each test with --wrap, this leaves out the cases that $SKIP_CASES names, with a space before
 * and after each name. To run them and excuse the failure would not do: it can end the whole program.
 */
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

__typeof__(_cmocka_run_group_tests) __real__cmocka_run_group_tests, __wrap__cmocka_run_group_tests;

int __wrap__cmocka_run_group_tests(const char *group, const struct CMUnitTest *tests, size_t count,
                                   CMFixtureFunction setup, CMFixtureFunction teardown)
{
    const char *names = getenv("SKIP_CASES");
    static struct CMUnitTest kept[256];
    if (count > sizeof kept / sizeof *kept)
        abort();
    size_t kept_count = 0;
    for (size_t i = 0; i < count; i++) {
        char word[256];
        snprintf(word, sizeof word, " %s ", tests[i].name);
        if (names && strstr(names, word))
            printf("left out %s\n", tests[i].name);
        else
            kept[kept_count++] = tests[i];
    }
    fflush(stdout);
    return __real__cmocka_run_group_tests(group, kept, kept_count, setup, teardown);
}
