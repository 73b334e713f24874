/*
 * Patches x86-64 code.
 *
 * A site is one whole instruction of five bytes, which a jump replaces, so no thread can be inside it. The
 * arguments are already in the kernel's registers there, and rcx and r11 are free.
 */
#include "patch.h"

#include <emmintrin.h>
#include <string.h>

enum {
    MOV_TO_EAX = 0xb8,
    JUMP = 0xe9,
    SITE_LENGTH = 5,
    CALL_LENGTH = 2
};

static const uint8_t syscall_instruction[CALL_LENGTH] = {0x0f, 0x05};

const size_t arch_reach = (size_t)1 << 31;
const size_t arch_stub_size = 32;

void patch_trampoline(void);

/* A site is `mov $number, %eax` before `syscall`. */
static bool is_site(const uint8_t *at, long *number)
{
    uint32_t value;
    memcpy(&value, at + 1, sizeof value);
    *number = value;
    return at[0] == MOV_TO_EAX && value < CALL_NUMBERS && patch_is_hooked[value];
}

/* A bit for each of these 16 addresses that starts the bytes of `syscall`. */
static unsigned calls_among(const uint8_t *at)
{
    __m128i first = _mm_cmpeq_epi8(_mm_loadu_si128((const void *)at), _mm_set1_epi8(0x0f));
    __m128i second = _mm_cmpeq_epi8(_mm_loadu_si128((const void *)(at + 1)), _mm_set1_epi8(0x05));
    return (unsigned)_mm_movemask_epi8(_mm_and_si128(first, second));
}

size_t arch_find_sites(const code_t *code, site_t *sites, size_t room)
{
    size_t count = 0;
    for (uint8_t *at = code->start + SITE_LENGTH; at + CALL_LENGTH <= code->end;) {
        bool whole_block = at + 17 <= code->end;
        unsigned calls = whole_block ? calls_among(at) : !memcmp(at, syscall_instruction, CALL_LENGTH);
        for (; calls; calls &= calls - 1) {
            site_t site = {at + __builtin_ctz(calls) - SITE_LENGTH, 0};
            if (is_site(site.address, &site.number) && count++ < room)
                sites[count - 1] = site;
        }
        at += whole_block ? 16 : 1;
    }
    return count;
}

/* Only a store within an aligned 16 bytes is sure to reach other threads' instruction fetch whole. */
static bool fits_one_store(const uint8_t *at, size_t length)
{
    return (uintptr_t)at % 16 + length <= 16;
}

/* In syscall() it is `mov 8(%rsp), %r9`. */
bool arch_find_generic_site(uint8_t *function, site_t *site)
{
    static const uint8_t shape[] = {0x4c, 0x8b, 0x4c, 0x24, 0x08, 0x0f, 0x05};
    *site = (site_t){memmem(function, 48, shape, sizeof shape), SITE_ANY_CALL};
    return site->address && fits_one_store(site->address, SITE_LENGTH);
}

static uint8_t *put(uint8_t *at, const void *bytes, size_t length)
{
    return mempcpy(at, bytes, length);
}

/* The site's instruction; `lea resume(%rip), %rcx`; and `jmp *0(%rip)`, with the trampoline's address. */
void arch_write_stub(uint8_t *stub, const site_t *site)
{
    void (*trampoline)(void) = patch_trampoline;
    uint8_t *at = put(put(stub, site->address, SITE_LENGTH), "\x48\x8d\x0d", 3);
    int32_t resume = (int32_t)(site->address + SITE_LENGTH + CALL_LENGTH - (at + sizeof resume));
    at = put(put(at, &resume, sizeof resume), "\xff\x25\0\0\0\0", 6);
    put(at, (const void *)&trampoline, sizeof trampoline);
}

/* Writes up to eight bytes that fit one store. The others in that store keep their values. */
static void store_whole(uint8_t *at, const void *bytes, size_t length)
{
    uint8_t *word = (uintptr_t)at % 16 > 8 ? at - (uintptr_t)at % 8 : at;
    uint64_t value;
    memcpy(&value, word, sizeof value);
    memcpy((uint8_t *)&value + (at - word), bytes, length);
    __asm__ volatile("movq %0, (%1)" : : "r"(value), "r"(word) : "memory");
}

/*
 * A site across a boundary takes three steps. `syscall` becomes a jump back to the site, which holds threads
 * in a harmless loop; the operand becomes the distance to the stub; and the opcode becomes a jump.
 */
static void redirect_step(const site_t *site, const uint8_t *stub, int step)
{
    uint8_t jump[SITE_LENGTH] = {JUMP};
    int32_t distance = (int32_t)(stub - (site->address + SITE_LENGTH));
    memcpy(jump + 1, &distance, sizeof distance);
    if (fits_one_store(site->address, SITE_LENGTH)) {
        if (step == 2)
            store_whole(site->address, jump, SITE_LENGTH);
    } else if (step == 0) {
        store_whole(site->address + SITE_LENGTH, "\xeb\xf9", CALL_LENGTH);
    } else if (step == 1) {
        memcpy(site->address + 1, jump + 1, sizeof distance);
    } else {
        store_whole(site->address, jump, 1);
    }
}

void arch_redirect(const site_t *sites, size_t count, const uint8_t *stubs)
{
    for (int step = 0; step < 3; step++) {
        for (size_t i = 0; i < count; i++)
            redirect_step(&sites[i], stubs + i * arch_stub_size, step);
        patch_sync_cores();
    }
}
