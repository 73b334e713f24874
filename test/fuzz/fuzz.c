/* Hands a fuzz target its input as text or as a file, and reports what is not true. */
#include "fuzz.h"

#include <sys/mman.h>
#include <unistd.h>

void fuzz_fail(const char *file, int line, const char *condition)
{
    fprintf(stderr, "%s:%d: not true: %s (last error: %s)\n", file, line, condition, moor_last_error());
    abort();
}

char *fuzz_text(const uint8_t *data, size_t size)
{
    char *text = strndup(size ? (const char *)data : "", size);
    require(text);
    return text;
}

int fuzz_file(const void *data, size_t size)
{
    static int fd = -1;
    if (fd < 0)
        fd = memfd_create("fuzz", MFD_CLOEXEC);
    require(ftruncate(fd, (off_t)size) == 0 && pwrite(fd, data, size, 0) == (ssize_t)size);
    require(lseek(fd, 0, SEEK_SET) == 0);
    return fd;
}

bool is_explained(moor_status_t status)
{
    if (!status)
        return true;
    bool has_words = *moor_last_error();
    moor_fail(status, "%s", "");
    return has_words;
}
