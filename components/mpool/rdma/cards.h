/* Finds and opens an RDMA card. */
#ifndef RDMA_CARDS_H
#define RDMA_CARDS_H

#include <moor/component.h>

#include <infiniband/verbs.h>

/* Opens the card of this name. If that is empty, it opens the nearest active one, or without core the first.
 */
moor_status_t cards_open(const char *name, const moor_mpool_core_t *core, struct ibv_context **card);

#endif
