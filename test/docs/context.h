/* What the manual's fragments take for granted. */
#include <infiniband/verbs.h>
#include <liburing.h>
#include <moor/component.h>
#include <stdio.h>

extern moor_mpool_t *pool, *rdma, *rdma_pool;
extern moor_reg_t *reg;
extern moor_remote_t *remote;
extern void *buffer, *buf, *block, *device_pointer, *my_cache, *my_device;
extern char key[MOOR_KEY_MAX];
extern size_t length, size;
extern int fd, rank;
extern bool from_alloc;

extern struct io_uring ring;
extern struct io_uring_sqe *sqe;
extern struct ibv_pd *pd;
extern struct ibv_qp *qp;
extern struct ibv_cq *cq;
extern struct CUctx_st *context;

extern const moor_mpool_ops_t ops;
moor_release_fn on_release;
moor_status_t query(const moor_config_t *config);
moor_status_t my_pin(void *device, void *base, size_t bytes, uint32_t flags, void **handle);
moor_status_t my_unpin(void *device, void *base, size_t bytes, void *handle);
