/* A library that wraps free, as a heap profiler might, and goes straight to libc's. */
#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <stddef.h>

static void (*libc_free)(void *block);

__attribute__((constructor)) static void find_libc(void)
{
    libc_free = (void (*)(void *))dlsym(dlopen(LIBC_SO, RTLD_NOW | RTLD_NOLOAD), "free");
}

__attribute__((visibility("default"))) void free(void *block);
void free(void *block)
{
    if (libc_free)
        libc_free(block);
}
