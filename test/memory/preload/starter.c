/* A library that starts the hooks, with a subscriber and a watch on the heap, in a program without Moor. */
#include <moor/moor.h>

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void ignore(void *buf, size_t length, void *cbdata, bool from_alloc)
{
    (void)buf, (void)length, (void)cbdata, (void)from_alloc;
}

/* The watch is on the addresses into which the heap will grow. */
__attribute__((constructor)) static void start(void)
{
    if (moor_init() || moor_memory_register_release(ignore, NULL) || moor_memory_watch(sbrk(0), 1 << 20)) {
        fprintf(stderr, "no hooks: %s\n", moor_last_error());
        abort();
    }
}
