/* hosts RESTRICTION: starts Moor on a hardened host, checks that it is not stale, and says what runs. */
#include "support.h"

#include <sched.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

enum {
    SET_MDWE = 65,
    REFUSE_EXEC_GAIN = 1,
    IO_URING_SETUP = 425
};

/* The empty folder covers /proc for this process alone. */
static bool hide_proc(void)
{
    return (unshare(CLONE_NEWNS) == 0 || unshare(CLONE_NEWNS | CLONE_NEWUSER) == 0) &&
           mount("none", "/", NULL, MS_REC | MS_PRIVATE, NULL) == 0 &&
           mount("none", "/proc", "tmpfs", 0, NULL) == 0;
}

static bool restrict_host(const char *restriction)
{
    if (strcmp(restriction, "mdwe") == 0)
        return prctl(SET_MDWE, REFUSE_EXEC_GAIN, 0, 0, 0) == 0;
    if (strcmp(restriction, "no_userfaultfd") == 0)
        return deny_system_call(SYS_userfaultfd, EPERM);
    if (strcmp(restriction, "no_io_uring") == 0)
        return deny_system_call(IO_URING_SETUP, EPERM);
    require(strcmp(restriction, "no_proc") == 0);
    return hide_proc();
}

int main(int count, char **arguments)
{
    for (int i = 1; i < count; i++)
        if (!restrict_host(arguments[i])) {
            printf("SKIP: %s can't be set up here: %s\n", arguments[i], strerror(errno));
            return 77;
        }
    require(moor_init() == MOOR_SUCCESS);
    fake_t fake = {.reads_memory = true};
    moor_mpool_t *pool = fake_pool(&fake, NULL);
    char *page = map_pages(1);
    touch(pool, page, PAGE, 0);
    bool cached = is_cached(pool, page, PAGE, 0);
    require(!is_cached(pool, map_at(page, 1), PAGE, 0));
    moor_mpool_info_t info = info_of(pool);
    require(cached == info.caching && (cached || *info.reason));
    if (cached)
        printf("cached%s\n", moor_memory_support_level() & MOOR_MEMORY_RAW ? ", by userfaultfd" : "");
    else
        printf("uncached: %s\n", info.reason);
    return moor_mpool_destroy(pool) || moor_finalize();
}
