/* What the benchmarks share: the clock, regions to register, and resident memory. */
#ifndef BENCH_MEASURE_H
#define BENCH_MEASURE_H

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"

#define PAGE ((size_t)getpagesize())

typedef struct region {
    char *start;
    size_t length;
} region_t;

static inline double now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static inline double lesser(double a, double b)
{
    return a < b ? a : b;
}

static inline int compare_times(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static inline double median(double *times, size_t count)
{
    qsort(times, count, sizeof *times, compare_times);
    return times[count / 2];
}

static inline void *map_lazily(size_t length)
{
    void *memory =
        mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
        abort();
    return memory;
}

/* Regions of 1 to 16 pages, with a page between them. */
static inline region_t *lay_out(size_t count, unsigned *seed)
{
    region_t *regions = map_lazily(count * sizeof *regions);
    char *next = map_lazily(count * 17 * PAGE);
    for (size_t i = 0; i < count; i++) {
        regions[i] = (region_t){next, (1 + (size_t)rand_r(seed) % 16) * PAGE};
        next += regions[i].length + PAGE;
    }
    return regions;
}

/* Counted from the page tables, since the kernel's running total lags. */
static inline double resident_bytes(void)
{
    char text[2048] = "";
    int fd = open("/proc/self/smaps_rollup", O_RDONLY);
    const char *line = read(fd, text, sizeof text - 1) > 0 ? strstr(text, "Anonymous:") : NULL;
    if (!line)
        abort();
    close(fd);
    return strtod(line + strlen("Anonymous:"), NULL) * 1024;
}

#endif
