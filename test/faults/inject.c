/* Stands in for malloc and its kin, mmap, and the devices' ways to pin, and fails them on demand. */
#include "inject.h"

#include <dlfcn.h>
#include <malloc.h>
#include <sys/syscall.h>
#include <unwind.h>

#define EXPORTED __attribute__((visibility("default")))

faults_t faults;
static _Thread_local bool is_armed, has_failed;
static atomic_long blocks;

void inject_begin(void)
{
    has_failed = false;
    is_armed = true;
}

bool inject_end(void)
{
    is_armed = false;
    return has_failed;
}

long live_blocks(void)
{
    return blocks;
}

static bool fails(const char *kind)
{
    if (!is_armed)
        return false;
    if (++faults.points == faults.first)
        faults.kind = kind;
    else if (!(has_failed && faults.lasts))
        return false;
    errno = ENOMEM;
    return has_failed = true;
}

static moor_status_t faulty_pin(void *context, void *base, size_t length, uint32_t flags, void **handle)
{
    if (fails("pin"))
        return moor_fail(faults.lasts ? MOOR_ERR_OUT_OF_RESOURCE : MOOR_ERR_DEVICE, "the pin was refused");
    bool was_armed = is_armed;
    is_armed = false; /* the fake needs its own memory */
    moor_status_t status = fake_ops.pin(context, base, length, flags, handle);
    is_armed = was_armed;
    return status;
}

static moor_status_t faulty_unpin(void *context, void *base, size_t length, void *handle)
{
    if (fails("unpin"))
        return moor_fail(MOOR_ERR_DEVICE, "the unpin was refused");
    return fake_ops.unpin(context, base, length, handle);
}

const moor_mpool_ops_t faulty_ops = {.size = sizeof faulty_ops, .pin = faulty_pin, .unpin = faulty_unpin};

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's and libc's names
long __real_os_syscall(long number, const long args[6]), __wrap_os_syscall(long number, const long args[6]);
void *__libc_malloc(size_t size), *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size), *__libc_memalign(size_t align, size_t size);
void __libc_free(void *block);
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

/* malloc-patch sends the loader's calls this way too, and that leaks a library if a MAP_FIXED in it fails. */
long __wrap_os_syscall(long number, const long args[6])
{
    return number == SYS_mmap && !(args[3] & MAP_FIXED) && fails("a raw mmap")
               ? -ENOMEM
               : __real_os_syscall(number, args);
}

/* The uring pool's pin and unpin. Its plugin finds this before liburing's. */
EXPORTED int io_uring_register(unsigned fd, unsigned opcode, const void *argument, unsigned count);
int io_uring_register(unsigned fd, unsigned opcode, const void *argument, unsigned count)
{
    if (fails("io_uring_register"))
        return -ENOMEM;
    long result = syscall(SYS_io_uring_register, fd, opcode, argument, count);
    return result < 0 ? -errno : (int)result;
}

/* A sanitizer needs these names for itself, so under one only the points above are left. */
#if !defined __SANITIZE_ADDRESS__ && !defined __SANITIZE_THREAD__

typedef struct walk {
    int depth;
    bool is_moors;
} walk_t;

static _Unwind_Reason_Code judge_frame(struct _Unwind_Context *frame, void *context)
{
    walk_t *walk = context;
    Dl_info own, object;
    if (!dladdr(&faults, &own) || !dladdr((void *)_Unwind_GetIP(frame), &object))
        return _URC_END_OF_STACK;
    bool is_own = object.dli_fbase == own.dli_fbase;
    if (walk->depth++ < 2 || strstr(object.dli_fname, "/libc.so"))
        return _URC_NO_REASON;
    walk->is_moors = is_own || strstr(object.dli_fname, "/mca_");
    return _URC_END_OF_STACK;
}

/*
 * As fails(), for a request that Moor makes itself or through libc: hwloc and libltdl do not survive theirs.
 * The first two frames are this function's and its caller's.
 */
__attribute__((noinline)) static bool fails_for_moor(const char *kind)
{
    if (!is_armed)
        return false;
    walk_t walk = {0};
    is_armed = false;
    _Unwind_Backtrace(judge_frame, &walk);
    is_armed = true;
    return walk.is_moors && fails(kind);
}

static void *counted(void *block)
{
    blocks += block != NULL;
    return block;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
EXPORTED void *malloc(size_t size)
{
    return fails_for_moor("malloc") ? NULL : counted(__libc_malloc(size));
}

EXPORTED void *calloc(size_t count, size_t size)
{
    return fails_for_moor("calloc") ? NULL : counted(__libc_calloc(count, size));
}

EXPORTED void *aligned_alloc(size_t align, size_t size)
{
    return fails_for_moor("aligned_alloc") ? NULL : counted(__libc_memalign(align, size));
}

EXPORTED int posix_memalign(void **block, size_t align, size_t size)
{
    *block = fails_for_moor("posix_memalign") ? NULL : counted(__libc_memalign(align, size));
    return *block ? 0 : ENOMEM;
}

EXPORTED void *realloc(void *block, size_t size)
{
    if (size && fails_for_moor("realloc"))
        return NULL;
    blocks -= block != NULL;
    return counted(__libc_realloc(block, size));
}

/* It spoils the block, so that a later use shows. */
EXPORTED void free(void *block)
{
    if (!block)
        return;
    blocks--;
    memset(block, 0xdb, malloc_usable_size(block));
    __libc_free(block);
}

/* mmap64 is libc's other name for it, so hooks hear what they would have. */
EXPORTED void *mmap(void *addr, size_t length, int protection, int flags, int fd, off_t offset)
{
    return fails_for_moor("mmap") ? MAP_FAILED : mmap64(addr, length, protection, flags, fd, offset);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

#endif
