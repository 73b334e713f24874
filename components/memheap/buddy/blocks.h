/* The buddy allocator's record of each block, found by offset. */
#ifndef BUDDY_BLOCKS_H
#define BUDDY_BLOCKS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    LEAST_ORDER = 4
};

/* A WAITING block has been freed, but not yet merged. */
typedef enum {
    BLOCK_USED,
    BLOCK_WAITING,
    BLOCK_FREE
} block_state_t;

typedef struct block {
    size_t offset;
    struct block *chained;         /* in the table */
    struct block *next, *previous; /* in a list of its order */
    unsigned order;                /* its length is 1 << order */
    block_state_t state;
} block_t;

typedef struct blocks {
    block_t **table;
    unsigned table_bits;
    size_t count, spare_count;
    block_t *spares, *batches;
} blocks_t;

/* Makes sure that this many more can be added. blocks starts zeroed. */
bool blocks_reserve(blocks_t *blocks, size_t more);
void blocks_destroy(blocks_t *blocks);

block_t *blocks_add(blocks_t *blocks, size_t offset, unsigned order);
void blocks_remove(blocks_t *blocks, block_t *block);

static inline block_t **blocks_chain(const blocks_t *blocks, size_t offset)
{
    size_t units = offset >> LEAST_ORDER;
    size_t above = (units >> blocks->table_bits) * UINT64_C(0x9e3779b97f4a7c15) >> 32;
    return &blocks->table[(units + above) & (((size_t)1 << blocks->table_bits) - 1)];
}

static inline block_t *blocks_find(const blocks_t *blocks, size_t offset)
{
    block_t *block = *blocks_chain(blocks, offset);
    while (block && block->offset != offset)
        block = block->chained;
    return block;
}

#endif
