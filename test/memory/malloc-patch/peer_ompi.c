/* Open MPI's memory hooks. Not every installation has their headers, so they are declared here. */
#include "peer.h"

typedef void opal_release_fn(void *buf, size_t length, void *cbdata, bool from_alloc);

struct mca_base_framework_t;
extern struct mca_base_framework_t opal_memory_base_framework;
int mca_base_framework_open(struct mca_base_framework_t *framework, int flags);
int mca_base_framework_close(struct mca_base_framework_t *framework);
int opal_init(int *argc, char ***argv);
int opal_finalize(void);
int opal_mem_hooks_register_release(opal_release_fn *fn, void *cbdata);
int opal_mem_hooks_unregister_release(opal_release_fn *fn);

static peer_hear_fn *listener;

static void on_release(void *buf, size_t length, void *cbdata, bool from_alloc)
{
    (void)cbdata, (void)from_alloc;
    listener(buf, length);
}

bool peer_start(peer_hear_fn *hear)
{
    listener = hear;
    return opal_init(NULL, NULL) == 0 && mca_base_framework_open(&opal_memory_base_framework, 0) == 0 &&
           opal_mem_hooks_register_release(on_release, NULL) == 0;
}

void peer_stop(void)
{
    opal_mem_hooks_unregister_release(on_release);
    mca_base_framework_close(&opal_memory_base_framework);
    opal_finalize();
}
