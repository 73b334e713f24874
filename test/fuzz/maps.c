/* /proc/self/maps: each line is read as the kernel wrote it, however reads divide the file. */
#include "framework/memory/maps.h"
#include "fuzz.h"

#include <errno.h>
#include <inttypes.h>

enum {
    LINE_KEPT = 143 /* the reader drops the rest */
};

static struct {
    const uint8_t *data;
    size_t size, position, reads;
    int open;
} file;

/* Stands in for the kernel. Reads come short, and some are interrupted. */
long __wrap_os_syscall(long number, const long args[6]);
long __wrap_os_syscall(long number, const long args[6])
{
    if (number != SYS_read) {
        require(number == SYS_openat || number == SYS_close);
        file.open += number == SYS_openat ? 1 : -1;
        file.position = 0;
        return 0;
    }
    if (++file.reads % 5 == 0)
        return -EINTR;
    size_t length = file.size - file.position, most = file.reads % 2 ? (size_t)args[2] : 1 + file.size % 64;
    length = length < most ? length : most;
    memcpy((void *)args[1], file.data + file.position, length);
    file.position += length;
    return (long)length;
}

static bool are_same(const moor_mapping_t *a, const moor_mapping_t *b)
{
    return a->start == b->start && a->end == b->end && a->offset == b->offset && a->inode == b->inode &&
           a->readable == b->readable && a->writable == b->writable && a->executable == b->executable &&
           a->shared == b->shared && strcmp(a->name, b->name) == 0;
}

static void require_round_trip(const moor_mapping_t *mapping)
{
    require(mapping->start < mapping->end && memchr(mapping->name, 0, sizeof mapping->name));
    char line[256];
    snprintf(line, sizeof line, "%08" PRIxPTR "-%08" PRIxPTR " %c%c%c%c %08" PRIx64 " fe:01 %" PRIu64 "   %s",
             mapping->start, mapping->end, mapping->readable ? 'r' : '-', mapping->writable ? 'w' : '-',
             mapping->executable ? 'x' : '-', mapping->shared ? 's' : 'p', mapping->offset, mapping->inode,
             mapping->name);
    moor_mapping_t again;
    require(maps_parse_line(line, &again) && are_same(mapping, &again));
}

/* Gives 1 for a mapping, -1 for a bad line, and 0 if no whole line is left. */
static int next_line(size_t *position, moor_mapping_t *mapping)
{
    const uint8_t *start = file.data + *position, *end = memchr(start, '\n', file.size - *position);
    if (!end)
        return 0;
    size_t length = (size_t)(end - start);
    *position += length + 1;
    char *line = fuzz_text(start, length < LINE_KEPT ? length : LINE_KEPT);
    bool is_good = maps_parse_line(line, mapping);
    free(line);
    return is_good ? 1 : -1;
}

static bool visit(void *position, const moor_mapping_t *mapping)
{
    moor_mapping_t wanted;
    require(next_line(position, &wanted) == 1 && are_same(mapping, &wanted));
    require_round_trip(mapping);
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    file.data = data, file.size = size, file.reads = 0;
    size_t position = 0;
    bool was_read = maps_each(visit, &position), has_mappings = position > 0;
    moor_mapping_t mapping;
    int rest = next_line(&position, &mapping);
    require(rest != 1 && was_read == (has_mappings && rest == 0) && !file.open);
    return 0;
}
