/*
 * Two processes exchange malloc'd buffers by RDMA write and read, with keys from Moor. They free and
 * reallocate as they go, and never tell Moor. Usage: rdma_exchange [HINTS [THE SECOND PROCESS'S HINTS]]
 */
#include "rdma_link.h"

#include <moor/moor.h>
#include <moor/rdma.h>

#include <err.h>
#include <inttypes.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    ROUNDS = 12
};

static moor_mpool_t *pool;
static link_t to_peer;
static int peer_socket;

static void check(moor_status_t status)
{
    if (status)
        errx(1, "%s", moor_last_error());
}

/* Sends these bytes to the peer, and replaces them with the peer's. */
static void swap(void *bytes, size_t count)
{
    if (send(peer_socket, bytes, count, MSG_NOSIGNAL) != (ssize_t)count ||
        recv(peer_socket, bytes, count, MSG_WAITALL) != (ssize_t)count)
        errx(1, "the other process has gone");
}

/* Opens a buffer to the peer until the result is released, and gives the buffer that the peer has opened. */
static moor_reg_t *swap_keys(void *buffer, size_t length, uint32_t rights, moor_remote_info_t *theirs)
{
    moor_reg_t *reg;
    char key[MOOR_KEY_MAX] = {0};
    size_t key_size = sizeof key;
    check(moor_mpool_register(pool, buffer, length, rights, &reg));
    check(moor_reg_export(reg, buffer, length, key, &key_size));
    swap(key, sizeof key);

    moor_remote_t *remote;
    *theirs = (moor_remote_info_t){.size = sizeof *theirs};
    check(moor_mpool_attach(pool, key, sizeof key, &remote));
    check(moor_remote_query(remote, theirs));
    moor_remote_detach(remote);
    return reg;
}

/* Registers for each transfer, and lets the cache make that cheap. */
static void transfer(enum ibv_wr_opcode opcode, void *buffer, const moor_remote_info_t *theirs)
{
    moor_reg_t *reg;
    uint32_t rights = opcode == IBV_WR_RDMA_READ ? MOOR_ACCESS_LOCAL_WRITE : 0;
    check(moor_mpool_register(pool, buffer, theirs->length, rights, &reg));
    enum ibv_wc_status status =
        link_transfer(&to_peer, opcode, buffer, theirs->length, moor_rdma_mr(reg)->lkey, theirs->address,
                      (uint32_t)theirs->rkey);
    moor_reg_release(reg);
    if (status != IBV_WC_SUCCESS)
        errx(1, "a transfer failed: %s", ibv_wc_status_str(status));
}

static uint8_t byte_of(unsigned rank, unsigned round, size_t offset)
{
    return (uint8_t)(offset % 251 + 2 * (size_t)round + rank);
}

/* Each process writes its message to the peer, and also reads the peer's. */
static void exchange(unsigned rank, unsigned round, uint8_t *message, size_t length)
{
    uint8_t *written = malloc(length), *fetched = malloc(length);
    if (!message || !written || !fetched)
        errx(1, "out of memory");
    for (size_t i = 0; i < length; i++)
        message[i] = byte_of(rank, round, i);

    moor_remote_info_t target, source;
    moor_reg_t *writable = swap_keys(written, length, MOOR_ACCESS_REMOTE_WRITE, &target);
    moor_reg_t *readable = swap_keys(message, length, MOOR_ACCESS_REMOTE_READ, &source);
    transfer(IBV_WR_RDMA_WRITE, message, &target);
    transfer(IBV_WR_RDMA_READ, fetched, &source);
    swap(&(char){0}, 1); /* the peer is done too */
    moor_reg_release(writable);
    moor_reg_release(readable);

    for (size_t i = 0; i < length; i++)
        if (written[i] != byte_of(!rank, round, i) || fetched[i] != written[i])
            errx(1, "byte %zu of round %u is wrong", i, round);
    free(written);
    free(fetched);
}

static void run(unsigned rank, const char *hints)
{
    check(moor_init());
    check(moor_mpool_create(hints, NULL, &pool));
    struct ibv_pd *pd = moor_rdma_pd(pool);
    if (!pd)
        errx(1, "the hints must begin with rdma");
    if (!link_open(&to_peer, pd))
        exit(1);
    link_address_t address = to_peer.address;
    swap(&address, sizeof address);
    if (!link_connect(&to_peer, &address))
        exit(1);

    /* So that malloc gives every large block back to the kernel, which is what a cache must survive. */
    mallopt(M_MMAP_THRESHOLD, 64 << 10);
    static const size_t lengths[] = {100, 5000, 150000, 150000, 40000, 300000};
    uint8_t *message = NULL;
    for (unsigned round = 0; round < ROUNDS; round++) {
        size_t length = lengths[round % (sizeof lengths / sizeof *lengths)];
        message =
            realloc(message, length); /* NOLINT(bugprone-suspicious-realloc-usage): a failure is fatal */
        exchange(rank, round, message, length);
    }
    free(message);

    moor_mpool_info_t info = {.size = sizeof info};
    check(moor_mpool_query(pool, &info));
    printf("process %u on %s: every byte right in %d rounds; %" PRIu64 " hits, %" PRIu64 " pins, %" PRIu64
           " invalidated\n",
           rank, pd->context->device->name, ROUNDS, info.hits, info.pins, info.invalidations);
    link_close(&to_peer);
    check(moor_mpool_destroy(pool));
    check(moor_finalize());
}

int main(int argc, char **argv)
{
    int sockets[2], status = 0;
    pid_t child;
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, sockets) != 0 || (child = fork()) < 0)
        err(1, "can't start the second process");
    unsigned rank = child == 0;
    peer_socket = sockets[rank];
    close(sockets[!rank]);
    run(rank, argc > 1 ? argv[rank ? argc - 1 : 1] : "rdma");
    return child && (waitpid(child, &status, 0) < 0 || status != 0);
}
