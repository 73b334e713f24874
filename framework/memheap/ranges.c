/* The range allocator in the shape of a heap's allocator, for the private area and for components. */
#include "framework/memheap/heap.h"

#include <stdlib.h>

typedef struct ranges {
    size_t used;
    const range_block_t *first;
    range_t range;
} ranges_t;

static void destroy(void *state)
{
    ranges_t *ranges = state;
    range_destroy(&ranges->range);
    free(ranges);
}

static void *create(size_t size)
{
    ranges_t *ranges = calloc(1, sizeof *ranges);
    if (ranges && !(range_init(&ranges->range, 16) &&
                    (!size || (ranges->first = range_add_region(&ranges->range, 0, size, ranges))))) {
        destroy(ranges);
        return NULL;
    }
    return ranges;
}

static bool allocate(void *state, size_t size, size_t align, size_t *offset)
{
    ranges_t *ranges = state;
    const range_block_t *block = range_alloc(&ranges->range, size, align);
    if (UNLIKELY(!block))
        return false;
    ranges->used += block->length;
    *offset = block->start;
    return true;
}

static bool give_back(void *state, size_t offset)
{
    ranges_t *ranges = state;
    range_block_t *block = range_find(&ranges->range, offset);
    if (UNLIKELY(!block))
        return false;
    ranges->used -= block->length;
    range_free(&ranges->range, block);
    return true;
}

static size_t length_of(void *state, size_t offset)
{
    const range_block_t *block = range_find(&((ranges_t *)state)->range, offset);
    return block ? block->length : 0;
}

static bool resize(void *state, size_t offset, size_t size)
{
    ranges_t *ranges = state;
    size_t old_length = length_of(state, offset);
    if (!old_length || !range_resize(&ranges->range, range_find(&ranges->range, offset), size))
        return false;
    ranges->used += length_of(state, offset) - old_length;
    return true;
}

static void measure(void *state, size_t *used, size_t *longest_free)
{
    ranges_t *ranges = state;
    *used = ranges->used;
    *longest_free = range_longest_free(ranges->first);
}

static const moor_allocator_ops_t ops = {sizeof ops, allocate, give_back, resize,
                                         length_of,  measure,  destroy};

const moor_memheap_core_t memheap_services = {sizeof memheap_services, create, &ops};
