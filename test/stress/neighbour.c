/* neighbour MODULE before|after: starts another patcher beside Moor. Both must hear each release. */
#include "support.h"
#include "test/memory/malloc-patch/peer.h"

#include <dlfcn.h>
#include <malloc.h>

enum {
    LENGTH = 4 << 20
};

static moor_mpool_t *pool;
static _Atomic(uintptr_t) unheard; /* by the peer */

static void peer_hears(const void *address, size_t length)
{
    if (address && unheard - (uintptr_t)address < length)
        unheard = 0;
}

static void start_peer(const char *module)
{
    void *peer = dlopen(module, RTLD_NOW | RTLD_GLOBAL);
    require(peer && ((__typeof__(&peer_start))dlsym(peer, "peer_start"))(peer_hears));
}

static void unmap(void *buffer)
{
    munmap(buffer, LENGTH);
}

static void map_over(void *buffer)
{
    map_at(buffer, 1);
}

static void discard(void *buffer)
{
    madvise(buffer, LENGTH, MADV_DONTNEED);
}

static void both_hear(char *buffer, void (*release)(void *buffer))
{
    touch(pool, buffer, LENGTH, 0);
    require(is_cached(pool, buffer, LENGTH, 0));
    unheard = (uintptr_t)buffer;
    release(buffer);
    require(!unheard && !is_cached(pool, buffer, LENGTH, 0));
}

int main(int count, char **arguments)
{
    require(count == 3);
    bool peer_is_first = strcmp(arguments[2], "before") == 0;
    mallopt(M_MMAP_THRESHOLD, LENGTH / 2);
    if (peer_is_first)
        start_peer(arguments[1]);
    fake_t fake = {0};
    require(moor_init() == MOOR_SUCCESS);
    pool = fake_pool(&fake, "cache=on");
    if (!peer_is_first)
        start_peer(arguments[1]);
    both_hear(map_pages(LENGTH / PAGE), unmap);
    both_hear(map_pages(LENGTH / PAGE), map_over);
    both_hear(calloc(1, LENGTH), free);
    both_hear(map_pages(LENGTH / PAGE), discard);
    puts("both heard");
    return 0;
}
