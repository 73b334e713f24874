/*
 * malloc-patch: redirects the system call instructions in libc and the loader that can release memory.
 * patch_dispatch() runs in hook context.
 */
#include "patch.h"

#include <stdatomic.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

/* Older headers lack these. */
enum {
    GET_MDWE = 66,
    MDWE_REFUSE_EXEC_GAIN = 1
};

const moor_memory_core_t *patch_core;
bool patch_is_hooked[CALL_NUMBERS];

static atomic_bool is_reporting;

long patch_dispatch(const long registers[7])
{
    moor_call_t call = {registers[0],
                        {registers[1], registers[2], registers[3], registers[4], registers[5], registers[6]},
                        {0}};
    if (!atomic_load(&is_reporting))
        return patch_core->raw_call(&call);
    patch_core->before(&call);
    long result = patch_core->raw_call(&call);
    patch_core->after(&call, result);
    return result;
}

long patch_call(long number, long a, long b, long c)
{
    return patch_core->raw_call(&(moor_call_t){number, {a, b, c}, {0}});
}

static moor_status_t query(const moor_config_t *config)
{
    (void)config;
    int policy = prctl(GET_MDWE, 0, 0, 0, 0);
    if (policy > 0 && (policy & MDWE_REFUSE_EXEC_GAIN))
        return moor_fail(MOOR_ERR_NOT_SUPPORTED, "the host forbids changes to code (PR_SET_MDWE)");
    return MOOR_SUCCESS;
}

static moor_status_t start(const moor_config_t *config, const moor_memory_core_t *core, uint32_t *support)
{
    (void)config;
    static bool is_installed;
    const char *runtime = core->foreign_runtime();
    if (runtime)
        return moor_fail(MOOR_ERR_NOT_SUPPORTED, "%s's allocator does not go through libc", runtime);
    if (!is_installed) {
        patch_core = core;
        for (long number = 0; number < CALL_NUMBERS; number++)
            patch_is_hooked[number] = core->releases(number);
        moor_status_t status = patch_install();
        if (status)
            return status;
        is_installed = true;
    }
    atomic_store(&is_reporting, true);
    *support = MOOR_MEMORY_FREE | MOOR_MEMORY_MUNMAP | MOOR_MEMORY_BEFORE | MOOR_MEMORY_MREMAP |
               MOOR_MEMORY_MADVISE | MOOR_MEMORY_MAP_FIXED | MOOR_MEMORY_SHM | MOOR_MEMORY_FILES |
               MOOR_MEMORY_SYSCALL;
    return MOOR_SUCCESS;
}

static void stop(void)
{
    atomic_store(&is_reporting, false);
}

static const moor_memory_ops_t ops = {.size = sizeof ops, .start = start, .stop = stop};

MOOR_COMPONENT(memory, malloc_patch, "malloc-patch", .version = PACKAGE_VERSION,
               .summary = "patches the releasing calls in libc and the loader", .priority = 80,
               .query = query, .ops = &ops);
