# Tests of the rdma component.
