/*
 * The range allocator. Free blocks lie in bins by length, with a bitmap over the bins, so that finding one
 * that fits takes constant time. A block is split to size, and merged with its free neighbours when it comes
 * back. Of two that merge the lower survives, so a region's first block is always the same.
 */
#include "base/range.h"

#include <stdlib.h>

enum {
    BINS_PER_ROW = 1 << RANGE_BIN_BITS,
    FIRST_TABLE_BITS = 8,
    BATCH = 128,
    OWN_BIN_PATIENCE = 4
};

/* Up to this, and a unit per block, waits unmerged while the top is cut. Merging sooner empties lists. */
#define QUICK_ALLOWANCE (UINT64_C(256) << 10)

bool range_init(range_t *range, size_t unit)
{
    *range = (range_t){.unit_bits = (unsigned)__builtin_ctzl(unit), .table_bits = FIRST_TABLE_BITS};
    range->table = calloc((size_t)1 << FIRST_TABLE_BITS, sizeof *range->table);
    return range->table != NULL;
}

void range_destroy(range_t *range)
{
    while (range->batches) {
        range_block_t *batch = range->batches;
        range->batches = batch->listed;
        free(batch);
    }
    free((void *)range->table);
}

static void retire(range_t *range, range_block_t *block)
{
    block->listed = range->spares;
    range->spares = block;
}

/* Nothing splits more than twice, so no later step can fail. A batch's first block links the batches. */
static bool have_two_spares(range_t *range)
{
    if (range->spares && range->spares->listed)
        return true;
    range_block_t *batch = aligned_alloc(sizeof *batch, BATCH * sizeof *batch);
    if (!batch)
        return false;
    batch->listed = range->batches;
    range->batches = batch;
    for (size_t i = BATCH - 1; i > 0; i--)
        retire(range, &batch[i]);
    return true;
}

static range_block_t *take_spare(range_t *range)
{
    range_block_t *block = range->spares;
    range->spares = block->listed;
    return block;
}

static void chain(range_t *range, range_block_t *block)
{
    range_block_t **head = range_chain(range, block->start);
    block->chained = *head;
    *head = block;
}

/* Without memory the chains only get longer. */
static void grow_table(range_t *range)
{
    size_t slots = (size_t)1 << range->table_bits;
    range_block_t **old = range->table, **table = calloc(2 * slots, sizeof *table);
    if (!table)
        return;
    range->table = table;
    range->table_bits++;
    for (size_t i = 0; i < slots; i++) {
        for (range_block_t *block = old[i], *next; block; block = next) {
            next = block->chained;
            chain(range, block);
        }
    }
    free((void *)old);
}

static void table_add(range_t *range, range_block_t *block)
{
    if (++range->tabled >> (range->table_bits - 1))
        grow_table(range);
    chain(range, block);
}

static void table_remove(range_t *range, const range_block_t *block)
{
    range_block_t **link = range_chain(range, block->start);
    while (*link != block)
        link = &(*link)->chained;
    *link = block->chained;
    range->tabled--;
}

static size_t bin_of(const range_t *range, uint64_t length)
{
    uint64_t units = length >> range->unit_bits;
    if (units < BINS_PER_ROW)
        return units;
    unsigned dropped = (unsigned)(63 - __builtin_clzl(units)) - RANGE_BIN_BITS;
    return dropped * BINS_PER_ROW + (units >> dropped);
}

/* The first bin from this one on that has a block, or SIZE_MAX. */
static size_t next_bin(const range_t *range, size_t bin)
{
    size_t row = bin / BINS_PER_ROW;
    unsigned in_row = row < RANGE_BIN_ROWS ? (unsigned)range->bins_in_use[row] >> bin % BINS_PER_ROW : 0;
    if (in_row)
        return bin + (size_t)__builtin_ctz(in_row);
    uint64_t rows = range->rows_in_use >> (row + 1);
    if (!rows)
        return SIZE_MAX;
    row += 1 + (size_t)__builtin_ctzl(rows);
    return row * BINS_PER_ROW + (size_t)__builtin_ctz(range->bins_in_use[row]);
}

static void shelve(range_t *range, range_block_t *block)
{
    block->state = BLOCK_FREE;
    if (!block->above && block->region == range->newest_region) {
        range->top = block;
        return;
    }
    size_t bin = bin_of(range, block->length);
    block->chained = NULL;
    block->listed = range->bins[bin];
    if (block->listed)
        block->listed->chained = block;
    range->bins[bin] = block;
    range->bins_in_use[bin / BINS_PER_ROW] |= (uint16_t)(1u << bin % BINS_PER_ROW);
    range->rows_in_use |= UINT64_C(1) << bin / BINS_PER_ROW;
}

static void unshelve(range_t *range, range_block_t *block)
{
    if (block == range->top) {
        range->top = NULL;
        return;
    }
    size_t bin = bin_of(range, block->length);
    *(block->chained ? &block->chained->listed : &range->bins[bin]) = block->listed;
    if (block->listed)
        block->listed->chained = block->chained;
    if (!range->bins[bin] &&
        !(range->bins_in_use[bin / BINS_PER_ROW] &= (uint16_t) ~(1u << bin % BINS_PER_ROW)))
        range->rows_in_use &= ~(UINT64_C(1) << bin / BINS_PER_ROW);
}

/* Cuts a block after length, and gives the upper part, which is in no list. */
static range_block_t *split(range_t *range, range_block_t *block, uint64_t length)
{
    range_block_t *upper = take_spare(range);
    *upper = (range_block_t){.start = block->start + length,
                             .length = block->length - length,
                             .below = block,
                             .above = block->above,
                             .region = block->region};
    if (upper->above)
        upper->above->below = upper;
    block->above = upper;
    block->length = length;
    return upper;
}

static void absorb_above(range_t *range, range_block_t *block)
{
    range_block_t *upper = block->above;
    block->length += upper->length;
    block->above = upper->above;
    if (block->above)
        block->above->below = block;
    retire(range, upper);
}

static bool is_free(const range_block_t *block)
{
    return block && block->state == BLOCK_FREE;
}

static void merge_and_shelve(range_t *range, range_block_t *block)
{
    if (is_free(block->above)) {
        unshelve(range, block->above);
        absorb_above(range, block);
    }
    if (is_free(block->below)) {
        block = block->below;
        unshelve(range, block);
        absorb_above(range, block);
    }
    shelve(range, block);
}

void range_free_slowly(range_t *range, range_block_t *block)
{
    table_remove(range, block);
    merge_and_shelve(range, block);
}

/* Merges the blocks on the quick lists, and tells whether there were any. */
static bool consolidate(range_t *range)
{
    bool any = range->quick_length > 0;
    for (size_t units = 1; range->quick_length; units++) {
        for (range_block_t *block; (block = range->quick[units]);) {
            range->quick_length -= block->length;
            range->quick[units] = block->listed;
            range_free_slowly(range, block);
        }
    }
    return any;
}

range_block_t *range_add_region(range_t *range, uint64_t start, uint64_t length, void *region)
{
    if (!have_two_spares(range))
        return NULL;
    range_block_t *old_top = range->top, *block = take_spare(range);
    *block = (range_block_t){.start = start, .length = length, .region = region};
    range->newest_region = region;
    if (old_top)
        shelve(range, old_top);
    shelve(range, block);
    return block;
}

void range_close(range_t *range, range_block_t *block)
{
    if (block->state == BLOCK_FREE)
        unshelve(range, block);
    else
        table_remove(range, block);
    block->state = BLOCK_CLOSED;
}

void range_close_region(range_t *range, range_block_t *first)
{
    consolidate(range);
    for (range_block_t *block = first; block; block = block->above)
        if (is_free(block))
            range_close(range, block);
}

void range_remove_region(range_t *range, range_block_t *first)
{
    range_close_region(range, first);
    if (first->region == range->newest_region)
        range->newest_region = NULL;
    for (range_block_t *block = first; block; block = block->above)
        retire(range, block);
}

static bool fits(const range_block_t *block, uint64_t length, uint64_t align)
{
    uint64_t gap = -block->start & (align - 1);
    return block->length >= gap && block->length - gap >= length;
}

static range_block_t *search_bin(const range_t *range, size_t bin, uint64_t length, uint64_t align,
                                 size_t patience)
{
    for (range_block_t *block = range->bins[bin]; block && patience; block = block->listed, patience--)
        if (fits(block, length, align))
            return block;
    return NULL;
}

/* Some blocks in the request's own bin may fit; all do above the bin of its length plus the worst gap. */
static range_block_t *search_quickly(const range_t *range, uint64_t length, uint64_t align)
{
    range_block_t *block = search_bin(range, bin_of(range, length), length, align, OWN_BIN_PATIENCE);
    size_t bin = block
                     ? SIZE_MAX
                     : next_bin(range, bin_of(range, length + align - ((uint64_t)1 << range->unit_bits)) + 1);
    return bin == SIZE_MAX ? block : range->bins[bin];
}

static range_block_t *search(range_t *range, uint64_t length, uint64_t align)
{
    range_block_t *block = search_quickly(range, length, align);
    bool top_fits = range->top && fits(range->top, length, align);
    bool few_wait = range->quick_length < QUICK_ALLOWANCE + (range->tabled << range->unit_bits);
    if (!block && !(top_fits && few_wait) && consolidate(range))
        block = search_quickly(range, length, align);
    if (!block && range->top && fits(range->top, length, align))
        block = range->top;
    for (size_t bin = bin_of(range, length); !block && (bin = next_bin(range, bin)) != SIZE_MAX; bin++)
        block = search_bin(range, bin, length, align, SIZE_MAX);
    return block;
}

static bool is_sane(uint64_t number)
{
    return number && number <= UINT64_C(1) << 61;
}

range_block_t *range_alloc_slowly(range_t *range, uint64_t length, uint64_t align)
{
    uint64_t unit = (uint64_t)1 << range->unit_bits;
    align = align > unit ? align : unit;
    if (!is_sane(length) || !is_sane(align) || !have_two_spares(range))
        return NULL;
    length = align_up(length, unit);
    range_block_t *block = search(range, length, align);
    if (!block)
        return NULL;
    unshelve(range, block);
    uint64_t gap = -block->start & (align - 1);
    if (gap) {
        block = split(range, block, gap);
        shelve(range, block->below);
    }
    if (block->length > length)
        shelve(range, split(range, block, length));
    block->state = BLOCK_USED;
    table_add(range, block);
    return block;
}

bool range_resize(range_t *range, range_block_t *block, uint64_t length)
{
    if (!is_sane(length) || !have_two_spares(range))
        return false;
    length = align_up(length, (size_t)1 << range->unit_bits);
    if (length > block->length) {
        const range_block_t *past_free = is_free(block->above) ? block->above->above : block->above;
        if (past_free && past_free->state == BLOCK_QUICK && past_free->start < block->start + length)
            consolidate(range);
        if (!is_free(block->above) || block->length + block->above->length < length)
            return false;
        unshelve(range, block->above);
        absorb_above(range, block);
    }
    if (block->length > length)
        merge_and_shelve(range, split(range, block, length));
    return true;
}

uint64_t range_longest_free(const range_block_t *first)
{
    uint64_t longest = 0, run = 0;
    for (const range_block_t *block = first; block; block = block->above) {
        run = block->state == BLOCK_USED ? 0 : run + block->length;
        longest = run > longest ? run : longest;
    }
    return longest;
}
