/*
 * Saves gcov's counts in a process that ends by _exit or exec. It is linked into every program and library.
 *
 * Each of those has a gcov of its own, which the others can't see. They meet in libc's list of exit
 * handlers, under one handle that they all know.
 */
#include <fcntl.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

void __gcov_dump(void);
void __gcov_reset(void);
int __cxa_atexit(void (*handler)(void *), void *argument, void *handle);
void __cxa_finalize(void *handle);

/* After a failed exec, or a vfork, the process goes on counting. */
static void save(void *unused)
{
    (void)unused;
    __gcov_dump();
    __gcov_reset();
}

__attribute__((constructor)) static void enrol(void)
{
    __cxa_atexit(save, NULL, (void *)&__environ);
}

/* A test that traces its child counts the child's system calls, and saving takes hundreds. */
static bool is_traced(void)
{
    char status[1024] = "";
    int fd = open("/proc/self/status", O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    bool has_tracer = read(fd, status, sizeof status - 1) > 0 && !strstr(status, "TracerPid:\t0\n");
    close(fd);
    return has_tracer;
}

_Noreturn void __real__exit(int status);
_Noreturn void __wrap__exit(int status);
_Noreturn void __wrap__exit(int status)
{
    if (!is_traced())
        __cxa_finalize((void *)&__environ);
    __real__exit(status);
}

/* gcov turns execl and execlp into these two. */
int __real_execv(const char *path, char *const arguments[]);
int __wrap_execv(const char *path, char *const arguments[]);
int __wrap_execv(const char *path, char *const arguments[])
{
    __cxa_finalize((void *)&__environ);
    return __real_execv(path, arguments);
}

int __real_execvp(const char *name, char *const arguments[]);
int __wrap_execvp(const char *name, char *const arguments[]);
int __wrap_execvp(const char *name, char *const arguments[])
{
    __cxa_finalize((void *)&__environ);
    return __real_execvp(name, arguments);
}
