# The rdma component.
