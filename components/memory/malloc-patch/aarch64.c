/*
 * Patches aarch64 code. patch_cancellable_call() runs in hook context.
 *
 * The architecture lets an instruction change under another core only if both the old and the new one are
 * among a few: B, BL, NOP, SVC, BRK and ISB. So a site is the `svc` itself, or a branch, and becomes a
 * branch.
 */
#include "patch.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/syscall.h>

#define SVC 0xd4000001u
#define BRANCH 0x14000000u
#define BRANCH_LINKS 0x80000000u /* makes a B a BL */
#define BRANCH_DISTANCE 0x03ffffffu

enum {
    NO_NUMBER = -2,
    NUMBER_REGISTER = 8,
    SEVENTH_ARGUMENT = 6,
    LOOK_BACK = 64 /* instructions; posix_fallocate sets its number as many as 16 ahead */
};

typedef struct stub {
    uint32_t from_call[2], from_syscall[5], from_wrapper[7], leave, padding;
    const uint32_t *resume;
    const void *targets[3];
} stub_t;

extern const stub_t patch_stub;

const size_t arch_reach = (size_t)1 << 27;
const size_t arch_stub_size = sizeof(stub_t);

static uint32_t *instruction_at(void *address)
{
    return address;
}

/* B or BL. */
static bool is_branch(uint32_t instruction)
{
    return (instruction & ~(BRANCH_LINKS | BRANCH_DISTANCE)) == BRANCH;
}

static const uint32_t *target_of(const uint32_t *branch)
{
    return branch + ((int32_t)(*branch << 6) >> 6);
}

static uint32_t branch_between(const uint32_t *from, const uint32_t *to)
{
    return BRANCH | ((uint32_t)(((uintptr_t)to - (uintptr_t)from) / sizeof *to) & BRANCH_DISTANCE);
}

/* Those, and BR, BLR and RET with or without pointer authentication. */
static bool leaves_the_block(uint32_t instruction)
{
    return is_branch(instruction) || instruction >> 25 == 0x6b;
}

/*
 * The constant that the code ahead of an instruction last moved to a register. A later write of another kind
 * goes unnoticed, and does no harm: the number that counts is the one in the register at run time.
 */
static long number_in(unsigned reg, const uint32_t *at, const uint32_t *first)
{
    for (int i = 0; i < LOOK_BACK && at > first && !leaves_the_block(*--at); i++)
        if ((*at & 0x7fe0001f) == (0x52800000 | reg)) /* MOVZ, of either width, with no shift */
            return *at >> 5 & 0xffff;
    return NO_NUMBER;
}

/*
 * Since 2.41 all cancellable calls share one `svc`, which can't move: the handler of cancellation knows its
 * address. Their wrappers pass the number to a routine that has no symbol, but is the one that msync calls.
 */
static const uint32_t *find_cancellable_routine(const uint32_t *first, const uint32_t *end)
{
    for (const uint32_t *at = first; at < end; at++) {
        if ((*at & ~0x80000000u) != (0x52800000 | SYS_msync << 5 | SEVENTH_ARGUMENT))
            continue;
        while (at + 1 < end && !leaves_the_block(*at) && *at != SVC)
            at++;
        return is_branch(*at) ? target_of(at) : NULL;
    }
    return NULL;
}

size_t arch_find_sites(const code_t *code, site_t *sites, size_t room)
{
    uint32_t *first = instruction_at(code->start),
             *end = first + (size_t)(code->end - code->start) / sizeof *end;
    const uint32_t *cancellable = find_cancellable_routine(first, end);
    size_t count = 0;
    for (uint32_t *at = first; at < end; at++) {
        long number = NO_NUMBER;
        if (*at == SVC)
            number = number_in(NUMBER_REGISTER, at, first);
        else if (cancellable && is_branch(*at) && target_of(at) == cancellable)
            number = number_in(SEVENTH_ARGUMENT, at, first);
        if (number >= 0 && number < CALL_NUMBERS && patch_is_hooked[number] && count++ < room)
            sites[count - 1] = (site_t){(uint8_t *)at, number};
    }
    return count;
}

/* Stands in for that routine: it is a cancellation point, and sets errno. */
long patch_cancellable_call(long a, long b, long c, long d, long e, long f, long number);
long patch_cancellable_call(long a, long b, long c, long d, long e, long f, long number)
{
    pthread_testcancel();
    long result = patch_dispatch((const long[7]){number, a, b, c, d, e, f});
    if (result == -EINTR)
        pthread_testcancel();
    if (result >= 0 || result < -4095)
        return result;
    errno = (int)-result;
    return -1;
}

/* The stub takes registers that only this very code is known to leave free. */
bool arch_find_generic_site(uint8_t *function, site_t *site)
{
    static const uint32_t shape[] = {
        0x2a0003e8,                                                                         /* mov w8, w0 */
        0xaa0103e0, 0xaa0203e1, 0xaa0303e2, 0xaa0403e3, 0xaa0503e4, 0xaa0603e5, 0xaa0703e6, /* x0 to x6 */
        SVC,
    };
    uint8_t *start = memmem(function, 64, shape, sizeof shape);
    *site = (site_t){start ? start + sizeof shape - sizeof *shape : NULL, SITE_ANY_CALL};
    return start != NULL;
}

void arch_write_stub(uint8_t *stub, const site_t *site)
{
    stub_t *made = memcpy(stub, &patch_stub, sizeof *made);
    made->resume = instruction_at(site->address) + 1;
    made->leave = branch_between(&made->leave, made->resume);
    __builtin___clear_cache((char *)made, (char *)(made + 1));
}

static void redirect(const site_t *site, const stub_t *stub)
{
    uint32_t *at = instruction_at(site->address);
    uint32_t branch = is_branch(*at) ? branch_between(at, stub->from_call) | (*at & BRANCH_LINKS)
                      : site->number == SITE_ANY_CALL ? branch_between(at, stub->from_syscall)
                                                      : branch_between(at, stub->from_wrapper);
    __atomic_store_n(at, branch, __ATOMIC_RELAXED);
    __builtin___clear_cache((char *)at, (char *)(at + 1));
}

void arch_redirect(const site_t *sites, size_t count, const uint8_t *stubs)
{
    patch_sync_cores(); /* a core may see a branch at once, so it must be ready to fetch the stub */
    for (size_t i = 0; i < count; i++)
        redirect(&sites[i], (const void *)(stubs + i * arch_stub_size));
    patch_sync_cores();
}
