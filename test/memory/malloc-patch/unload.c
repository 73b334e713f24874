/* A thread loads Moor as Python's ctypes would, uses it, unloads it and exits. Nothing links with it. */
#include <moor/moor.h>

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define require(condition) \
    ((condition) ? (void)0 : (printf("not ok line %d: %s\n", __LINE__, #condition), exit(1)))

#define CALL(function, ...) ((__typeof__(&(function)))dlsym(moor, #function))(__VA_ARGS__)

static int heard;

static void hear(void *buf, size_t length, void *cbdata, bool from_alloc)
{
    (void)length, (void)from_alloc;
    __atomic_fetch_add(&heard, buf == cbdata, __ATOMIC_RELAXED);
}

static void *map_page(void)
{
    void *page = mmap(NULL, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    require(page != MAP_FAILED);
    return page;
}

static void *use_moor(void *context)
{
    void *moor = dlopen(".libs/libmoor.so", RTLD_NOW | RTLD_LOCAL), *page = map_page();
    require(moor && !dlsym(RTLD_DEFAULT, "moor_init"));
    require(CALL(moor_init) == MOOR_SUCCESS);
    if (!CALL(moor_memory_support_level) && strstr(CALL(moor_last_error), "does not go through libc")) {
        printf("SKIP: unload: %s\n", CALL(moor_last_error));
        exit(77);
    }
    require(CALL(moor_memory_register_release, hear, page) == MOOR_SUCCESS);
    require(munmap(page, 1) == 0 && __atomic_load_n(&heard, __ATOMIC_RELAXED));
    require(CALL(moor_memory_unregister_release, hear, page) == MOOR_SUCCESS);
    require(CALL(moor_finalize) == MOOR_SUCCESS && dlclose(moor) == 0);
    return context;
}

static void read_handlers(struct sigaction actions[NSIG])
{
    for (int signal = 1; signal < NSIG; signal++)
        sigaction(signal, NULL, &actions[signal]);
}

int main(void)
{
    static struct sigaction before[NSIG], after[NSIG];
    setenv("MOOR_MCA_memory", "malloc-patch", 1);
    read_handlers(before);
    for (int round = 0; round < 2; round++) {
        pthread_t thread;
        heard = 0;
        require(pthread_create(&thread, NULL, use_moor, NULL) == 0 && pthread_join(thread, NULL) == 0);
        require(munmap(map_page(), 1) == 0);
    }
    read_handlers(after);
    for (int signal = 1; signal < NSIG; signal++)
        require(after[signal].sa_handler == before[signal].sa_handler);
    puts("ok unloading_leaves_munmap_working_and_no_signal_handler");
    return 0;
}
