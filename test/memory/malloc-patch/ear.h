/* What malloc-patch's tests share. A patch is for good, so each test installs it in a child. */
#ifndef TEST_MALLOC_PATCH_EAR_H
#define TEST_MALLOC_PATCH_EAR_H

#include "support.h"

#include <dlfcn.h>
#include <link.h>

/* A child's exit status, when this machine can't do what the test needs. */
enum {
    CANNOT = 77
};

#define in_child(body, context, why_skip)         \
    do {                                          \
        int status = run_in_child(body, context); \
        if (status == CANNOT)                     \
            skip_because("%s", why_skip);         \
        assert_int_equal(status, 0);              \
    } while (0)

/* It counts the reports of one page, but not those of all memory. */
typedef struct ear {
    char *page;
    atomic_int heard;
} ear_t;

static inline void hear(void *buf, size_t length, void *cbdata, bool from_alloc)
{
    ear_t *ear = cbdata;
    if (buf && (uintptr_t)ear->page - (uintptr_t)buf < length)
        ear->heard++;
}

static inline void listen_to_new_page(ear_t *ear)
{
    ear->page = map_pages(1);
    require(moor_memory_register_release(hear, ear) == MOOR_SUCCESS);
}

static inline void require_that_munmap_is_heard(void)
{
    static ear_t ear;
    listen_to_new_page(&ear);
    require(munmap(ear.page, PAGE) == 0 && ear.heard);
}

/* The executable segment of libc or of the loader. */
typedef struct text {
    const char *name;
    uint8_t *start;
    size_t length;
} text_t;

static inline int match_text(struct dl_phdr_info *object, size_t size, void *context)
{
    text_t *text = context;
    for (size_t i = 0; strstr(object->dlpi_name, text->name) && i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_X))
            *text =
                (text_t){text->name, (uint8_t *)(object->dlpi_addr + segment->p_vaddr), segment->p_filesz};
    }
    return text->start != NULL;
}

static inline text_t text_of(const char *name)
{
    text_t text = {name, NULL, 0};
    require(dl_iterate_phdr(match_text, &text));
    return text;
}

/* It gives this reason, and neither libc nor the loader has changed. */
static inline void require_that_it_declines(const char *reason)
{
    text_t libc = text_of("/libc.so"), loader = text_of("/ld-linux");
    uint8_t *copy = malloc(libc.length + loader.length);
    require(copy);
    memcpy(mempcpy(copy, libc.start, libc.length), loader.start, loader.length);
    require(moor_memory_support_level() == 0 && strstr(moor_last_error(), reason));
    require(!memcmp(copy, libc.start, libc.length) &&
            !memcmp(copy + libc.length, loader.start, loader.length));
    free(copy);
}

static inline void try_to_patch(void *context)
{
    require(moor_init() == MOOR_SUCCESS);
    if (moor_memory_support_level() ||
        !(strstr(moor_last_error(), "does not go through libc") || strstr(moor_last_error(), "host forbids")))
        return;
    printf("SKIP: %s: %s\n", program_invocation_short_name, moor_last_error());
    fflush(stdout);
    _exit(CANNOT);
}

/* Selects it alone. It exits only where the host is against patching: any other refusal fails the tests. */
static inline void choose_malloc_patch(void)
{
    setenv("MOOR_MCA_memory", "malloc-patch", 1);
    if (run_in_child(try_to_patch, NULL) == CANNOT)
        exit(CANNOT);
}

#endif
