/* One reliable queue pair, over InfiniBand or RoCE. */
#include "rdma_link.h"

#include <errno.h>
#include <netinet/in.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>

static bool complain(const char *what, int error)
{
    fprintf(stderr, "can't %s: %s\n", what, strerror(error));
    return false;
}

/* RoCE v2 with an IPv4 address is the likeliest to reach the peer. Among equals the first wins. */
static int merit_of(const struct ibv_gid_entry *entry)
{
    struct in6_addr address;
    memcpy(&address, &entry->gid, sizeof address);
    return 1 + (entry->gid_type == IBV_GID_TYPE_ROCE_V2) + 2 * !IN6_IS_ADDR_LINKLOCAL(&address) +
           2 * IN6_IS_ADDR_V4MAPPED(&address);
}

static bool choose_gid(link_t *link, struct ibv_context *card, int count)
{
    int best = 0;
    for (int index = 0; index < count && index <= UINT8_MAX; index++) {
        struct ibv_gid_entry entry;
        if (ibv_query_gid_ex(card, link->port, (uint32_t)index, &entry, 0) != 0 || merit_of(&entry) <= best)
            continue;
        best = merit_of(&entry);
        link->gid_index = (uint8_t)index;
        link->address.gid = entry.gid;
    }
    return best || complain("find the port's GID", ENODATA);
}

static bool choose_port(link_t *link, struct ibv_context *card)
{
    struct ibv_port_attr port;
    for (link->port = 1; ibv_query_port(card, link->port, &port) == 0; link->port++) {
        if (port.state != IBV_PORT_ACTIVE)
            continue;
        link->address.lid = port.lid;
        link->address.mtu = (uint16_t)port.active_mtu;
        link->is_routed = port.link_layer == IBV_LINK_LAYER_ETHERNET || (port.flags & IBV_QPF_GRH_REQUIRED);
        return !link->is_routed || choose_gid(link, card, port.gid_tbl_len);
    }
    return complain("find an active port", ENETDOWN);
}

static bool move_to(link_t *link, struct ibv_qp_attr *attributes, int mask)
{
    int error = ibv_modify_qp(link->qp, attributes, IBV_QP_STATE | mask);
    return !error || complain("connect the queue pair", error);
}

bool link_open(link_t *link, struct ibv_pd *pd)
{
    *link = (link_t){0};
    if (!choose_port(link, pd->context))
        return false;
    link->cq = ibv_create_cq(pd->context, 2, NULL, NULL, 0);
    if (!link->cq)
        return complain("create a completion queue", errno);
    struct ibv_qp_init_attr wanted = {
        .send_cq = link->cq,
        .recv_cq = link->cq,
        .cap = {.max_send_wr = 1, .max_recv_wr = 1, .max_send_sge = 1, .max_recv_sge = 1},
        .qp_type = IBV_QPT_RC,
        .sq_sig_all = 1,
    };
    link->qp = ibv_create_qp(pd, &wanted);
    if (!link->qp) {
        complain("create a queue pair", errno);
        ibv_destroy_cq(link->cq);
        return false;
    }
    link->address.queue_pair = link->qp->qp_num;
    return true;
}

bool link_connect(link_t *link, const link_address_t *peer)
{
    struct ibv_qp_attr initial = {
        .qp_state = IBV_QPS_INIT,
        .port_num = link->port,
        .qp_access_flags = IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_ATOMIC,
    };
    struct ibv_qp_attr receiving = {
        .qp_state = IBV_QPS_RTR,
        .path_mtu = (enum ibv_mtu)(peer->mtu < link->address.mtu ? peer->mtu : link->address.mtu),
        .dest_qp_num = peer->queue_pair,
        .max_dest_rd_atomic = 1,
        .min_rnr_timer = 12,
        .ah_attr = {.grh = {.dgid = peer->gid, .sgid_index = link->gid_index, .hop_limit = 64},
                    .dlid = peer->lid,
                    .is_global = link->is_routed,
                    .port_num = link->port},
    };
    /* A timeout of 18 is about a second. */
    struct ibv_qp_attr sending = {
        .qp_state = IBV_QPS_RTS, .timeout = 18, .retry_cnt = 7, .rnr_retry = 6, .max_rd_atomic = 1};
    return move_to(link, &initial, IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS) &&
           move_to(link, &receiving,
                   IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN | IBV_QP_MAX_DEST_RD_ATOMIC |
                       IBV_QP_MIN_RNR_TIMER) &&
           move_to(link, &sending,
                   IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY | IBV_QP_SQ_PSN |
                       IBV_QP_MAX_QP_RD_ATOMIC);
}

enum ibv_wc_status link_transfer(link_t *link, enum ibv_wr_opcode opcode, void *local, size_t length,
                                 uint32_t lkey, uint64_t remote, uint32_t rkey)
{
    if (length > UINT32_MAX)
        return IBV_WC_LOC_LEN_ERR;
    struct ibv_sge piece = {(uintptr_t)local, (uint32_t)length, lkey};
    struct ibv_send_wr request = {.sg_list = &piece, .num_sge = 1, .opcode = opcode}, *refused;
    if (opcode == IBV_WR_ATOMIC_FETCH_AND_ADD) {
        request.wr.atomic.remote_addr = remote;
        request.wr.atomic.rkey = rkey;
        request.wr.atomic.compare_add = 1;
    } else {
        request.wr.rdma.remote_addr = remote;
        request.wr.rdma.rkey = rkey;
    }
    if (ibv_post_send(link->qp, &request, &refused) != 0)
        return IBV_WC_GENERAL_ERR;
    struct ibv_wc completion;
    int count;
    while ((count = ibv_poll_cq(link->cq, 1, &completion)) == 0)
        sched_yield(); /* a software card needs the processor */
    return count > 0 ? completion.status : IBV_WC_GENERAL_ERR;
}

void link_close(link_t *link)
{
    ibv_destroy_qp(link->qp);
    ibv_destroy_cq(link->cq);
}
