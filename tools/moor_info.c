/* moor_info: tells which of Moor's components run on this machine, and why. */
#include "output.h"
#include "tools/paths/paths.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    EXIT_USAGE = 2
};

static const char usage[] = "Usage: moor_info [OPTION]...\n"
                            "Tells which of Moor's components run on this machine, and why.\n"
                            "\n"
                            "  -a, --all       list every parameter too\n"
                            "      --check     try each way of releasing memory; fail if caching is off\n"
                            "                  or a promised release is missed\n"
                            "      --parsable  print everything as lines of fields separated by colons\n"
                            "  -V, --version   print the version\n"
                            "  -h, --help      print this help\n";

static int finish(int status)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    perror("moor_info: can't write the output");
    return EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    static const struct option options[] = {
        {"all", no_argument, NULL, 'a'},
        {"parsable", no_argument, NULL, 'p'},
        {"parseable", no_argument, NULL, 'p'},
        {"check", no_argument, NULL, 'c'},
        {"version", no_argument, NULL, 'V'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    path_resume(NULL);
    bool all = false, check = false, parsable = false;
    for (int option; (option = getopt_long(argc, argv, "aVh", options, NULL)) != -1;) {
        switch (option) {
        case 'a':
            all = true;
            break;
        case 'c':
            check = true;
            break;
        case 'p':
            parsable = true;
            break;
        case 'V':
            printf("Moor %s\n", moor_version());
            return finish(EXIT_SUCCESS);
        case 'h':
            fputs(usage, stdout);
            return finish(EXIT_SUCCESS);
        default:
            fputs(usage, stderr);
            return EXIT_USAGE;
        }
    }
    if (optind < argc) {
        fprintf(stderr, "moor_info: unexpected argument '%s'\n%s", argv[optind], usage);
        return EXIT_USAGE;
    }
    if (moor_init() != MOOR_SUCCESS) {
        fprintf(stderr, "moor_info: %s\n", moor_last_error());
        return EXIT_FAILURE;
    }
    if (check)
        return finish(run_check(parsable) ? EXIT_SUCCESS : EXIT_FAILURE);
    moor_memory_support_level(); /* installs and tests the hooks, so that the choice shown is the real one */
    if (parsable)
        print_parsable();
    else
        print_summary();
    if (all && !parsable)
        print_params();
    moor_finalize();
    return finish(EXIT_SUCCESS);
}
