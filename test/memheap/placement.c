/* A heap's NUMA node and page size. It needs the guest, or a machine like it. */
#include "job.h"

static void a_heap_is_placed_as_a_pool_is(void **state)
{
    if (!has_two_nodes() || free_huge_pages() < 8)
        skip_because("it needs two NUMA nodes and huge pages");
    for (int share = 0; share < 2; share++) {
        moor_memheap_t *heap =
            heap_of(share ? "size=3M,numa=1,page_size=2M" : "size=3M,numa=1,page_size=2M,share=0", NULL);
        char *block = memset(heap_block(heap, 4 << 20, 0), 1, 4 << 20);
        assert_int_equal(node_of(block), 1);
        assert_int_equal(page_size_of(block), 2 << 20);
        assert_int_equal(heap_info_of(heap).page_size, 2 << 20);
        assert_ok(moor_memheap_destroy(heap));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(a_heap_is_placed_as_a_pool_is)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
