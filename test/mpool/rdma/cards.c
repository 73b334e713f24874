/* Which card a pool gets: none, the caller's, a named one, or the nearest. */
#include "wire.h"

#include <sched.h>

static char names[2][IBV_SYSFS_NAME_MAX];

static const char *card_of(const moor_mpool_t *pool)
{
    return moor_rdma_pd(pool)->context->device->name;
}

/* Fills in names, and gives how many cards it found, up to two, whose first port is active. */
static size_t find_cards(void)
{
    size_t count = 0;
    struct ibv_device **devices = ibv_get_device_list(NULL);
    for (size_t i = 0; devices && devices[i] && count < 2; i++) {
        struct ibv_context *card = ibv_open_device(devices[i]);
        struct ibv_port_attr port;
        if (card && ibv_query_port(card, 1, &port) == 0 && port.state == IBV_PORT_ACTIVE)
            memcpy(names[count++], devices[i]->name, sizeof *names);
        if (card)
            ibv_close_device(card);
    }
    if (devices)
        ibv_free_device_list(devices);
    return count;
}

static moor_mpool_t *pool_on(const char *name)
{
    char hints[128];
    moor_mpool_t *pool;
    snprintf(hints, sizeof hints, "rdma,device=%s", name);
    assert_ok(moor_mpool_create(hints, NULL, &pool));
    assert_string_equal(card_of(pool), name);
    return pool;
}

static void it_is_the_default_or_declines_silently_with_the_reason(void **state)
{
    moor_mpool_t *pool;
    capture_begin();
    moor_status_t status = moor_mpool_create("rdma", NULL, &pool);
    const char *printed = capture_end();
    if (status) {
        assert_fails(status, MOOR_ERR_NOT_SUPPORTED, "RDMA card");
        assert_string_equal(printed, "");
        assert_int_equal(find_cards(), 0);
    } else {
        assert_ok(moor_mpool_destroy(pool));
    }
    assert_ok(moor_mpool_create(NULL, NULL, &pool));
    assert_int_equal(moor_rdma_pd(pool) != NULL, status == MOOR_SUCCESS);
    assert_ok(moor_mpool_destroy(pool));
}

static void a_resource_without_a_domain_is_refused(void **state)
{
    moor_mpool_t *pool;
    moor_rdma_resource_t resource = moor_rdma_resource(NULL);
    assert_fails(moor_mpool_create(NULL, &resource.super, &pool), MOOR_ERR_BAD_PARAM, "no protection domain");
}

static void an_unknown_card_is_refused_with_those_that_there_are(void **state)
{
    if (!find_cards())
        skip_because("there is no active RDMA card");
    moor_mpool_t *pool;
    assert_fails(moor_mpool_create("rdma,device=nonesuch", NULL, &pool), MOOR_ERR_NOT_FOUND, names[0]);
}

static void it_borrows_the_callers_domain(void **state)
{
    moor_mpool_t *owner = NULL, *pool;
    open_pool(&owner, "rdma");
    struct ibv_pd *pd = ibv_alloc_pd(moor_rdma_pd(owner)->context);
    moor_rdma_resource_t resource = moor_rdma_resource(pd);
    assert_ok(moor_mpool_create(NULL, &resource.super, &pool));
    resource.pd = NULL; /* the pool has a copy */
    assert_ptr_equal(moor_rdma_pd(pool), pd);
    wire_t wire;
    wire_open(&wire, pd, pd);
    assert_int_equal(byte_through_pool(&wire, pool, map_pages(1), 1), 1);
    wire_close(&wire);
    assert_ok(moor_mpool_destroy(pool));
    assert_int_equal(ibv_dealloc_pd(pd), 0); /* so it is still there, and no region is left in it */
    assert_ok(moor_mpool_destroy(owner));
}

static void its_own_domain_stays_while_the_caller_still_uses_it(void **state)
{
    moor_mpool_t *pool = NULL;
    open_pool(&pool, "rdma");
    struct ibv_pd *pd = moor_rdma_pd(pool);
    struct ibv_context *card = pd->context;
    wire_t wire;
    wire_open(&wire, pd, pd);
    capture_begin();
    moor_status_t status = moor_mpool_destroy(pool);
    assert_contains(capture_end(), "still in use");
    assert_ok(status);
    wire_close(&wire);
    assert_int_equal(ibv_dealloc_pd(pd), 0);
    ibv_close_device(card);
}

/* Two real cards need not reach each other, so each has a wire of its own. */
static void two_cards_pin_the_same_memory_and_both_hear_of_its_release(void **state)
{
    if (find_cards() < 2)
        skip_because("there are not two active RDMA cards");
    moor_mpool_t *pools[] = {pool_on(names[0]), pool_on(names[1])};
    wire_t wires[2];
    char *page = map_pages(1);
    for (size_t i = 0; i < 2; i++) {
        wire_open(&wires[i], moor_rdma_pd(pools[i]), moor_rdma_pd(pools[i]));
        assert_int_equal(byte_through_pool(&wires[i], pools[i], page, 1), 1);
    }
    map_at(page, 1)[0] = 2;
    for (size_t i = 0; i < 2; i++) {
        assert_int_equal(byte_through_pool(&wires[i], pools[i], page, 1), 2);
        wire_close(&wires[i]);
        assert_ok(moor_mpool_destroy(pools[i]));
    }
}

#define SETS "cpuset=\"0x%1$d\" complete_cpuset=\"0x%1$d\" nodeset=\"0x%1$d\" complete_nodeset=\"0x%1$d\""

/* Gives hwloc a machine of two packages, each with one node, one processor and one card. */
static void describe_machine(const char *cards[2])
{
    int file = memfd_create("topology", 0);
    dprintf(file,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<topology version=\"2.0\">\n"
            "<object type=\"Machine\" os_index=\"0\" " SETS
            " allowed_cpuset=\"0x3\" allowed_nodeset=\"0x3\">\n",
            3);
    for (int i = 0; i < 2; i++)
        dprintf(file,
                "<object type=\"Package\" os_index=\"%2$d\" " SETS ">\n"
                "<object type=\"NUMANode\" os_index=\"%2$d\" " SETS "/>\n"
                "<object type=\"PU\" os_index=\"%2$d\" " SETS "/>\n"
                "<object type=\"OSDev\" name=\"%3$s\" osdev_type=\"3\"/>\n</object>\n",
                1 << i, i, cards[i]);
    dprintf(file, "</object>\n</topology>\n");
    char path[64];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    setenv("HWLOC_XMLFILE", path, 1);
}

static bool move_to(size_t cpu)
{
    cpu_set_t set;
    CPU_ZERO(&set);
    CPU_SET(cpu, &set);
    return sched_setaffinity(0, sizeof set, &set) == 0;
}

static void choose_from_each_processor(void *swapped)
{
    const char *nearest[] = {names[swapped != NULL], names[swapped == NULL]};
    describe_machine(nearest);
    for (size_t cpu = 0; cpu < 2; cpu++) {
        moor_mpool_t *pool;
        void *block;
        require(move_to(cpu) && moor_mpool_create("rdma", NULL, &pool) == MOOR_SUCCESS);
        require(strcmp(card_of(pool), nearest[cpu]) == 0);
        require(move_to(!cpu) && moor_mpool_alloc(pool, 1, 0, 0, &block, NULL) == MOOR_SUCCESS);
        require(info_of(pool).numa_node == (int)cpu);
    }
}

static void a_pool_takes_the_nearest_card_and_allocates_beside_it(void **state)
{
    cpu_set_t allowed;
    if (find_cards() < 2)
        skip_because("there are not two active RDMA cards");
    if (sched_getaffinity(0, sizeof allowed, &allowed) || !CPU_ISSET(0, &allowed) || !CPU_ISSET(1, &allowed))
        skip_because("processors 0 and 1 are not both allowed");
    assert_int_equal(run_in_child(choose_from_each_processor, NULL), 0);
    assert_int_equal(run_in_child(choose_from_each_processor, names), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(it_is_the_default_or_declines_silently_with_the_reason),
        TEST(a_resource_without_a_domain_is_refused),
        TEST(an_unknown_card_is_refused_with_those_that_there_are),
        TEST(it_borrows_the_callers_domain),
        TEST(its_own_domain_stays_while_the_caller_still_uses_it),
        TEST(two_cards_pin_the_same_memory_and_both_hear_of_its_release),
        TEST(a_pool_takes_the_nearest_card_and_allocates_beside_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
