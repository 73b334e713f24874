/* Under valgrind no hook runs, so this is preloaded, and reports the tests' releases for memory=external. */
#include <moor/memory.h>

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#pragma weak moor_memory_release_hook /* valgrind's launcher has no Moor */

static void report(void *addr, size_t length)
{
    if (moor_memory_release_hook)
        moor_memory_release_hook(addr, length, true);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
int munmap(void *addr, size_t length)
{
    report(addr, length);
    return (int)syscall(SYS_munmap, addr, length);
}

int madvise(void *addr, size_t length, int advice)
{
    int result = (int)syscall(SYS_madvise, addr, length, advice);
    if (advice == MADV_DONTNEED || advice == MADV_FREE || advice == MADV_REMOVE)
        report(addr, length);
    return result;
}

void *mmap(void *addr, size_t length, int protection, int flags, int fd, off_t offset)
{
    void *result = (void *)syscall(SYS_mmap, addr, length, protection, flags, fd, offset);
    if (flags & MAP_FIXED)
        report(addr, length);
    return result;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
