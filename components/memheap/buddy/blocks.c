/* The buddy allocator's records, in a hash table. */
#include "blocks.h"

#include <stdlib.h>

enum {
    BATCH = 256
};

static void chain(blocks_t *blocks, block_t *block)
{
    block_t **head = blocks_chain(blocks, block->offset);
    block->chained = *head;
    *head = block;
}

static bool grow_table(blocks_t *blocks)
{
    blocks_t old = *blocks;
    unsigned bits = old.table ? old.table_bits + 1 : 9;
    block_t **table = calloc((size_t)1 << bits, sizeof *table);
    if (!table)
        return false;
    blocks->table = table;
    blocks->table_bits = bits;
    for (size_t i = 0; old.table && i < (size_t)1 << old.table_bits; i++) {
        for (block_t *block = old.table[i], *next; block; block = next) {
            next = block->chained;
            chain(blocks, block);
        }
    }
    free((void *)old.table);
    return true;
}

static void make_spare(blocks_t *blocks, block_t *block)
{
    block->next = blocks->spares;
    blocks->spares = block;
    blocks->spare_count++;
}

/* A batch's first record links the batches. */
bool blocks_reserve(blocks_t *blocks, size_t more)
{
    if ((!blocks->table || blocks->count >> (blocks->table_bits - 1)) && !grow_table(blocks))
        return false;
    if (blocks->spare_count >= more)
        return true;
    block_t *batch = malloc(BATCH * sizeof *batch);
    if (!batch)
        return false;
    batch->next = blocks->batches;
    blocks->batches = batch;
    for (size_t i = BATCH - 1; i > 0; i--)
        make_spare(blocks, &batch[i]);
    return true;
}

void blocks_destroy(blocks_t *blocks)
{
    for (block_t *next; blocks->batches; blocks->batches = next) {
        next = blocks->batches->next;
        free(blocks->batches);
    }
    free((void *)blocks->table);
}

block_t *blocks_add(blocks_t *blocks, size_t offset, unsigned order)
{
    block_t *block = blocks->spares;
    blocks->spares = block->next;
    blocks->spare_count--;
    blocks->count++;
    *block = (block_t){.offset = offset, .order = order};
    chain(blocks, block);
    return block;
}

void blocks_remove(blocks_t *blocks, block_t *block)
{
    block_t **link = blocks_chain(blocks, block->offset);
    while (*link != block)
        link = &(*link)->chained;
    *link = block->chained;
    blocks->count--;
    make_spare(blocks, block);
}
