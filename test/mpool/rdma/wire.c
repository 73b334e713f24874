/* Real transfers for tests. It aborts on failure, so that children can use it. */
#include "wire.h"

static void connect_ends(wire_t *wire, struct ibv_pd *near)
{
    require(link_open(&wire->near, near) && link_open(&wire->far, wire->mr->pd));
    require(link_connect(&wire->near, &wire->far.address) && link_connect(&wire->far, &wire->near.address));
}

static void close_ends(wire_t *wire)
{
    link_close(&wire->near);
    link_close(&wire->far);
}

void wire_open(wire_t *wire, struct ibv_pd *near, struct ibv_pd *far)
{
    wire->bytes = (uint8_t *)map_pages(1);
    wire->mr = ibv_reg_mr_iova2(far, wire->bytes, WIRE_BYTES, (uintptr_t)wire->bytes, IBV_ACCESS_LOCAL_WRITE);
    require(wire->mr);
    connect_ends(wire, near);
}

void wire_close(wire_t *wire)
{
    close_ends(wire);
    require(ibv_dereg_mr(wire->mr) == 0);
    munmap(wire->bytes, PAGE);
}

moor_remote_info_t key_of(const moor_reg_t *reg, const void *addr, size_t length)
{
    char key[MOOR_KEY_MAX];
    size_t size = sizeof key;
    moor_remote_t *remote;
    moor_remote_info_t info = {.size = sizeof info};
    require(moor_reg_export(reg, addr, length, key, &size) == MOOR_SUCCESS);
    require(moor_mpool_attach(reg_info_of(reg).pool, key, size, &remote) == MOOR_SUCCESS);
    require(moor_remote_query(remote, &info) == MOOR_SUCCESS && !moor_remote_ptr(remote));
    moor_remote_detach(remote);
    return info;
}

enum ibv_wc_status peer_does(wire_t *wire, enum ibv_wr_opcode opcode, moor_remote_info_t key)
{
    require(key.length <= WIRE_BYTES);
    enum ibv_wc_status status = link_transfer(&wire->far, opcode, wire->bytes, key.length, wire->mr->lkey,
                                              key.address, (uint32_t)key.rkey);
    if (status != IBV_WC_SUCCESS) {
        struct ibv_pd *near = wire->near.qp->pd;
        close_ends(wire);
        connect_ends(wire, near);
    }
    return status;
}

int byte_through(wire_t *wire, const struct ibv_mr *mr, const void *addr)
{
    moor_remote_info_t key = {.address = (uintptr_t)addr, .length = 1, .rkey = mr->rkey};
    return peer_does(wire, IBV_WR_RDMA_READ, key) == IBV_WC_SUCCESS ? wire->bytes[0] : -1;
}

int byte_through_pool(wire_t *wire, moor_mpool_t *pool, const void *addr, size_t length)
{
    moor_reg_t *reg;
    require(moor_mpool_register(pool, addr, length, MOOR_ACCESS_REMOTE_READ, &reg) == MOOR_SUCCESS);
    int byte = byte_through(wire, moor_rdma_mr(reg), addr);
    moor_reg_release(reg);
    return byte;
}
