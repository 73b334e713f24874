/* For LD_PRELOAD: starts the hooks in any program, and adds its name to a file once they have reported. */
#include <moor/moor.h>

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static const char *path;
static char line[64];

/* This runs in hook context, where open and write would be cancellation points. */
static void hear(void *buf, size_t length, void *cbdata, bool from_alloc)
{
    (void)buf, (void)length, (void)cbdata, (void)from_alloc;
    static atomic_flag has_heard = ATOMIC_FLAG_INIT;
    if (atomic_flag_test_and_set(&has_heard))
        return;
    long fd = syscall(SYS_openat, AT_FDCWD, path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
    syscall(SYS_write, fd, line, strlen(line));
    syscall(SYS_close, fd);
}

__attribute__((constructor)) static void start(void)
{
    path = getenv("LISTENER_FILE");
    snprintf(line, sizeof line, "%s\n", program_invocation_short_name);
    if (moor_init() || moor_memory_register_release(hear, NULL)) {
        fprintf(stderr, "listener: %s\n", moor_last_error());
        _exit(125);
    }
}
