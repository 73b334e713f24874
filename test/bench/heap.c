/* The heap's allocators beside glibc's: time among many live blocks, peak use, and creation. */
#include "idle.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    STEPS = 1 << 18,
    SLICES = 12,
    LIVE_MAX = 1000000,
    RANKS = 32
};

static moor_memheap_t *heap; /* NULL for glibc */
static void *blocks[LIVE_MAX];
static size_t sizes[LIVE_MAX];

static inline void replace(size_t slot, size_t size)
{
    if (heap) {
        must(moor_memheap_free(heap, blocks[slot]));
        must(moor_memheap_alloc(heap, size, 0, &blocks[slot]));
    } else {
        free(blocks[slot]);
        blocks[slot] = malloc(size);
    }
}

static uint32_t next_random(void)
{
    static uint64_t state = 1;
    return (uint32_t)((state = state * UINT64_C(6364136223846793005) + 1442695040888963407) >> 32);
}

/* Each step frees a block and allocates one of 16 to 512 bytes. The block is any, or one of 64 hot ones. */
static double time_steps(const char *hints, size_t live, size_t among)
{
    double least = 1e18;
    heap = NULL;
    if (hints)
        must(moor_memheap_create(hints, NULL, &heap));
    memset((void *)blocks, 0, sizeof blocks);
    for (size_t slot = 0; slot < live; slot++)
        replace(slot, 16 + next_random() % 497);
    for (int slice = 0; slice < SLICES; slice++) {
        double start = now_ns();
        for (size_t step = 0; step < STEPS; step++)
            replace((uint64_t)next_random() * among >> 32, 16 + next_random() % 497);
        double each = (now_ns() - start) / STEPS;
        least = lesser(least, each);
    }
    for (size_t slot = 0; !heap && slot < live; slot++)
        free(blocks[slot]);
    if (heap)
        must(moor_memheap_destroy(heap));
    return least;
}

static void *print_times(void *where)
{
    static const size_t rows[][2] = {{1000, 64}, {LIVE_MAX, 64}, {1000, 1000}, {LIVE_MAX, LIVE_MAX}};
    printf("Free and alloc %s, ns\n%10s %10s %8s %8s %8s\n", (char *)where, "live", "in use", "glibc",
           "ptmalloc", "buddy");
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        printf("%10zu %10zu %8.1f", rows[i][0], rows[i][1], time_steps(NULL, rows[i][0], rows[i][1]));
        printf(" %8.1f", time_steps("ptmalloc,size=1G", rows[i][0], rows[i][1]));
        printf(" %8.1f\n", time_steps("buddy,size=1G", rows[i][0], rows[i][1]));
    }
    return NULL;
}

/* Sizes from 16 bytes to 1 MiB, as many in each power of two. */
static void print_peak(void)
{
    moor_memheap_info_t info = {.size = sizeof info};
    size_t live = 0, most_live = 0, highest = 0;
    must(moor_memheap_create("ptmalloc,size=4G", NULL, &heap));
    must(moor_memheap_query(heap, &info));
    memset((void *)blocks, 0, sizeof blocks);
    for (size_t step = 0; step < 2000000; step++) {
        size_t slot = next_random() % 5000, least = (size_t)16 << next_random() % 16,
               size = least + next_random() % least;
        replace(slot, size);
        live += size - sizes[slot];
        sizes[slot] = size;
        size_t end = (size_t)((char *)blocks[slot] - (char *)info.base) + size;
        most_live = live > most_live ? live : most_live;
        highest = end > highest ? end : highest;
    }
    printf("Peak use of ptmalloc on a mixed trace: %.2f times the most live bytes\n",
           (double)highest / (double)most_live);
    must(moor_memheap_destroy(heap));
}

static struct meeting {
    pthread_barrier_t barrier;
    char parts[RANKS * 256];
} * meeting;

static moor_status_t allgather(void *rank, const void *mine, void *all, size_t length)
{
    memcpy(meeting->parts + (uintptr_t)rank * length, mine, length);
    pthread_barrier_wait(&meeting->barrier);
    memcpy(all, meeting->parts, RANKS * length);
    pthread_barrier_wait(&meeting->barrier);
    return MOOR_SUCCESS;
}

static void print_creation(void)
{
    pthread_barrierattr_t shared;
    meeting = mmap(NULL, sizeof *meeting, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pthread_barrierattr_init(&shared);
    pthread_barrierattr_setpshared(&shared, PTHREAD_PROCESS_SHARED);
    pthread_barrier_init(&meeting->barrier, &shared, RANKS);
    fflush(stdout);
    for (int rank = 0; rank < RANKS; rank++) {
        if (fork() != 0)
            continue;
        pthread_barrier_wait(&meeting->barrier);
        double start = now_ns();
        must(moor_memheap_create(
            NULL, &(moor_group_t){sizeof(moor_group_t), rank, RANKS, allgather, (void *)(uintptr_t)rank},
            &heap));
        if (rank == 0)
            printf("Creation with %d ranks of 256 MiB: %.1f ms\n", RANKS, (now_ns() - start) / 1e6);
        must(moor_memheap_destroy(heap));
        exit(EXIT_SUCCESS);
    }
    while (wait(NULL) > 0)
        continue;
}

int main(void)
{
    pthread_t thread;
    must(moor_init());
    print_creation();
    print_peak();
    print_times((char[]){"in the only thread"});
    return pthread_create(&thread, NULL, print_times, (char[]){"in one of two threads"}) ||
           pthread_join(thread, NULL);
}
