/* A scratch folder that stands in for HOME and for sysconfdir. */
#undef _FORTIFY_SOURCE /* it defines open() inline */
#include "site.h"

#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <sys/stat.h>
#include <sys/syscall.h>

static char site[PATH_MAX], build[PATH_MAX];

/* The library has no way to move sysconfdir, so this program replaces open() for it. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
__attribute__((visibility("default"))) int open(const char *path, int flags, ...)
{
    static const char start[] = MOOR_SYSCONFDIR "/moor-mca-";
    va_list args;
    va_start(args, flags);
    mode_t mode = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(args, mode_t) : 0;
    va_end(args);
    if (strncmp(path, start, strlen(start)) == 0)
        path = strrchr(path, '/') + 1;
    return (int)syscall(SYS_openat, AT_FDCWD, path, flags, mode);
}

const char *build_folder(void)
{
    return build;
}

static void clear_variables(void)
{
    for (size_t i = 0; environ[i];) {
        char name[256];
        snprintf(name, sizeof name, "%.*s", (int)strcspn(environ[i], "="), environ[i]);
        if (strncmp(name, "MOOR_MCA_", strlen("MOOR_MCA_")) == 0)
            unsetenv(name);
        else
            i++;
    }
}

int enter_site(void **state)
{
    alarm(300);
    const char *tmp = getenv("TMPDIR");
    snprintf(site, sizeof site, "%s/moor-site-XXXXXX", tmp ? tmp : "/tmp");
    require(getcwd(build, sizeof build) && mkdtemp(site) && chdir(site) == 0 && mkdir(".moor", 0700) == 0);
    setenv("HOME", site, 1);
    clear_variables();
    return 0;
}

static int remove_one(const char *path, const struct stat *file, int kind, struct FTW *walk)
{
    return remove(path);
}

int leave_site(void **state)
{
    moor_finalize();
    clear_variables();
    return chdir(build) || nftw(site, remove_one, 4, FTW_DEPTH | FTW_PHYS);
}

void write_bytes(const char *path, const void *bytes, size_t length)
{
    FILE *file = fopen(path, "w");
    require(file && fwrite(bytes, 1, length, file) == length && fclose(file) == 0);
}

void write_text(const char *path, const char *text)
{
    write_bytes(path, text, strlen(text));
}

moor_status_t restart(void)
{
    moor_finalize();
    return moor_init();
}

const char *warnings_of_restart(void)
{
    capture_begin();
    moor_status_t status = restart();
    const char *warnings = capture_end();
    assert_ok(status);
    return warnings;
}

static void keep(void *context, const moor_param_info_t *info)
{
    static char texts[5][PATH_MAX];
    moor_param_info_t *copy = context;
    *copy = *info;
    const char **strings[] = {&copy->name, &copy->value, &copy->source, &copy->file, &copy->synonyms};
    for (size_t i = 0; i < COUNT_OF(strings); i++) {
        snprintf(texts[i], sizeof texts[i], "%s", *strings[i]);
        *strings[i] = texts[i];
    }
}

const moor_param_info_t *param(const char *name)
{
    static moor_param_info_t info;
    assert_ok(moor_param_describe(name, keep, &info));
    return &info;
}
