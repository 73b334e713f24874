/* Nothing outlives its owner, and nothing else is removed: kills, forks and strangers' files. */
#include "common.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <sys/wait.h>

static void sweep(void *unused)
{
    assert_ok(moor_mpool_destroy(pool_with("shm")));
}

static void share_from_start_to_end(shm_key_t *published)
{
    moor_mpool_t *pool = pool_with("shm,chunk_size=64k");
    block_t block = block_from(pool, 100, WRITING);
    *published = block.key;
    assert_ok(try_key(pool, &block.key));
    assert_ok(moor_mpool_destroy(pool));
}

/* Gives how a child ended that was to be killed before this system call of its own. */
static int kill_at_call(int call, shm_key_t *published)
{
    fflush(NULL);
    pid_t child = fork();
    require(child >= 0);
    if (!child) {
        setenv("CMOCKA_TEST_ABORT", "1", 1);
        if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) != 0 || raise(SIGSTOP) != 0)
            _exit(77);
        share_from_start_to_end(published);
        _exit(0);
    }
    int status = 0;
    for (int stops = 0; waitpid(child, &status, 0) == child && WIFSTOPPED(status); stops++) {
        assert_true(WSTOPSIG(status) == SIGTRAP || !stops);
        if (stops > 2 * call)
            kill(child, SIGKILL);
        else
            ptrace(PTRACE_SYSCALL, child, NULL, NULL);
    }
    return status;
}

static void sigkill_before_each_system_call_leaves_nothing(void **state)
{
    restart_with("mpool_base_cache", "off"); /* the hooks' own calls are no steps of sharing */
    sweep(NULL);
    shm_key_t *key = mmap(NULL, sizeof *key, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    require(key != MAP_FAILED);
    size_t orphans = 0, keys = 0;
    int status;
    for (int call = 0; status = kill_at_call(call, key), WIFSIGNALED(status); call++) {
        orphans += count_entries(folder);
        moor_mpool_t *pool = pool_with("shm");
        assert_int_equal(count_entries(folder), 0);
        if (key->size)
            assert_fails(try_key(pool, key), MOOR_ERR_NOT_FOUND, "is gone");
        keys += key->size != 0;
        assert_ok(moor_mpool_destroy(pool));
    }
    munmap(key, sizeof *key);
    if (WEXITSTATUS(status) == 77)
        skip_because("ptrace is denied");
    assert_int_equal(status, 0);
    assert_true(keys > 0);
    assert_int_equal(orphans > 0, uses_files);
}

static void attach_and_die(void *key)
{
    attached(pool_with("shm"), key);
    raise(SIGKILL);
}

static void a_killed_peer_takes_nothing_with_it_and_leaves_nothing(void **state)
{
    owner_t owner = owner_start(NULL);
    assert_int_equal(run_in_child(attach_and_die, &owner.key), 128 + SIGKILL);
    moor_mpool_t *pool = pool_with("shm");
    assert_ok(try_key(pool, &owner.key));
    owner_run(&owner, free_segment);
    assert_int_equal(count_entries(folder), 0);
    owner_kill(&owner);
    assert_ok(moor_mpool_destroy(pool));
}

static int lifeline[2];

static void fork_a_lingerer(moor_mpool_t *pool, block_t *block)
{
    if (fork() != 0)
        return;
    char end;
    close(lifeline[1]);
    _exit((int)read(lifeline[0], &end, 1));
}

static void a_child_does_not_keep_its_dead_parents_segment_alive(void **state)
{
    assert_int_equal(pipe(lifeline), 0);
    owner_t owner = owner_start(NULL);
    owner_run(&owner, fork_a_lingerer);
    owner_kill(&owner);
    moor_mpool_t *pool = pool_with("shm");
    assert_int_equal(count_entries(folder), 0);
    assert_fails(try_key(pool, &owner.key), MOOR_ERR_NOT_FOUND, "is gone");
    close(lifeline[0]);
    close(lifeline[1]);
    assert_ok(moor_mpool_destroy(pool));
}

static void use_and_destroy_what_was_inherited(void *context)
{
    block_t *block = context;
    moor_mpool_t *inherited = reg_info_of(block->reg).pool, *pool = pool_with("shm");
    moor_reg_t *reg;
    assert_fails(try_key(inherited, &block->key), MOOR_ERR_FORKED, NULL);
    assert_fails(moor_mpool_register(pool, block->ptr, 1, 0, &reg), MOOR_ERR_NOT_SUPPORTED, "this process");
    block_t own = block_from(pool, 100, WRITING);
    assert_ok(moor_mpool_free(inherited, block->ptr));
    assert_ok(moor_mpool_destroy(inherited));
    assert_ok(try_key(pool, &own.key));
    assert_ok(try_key(pool, &block->key));
    assert_ok(moor_mpool_destroy(pool));
    assert_int_equal(count_mappings(), 0);
}

static void a_child_leaves_its_live_parents_segment_alone(void **state)
{
    moor_mpool_t *pool = pool_with("shm");
    block_t block = block_from(pool, 100, WRITING);
    assert_ok(try_key(pool, &block.key));
    assert_child_passes(use_and_destroy_what_was_inherited, &block);
    assert_int_equal(count_entries(folder), uses_files);
    assert_ok(try_key(pool, &block.key));
    assert_ok(moor_mpool_destroy(pool));
}

static void an_owners_own_sweeps_and_attachments_keep_its_lock(void **state)
{
    moor_mpool_t *pool = pool_with("shm"), *other = pool_with("shm");
    block_t block = block_from(pool, 100, WRITING);
    assert_ok(try_key(other, &block.key));
    assert_ok(moor_mpool_destroy(other));
    assert_child_passes(sweep, NULL);
    assert_int_equal(count_entries(folder), 1);
    assert_ok(moor_mpool_destroy(pool));
    assert_int_equal(count_entries(folder), 0);
}

static void make_file(int dir, const char *name, mode_t mode)
{
    int fd = openat(dir, name, O_WRONLY | O_CREAT, mode);
    require(fd >= 0 && fchmod(fd, mode) == 0 && close(fd) == 0);
}

static void a_sweep_removes_only_what_a_pool_made(void **state)
{
    int dir = open(folder, O_RDONLY);
    make_file(dir, "notes", 0600);
    make_file(dir, "moor-shm-notes", 0600);
    make_file(dir, "moor-shm-000000000000000000000000.bak", 0600);
    make_file(dir, "moor-shm-000000000000000000000001", 0644);
    assert_int_equal(symlinkat("notes", dir, "moor-shm-000000000000000000000002"), 0);
    assert_int_equal(mkfifoat(dir, "moor-shm-000000000000000000000003", 0600), 0);
    assert_int_equal(mkdirat(dir, "moor-shm-000000000000000000000004", 0700), 0);
    make_file(dir, "moor-shm-0123456789abcdef01234567", 0600);
    sweep(NULL);
    assert_int_equal(faccessat(dir, "moor-shm-0123456789abcdef01234567", F_OK, 0), -1);
    assert_int_equal(count_entries(folder), 7);
    close(dir);
}

static void a_link_in_a_segments_place_is_not_followed(void **state)
{
    owner_t owner = owner_start(NULL);
    char name[40] = "moor-shm-";
    for (size_t i = 0; i < 12; i++)
        snprintf(name + strlen(name), 3, "%02x", owner.key.bytes[41 + i]);
    int dir = open(folder, O_RDONLY);
    assert_int_equal(renameat(dir, name, dir, "moved"), 0);
    assert_int_equal(symlinkat("moved", dir, name), 0);
    close(dir);
    moor_mpool_t *pool = pool_with("shm");
    assert_fails(try_key(pool, &owner.key), MOOR_ERR_BAD_PARAM, "not a file that a pool made");
    owner_kill(&owner);
    assert_ok(moor_mpool_destroy(pool));
}

static void *make_and_sweep(void *unused)
{
    for (int i = 0; i < 100; i++) {
        moor_mpool_t *pool = pool_with("shm,chunk_size=64k");
        block_t block = block_from(pool, 100, WRITING);
        char path[sizeof folder + 40];
        int length = snprintf(path, sizeof path, "%s/moor-shm-", folder);
        for (size_t j = 0; j < 12; j++)
            length += snprintf(path + length, 3, "%02x", block.key.bytes[41 + j]);
        require(access(path, F_OK) == 0 && moor_mpool_destroy(pool) == MOOR_SUCCESS);
    }
    return NULL;
}

static void churn_in_two_threads(moor_mpool_t *pool, block_t *block)
{
    pthread_t thread;
    require(pthread_create(&thread, NULL, make_and_sweep, NULL) == 0);
    make_and_sweep(NULL);
    pthread_join(thread, NULL);
}

static void *run_churn(void *owner)
{
    owner_run(owner, churn_in_two_threads);
    return NULL;
}

static void sweeps_that_race_with_creation_take_no_live_file(void **state)
{
    restart_with("mpool_base_cache", "off");
    owner_t first = owner_start(NULL), second = owner_start(NULL);
    pthread_t thread;
    require(pthread_create(&thread, NULL, run_churn, &first) == 0);
    run_churn(&second);
    pthread_join(thread, NULL);
    assert_int_equal(count_entries(folder), 2);
    owner_kill(&first);
    owner_kill(&second);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST_BOTH(sigkill_before_each_system_call_leaves_nothing),
        TEST_BOTH(a_killed_peer_takes_nothing_with_it_and_leaves_nothing),
        TEST_BOTH(a_child_does_not_keep_its_dead_parents_segment_alive),
        TEST_BOTH(a_child_leaves_its_live_parents_segment_alone),
        TEST_FILE(an_owners_own_sweeps_and_attachments_keep_its_lock),
        TEST_FILE(a_sweep_removes_only_what_a_pool_made),
        TEST_FILE(a_link_in_a_segments_place_is_not_followed),
        TEST_FILE(sweeps_that_race_with_creation_take_no_live_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
