/* Reaches Moor only through another library: one that is linked, or one that a thread loads and unloads. */
#include "middle.h"

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#define require(condition) \
    ((condition) ? (void)0 : (printf("line %d: not true: %s\n", __LINE__, #condition), exit(1)))

static int unmap(void *page, size_t length)
{
    return munmap(page, length);
}

static void *use_library(void *unused)
{
#ifdef LINKED
    require(middle_run(unmap) == 0);
#else
    void *library = dlopen("test/stress/.libs/libmiddle.so", RTLD_NOW | RTLD_LOCAL);
    require(library && !dlsym(RTLD_DEFAULT, "moor_init"));
    require(((__typeof__(&middle_run))dlsym(library, "middle_run"))(unmap) == 0 && dlclose(library) == 0);
#endif
    return unused;
}

static void read_handlers(struct sigaction actions[NSIG])
{
    for (int signal = 1; signal < NSIG; signal++)
        sigaction(signal, NULL, &actions[signal]);
}

int main(void)
{
    static struct sigaction before[NSIG], after[NSIG];
    read_handlers(before);
    for (int round = 0; round < 2; round++) {
        pthread_t thread;
        require(pthread_create(&thread, NULL, use_library, NULL) == 0 && pthread_join(thread, NULL) == 0);
        require(munmap(mmap(NULL, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1) == 0);
    }
    read_handlers(after);
    for (int signal = 1; signal < NSIG; signal++)
        require(after[signal].sa_handler == before[signal].sa_handler);
    puts("releases were seen, and nothing is left behind");
    return 0;
}
