/*
 * libfabric's memhooks monitor. Only providers for real devices start it, and its calls are private, so this
 * is linked with the static library, and the linker diverts ofi_monitor_notify() here.
 */
#include "peer.h"

extern void *memhooks_monitor;
void ofi_monitors_init(void);
int ofi_monitors_add_cache(void **monitors, void *cache);
void ofi_monitors_del_cache(void *cache);
void __wrap_ofi_monitor_notify(void *monitor, const void *address, size_t length);

static peer_hear_fn *listener;
static long cache[1024]; /* room for its struct, of which it only writes the links */

void __wrap_ofi_monitor_notify(void *monitor, const void *address, size_t length)
{
    (void)monitor;
    listener(address, length);
}

bool peer_start(peer_hear_fn *hear)
{
    void *monitors[16] = {memhooks_monitor}; /* one for each kind of memory; the host's is first */
    listener = hear;
    ofi_monitors_init();
    return ofi_monitors_add_cache(monitors, cache) == 0;
}

void peer_stop(void)
{
    ofi_monitors_del_cache(cache);
}
