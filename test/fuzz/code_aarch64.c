/* aarch64 for the target in code.c. */
#include "code.h"

const size_t site_span = 4, jump_size = 4;

/* Stubs are copied from this, but never run. */
const uint64_t patch_stub[64] = {0};

/* `mov x8, #number; svc #0`. */
long plain_call_at(const uint8_t *at, const uint8_t **site)
{
    uint32_t words[2];
    memcpy(words, at, sizeof words);
    *site = at + sizeof *words;
    bool is_call = (uintptr_t)at % 4 == 0 && (words[0] & 0xffe0001f) == 0xd2800008 && words[1] == 0xd4000001;
    return is_call ? (long)(words[0] >> 5 & 0xffff) : -1;
}

uintptr_t jump_target(const uint8_t *at)
{
    uint32_t word;
    memcpy(&word, at, sizeof word);
    uintptr_t distance = (uintptr_t)(word & 0x01ffffff) - (word & 0x02000000);
    return (word & 0x7c000000) == 0x14000000 ? (uintptr_t)at + 4 * distance : 0;
}
