/* Where pages are, by the kernel's own account. */
#include "support.h"

#include <sys/syscall.h>

int node_of(const void *addr)
{
    int node = -1;
    require(syscall(SYS_move_pages, 0, 1L, &addr, NULL, &node, 0) == 0);
    return node;
}

bool has_two_nodes(void)
{
    return access("/sys/devices/system/node/node1", F_OK) == 0;
}

size_t free_huge_pages(void)
{
    char count[32] = "0";
    FILE *file = fopen("/sys/kernel/mm/hugepages/hugepages-2048kB/free_hugepages", "r");
    if (file) {
        require(fgets(count, sizeof count, file));
        fclose(file);
    }
    return strtoul(count, NULL, 10);
}

const char *mapping_field(const void *addr, const char *field)
{
    static char line[512];
    FILE *maps = fopen("/proc/self/smaps", "r");
    require(maps);
    bool inside = false;
    while (fgets(line, sizeof line, maps) && !(inside && strncmp(line, field, strlen(field)) == 0)) {
        char *rest;
        uintptr_t start = strtoul(line, &rest, 16);
        if (*rest == '-')
            inside = start <= (uintptr_t)addr && (uintptr_t)addr < strtoul(rest + 1, NULL, 16);
    }
    fclose(maps);
    require(inside);
    return line + strlen(field);
}

size_t page_size_of(const void *addr)
{
    return strtoul(mapping_field(addr, "KernelPageSize:"), NULL, 10) << 10;
}
