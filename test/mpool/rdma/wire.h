/* Real transfers for tests: two connected queue pairs in one process, with a peer's buffer at the far end. */
#ifndef TEST_WIRE_H
#define TEST_WIRE_H

#include "rdma_link.h"
#include "support.h"

#include <moor/rdma.h>

enum {
    WIRE_BYTES = 64
};

typedef struct wire {
    link_t near, far;
    struct ibv_mr *mr;
    uint8_t *bytes; /* the peer's WIRE_BYTES */
} wire_t;

/* Creates the pool, or skips the test. */
#define open_pool(pool, hints)                                       \
    do {                                                             \
        moor_status_t opened = moor_mpool_create(hints, NULL, pool); \
        if (opened == MOOR_ERR_NOT_SUPPORTED)                        \
            skip_because("%s", moor_last_error());                   \
        assert_ok(opened);                                           \
    } while (0)

/* The memory under test is registered in near. far may be the same domain. */
void wire_open(wire_t *wire, struct ibv_pd *near, struct ibv_pd *far);
void wire_close(wire_t *wire);

/* Exports and attaches, as a peer would. */
moor_remote_info_t key_of(const moor_reg_t *reg, const void *addr, size_t length);

/* The peer writes, reads or adds through a key. After a failure the wire is connected anew. */
enum ibv_wc_status peer_does(wire_t *wire, enum ibv_wr_opcode opcode, moor_remote_info_t key);

/* The byte that the peer reads at this address: through this region, or a new register with the pool. */
int byte_through(wire_t *wire, const struct ibv_mr *mr, const void *addr);
int byte_through_pool(wire_t *wire, moor_mpool_t *pool, const void *addr, size_t length);

#endif
