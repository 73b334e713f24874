/* Finds libc's and the loader's code, and patches their sites: all of them, or none. */
#include "patch.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <link.h>
#include <linux/membarrier.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

typedef struct plan {
    code_t code;
    site_t sites[SITES_MAX];
    size_t count;
    uint8_t *stubs;
} plan_t;

static uintptr_t page_floor(const void *address)
{
    return (uintptr_t)address & ~((uintptr_t)getpagesize() - 1);
}

/* code->start comes in as an address inside the segment. */
static int widen_to_segment(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    code_t *code = context;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        uint8_t *start = (uint8_t *)(object->dlpi_addr + segment->p_vaddr);
        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_X) && code->start >= start &&
            code->start < start + segment->p_memsz) {
            *code = (code_t){code->name, start, start + segment->p_memsz};
            return 1;
        }
    }
    return 0;
}

/* Looks only in libc and the loader, since allocators and sanitizers export functions of the same names. */
static uint8_t *libc_function(const char *name)
{
    void *handle = dlopen(LIBC_SO, RTLD_NOLOAD | RTLD_LAZY);
    if (!handle)
        return NULL;
    uint8_t *function = dlsym(handle, name);
    dlclose(handle);
    return function;
}

static bool has_site(const plan_t *plan, long number)
{
    for (size_t i = 0; i < plan->count; i++)
        if (plan->sites[i].number == number)
            return true;
    return false;
}

/* needed is a call that the self-test can't try. */
static moor_status_t make_plan(plan_t *plan, const char *library, const char *landmark, long needed)
{
    plan->code = (code_t){library, libc_function(landmark), NULL};
    if (!plan->code.start || !dl_iterate_phdr(widen_to_segment, &plan->code))
        return moor_fail(MOOR_ERR_NOT_SUPPORTED, "can't find the code of %s", library);
    plan->count = arch_find_sites(&plan->code, plan->sites, SITES_MAX - 1);
    if (plan->count >= SITES_MAX || !has_site(plan, needed))
        return moor_fail(MOOR_ERR_NOT_SUPPORTED, "the system calls in %s have a shape that it does not know",
                         library);
    return MOOR_SUCCESS;
}

static size_t stubs_length(void)
{
    return SITES_MAX * arch_stub_size;
}

static uint8_t *map_near(const code_t *code)
{
    uintptr_t step = arch_reach / 64, start = (uintptr_t)code->start, end = (uintptr_t)code->end;
    for (uintptr_t distance = step; distance < arch_reach / 2; distance += step) {
        moor_call_t call = {SYS_mmap,
                            {(long)(page_floor(code->start) - distance), (long)stubs_length(),
                             PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0},
                            {0}};
        long result = patch_core->raw_call(&call);
        if (result < 0)
            return NULL;
        uintptr_t stubs = (uintptr_t)result;
        if (stubs + arch_reach > end && stubs + stubs_length() < start + arch_reach)
            return (uint8_t *)stubs;
        patch_call(SYS_munmap, result, (long)stubs_length(), 0);
    }
    return NULL;
}

static long protect(const code_t *code, int protection)
{
    uintptr_t start = page_floor(code->start);
    return patch_call(SYS_mprotect, (long)start, (long)((uintptr_t)code->end - start), protection);
}

/* Does all that can fail. */
static moor_status_t prepare(plan_t *plan)
{
    plan->stubs = map_near(&plan->code);
    if (!plan->stubs)
        return moor_fail(MOOR_ERR_OUT_OF_RESOURCE, "there is no free page within reach of %s",
                         plan->code.name);
    for (size_t i = 0; i < plan->count; i++)
        arch_write_stub(plan->stubs + i * arch_stub_size, &plan->sites[i]);
    long result = patch_call(SYS_mprotect, (long)plan->stubs, (long)stubs_length(), PROT_READ | PROT_EXEC);
    if (!result)
        result = protect(&plan->code, PROT_READ | PROT_WRITE | PROT_EXEC);
    if (result)
        return moor_fail(MOOR_ERR_NOT_SUPPORTED, "the host forbids changes to code (mprotect: %s)",
                         strerror((int)-result));
    return MOOR_SUCCESS;
}

static void finish(const plan_t *plan, bool go_ahead)
{
    if (!plan->stubs)
        return;
    if (go_ahead)
        arch_redirect(plan->sites, plan->count, plan->stubs);
    else
        patch_call(SYS_munmap, (long)plan->stubs, (long)stubs_length(), 0);
    protect(&plan->code, PROT_READ | PROT_EXEC);
}

void patch_sync_cores(void)
{
    patch_call(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE, 0, 0);
}

static moor_status_t make_plans(plan_t *libc, plan_t *loader)
{
    moor_status_t status = make_plan(libc, LIBC_SO, "syscall", SYS_brk);
    if (status || (status = make_plan(loader, LD_SO, "__tls_get_addr", SYS_munmap)))
        return status;
    if (!arch_find_generic_site(libc_function("syscall"), &libc->sites[libc->count++]))
        return moor_fail(MOOR_ERR_NOT_SUPPORTED, "syscall() in %s has a shape that it does not know",
                         LIBC_SO);
    long result = patch_call(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED_SYNC_CORE, 0, 0);
    if (result)
        return moor_fail(MOOR_ERR_NOT_SUPPORTED, "patching is not safe without membarrier (%s)",
                         strerror((int)-result));
    return MOOR_SUCCESS;
}

moor_status_t patch_install(void)
{
    plan_t libc = {0}, loader = {0};
    moor_status_t status = make_plans(&libc, &loader);
    if (!status)
        status = prepare(&libc);
    if (!status)
        status = prepare(&loader);

    /* A handler in this thread would spin for ever on a site that is half-way. */
    uint64_t all = UINT64_MAX, mask = 0;
    patch_core->raw_call(
        &(moor_call_t){SYS_rt_sigprocmask, {SIG_SETMASK, (long)&all, (long)&mask, sizeof all}, {0}});
    finish(&libc, !status);
    finish(&loader, !status);
    patch_core->raw_call(&(moor_call_t){SYS_rt_sigprocmask, {SIG_SETMASK, (long)&mask, 0, sizeof all}, {0}});
    return status;
}
