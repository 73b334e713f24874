/* hits REGIONS: prints the least time of a hit (register and release), in ns, among that many cached regions.
 */
#include "cache.h"
#include "clock.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    SLICES = 40,
    LEAST_REQUESTS = 1 << 16
};

/* Regions of 1 to 16 pages, with a page between them. */
static void lay_out(region_t *regions, size_t count, unsigned *seed)
{
    size_t page = (size_t)getpagesize();
    char *next = mmap(NULL, count * 17 * page, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (next == MAP_FAILED)
        abort();
    for (size_t i = 0; i < count; i++) {
        regions[i] = (region_t){next, (1 + (size_t)rand_r(seed) % 16) * page};
        next += regions[i].length + page;
    }
}

int main(int argc, char **argv)
{
    size_t count = argc == 2 ? strtoul(argv[1], NULL, 10) : 0;
    if (!count) {
        fprintf(stderr, "usage: %s REGIONS\n", argv[0]);
        return 2;
    }
    size_t request_count = 2 * count > LEAST_REQUESTS ? 2 * count : LEAST_REQUESTS;
    region_t *regions = calloc(count + request_count, sizeof *regions), *requests = regions + count;
    unsigned seed = 1;
    lay_out(regions, count, &seed);
    for (size_t i = 0; i < request_count; i++)
        requests[i] = regions[(size_t)rand_r(&seed) % count];

    cache_open();
    cache_touch(regions, count);
    double least = 1e18;
    for (int slice = 0; slice < SLICES; slice++) {
        double start = now_ns();
        cache_touch(requests, request_count);
        double each = (now_ns() - start) / (double)request_count;
        least = each < least ? each : least;
    }
    free(regions);
    if (cache_pins() != count) {
        fprintf(stderr, "%lu pins for %zu regions: these were not all hits\n", cache_pins(), count);
        return 1;
    }
    printf("%.1f\n", least);
    return 0;
}
