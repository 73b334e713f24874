/* x86-64 code that is not as glibc has it: each test rewrites some of libc, in a child. */
#include "ear.h"

#include <gnu/lib-names.h>
#include <sched.h>
#include <sys/syscall.h>

/* As other patchers do it. */
static void rewrite(uint8_t *at, const void *bytes, size_t length)
{
    uint8_t *page = at - (uintptr_t)at % PAGE;
    require(mprotect(page, (size_t)(at - page) + length, PROT_READ | PROT_WRITE | PROT_EXEC) == 0);
    memcpy(at, bytes, length);
    require(mprotect(page, (size_t)(at - page) + length, PROT_READ | PROT_EXEC) == 0);
}

static uint8_t *in_libc(const char *name)
{
    return dlsym(dlopen(LIBC_SO, RTLD_NOLOAD | RTLD_LAZY), name);
}

/* Turns `mov $number, %eax` into `xor %eax, %eax; mov $number, %al; nop`. */
static void disguise(uint8_t *at)
{
    rewrite(at, (const uint8_t[]){0x31, 0xc0, 0xb0, at[1], 0x90}, 5);
}

typedef struct wrapper {
    const char *name;
    int32_t number;
} wrapper_t;

/* The last `mov` or `push` of the number, so that a function with two sites keeps one that is known. */
static uint8_t *last_site(const wrapper_t *wrapper)
{
    Dl_info info;
    const ElfW(Sym) * symbol;
    uint8_t *function = in_libc(wrapper->name);
    require(dladdr1(function, &info, (void **)&symbol, RTLD_DL_SYMENT));
    uint8_t *at = function + symbol->st_size - 5;
    while ((*at != 0xb8 && *at != 0xb9 && *at != 0x68) ||
           memcmp(at + 1, &wrapper->number, sizeof wrapper->number) != 0)
        require(at-- > function);
    return at;
}

static void disguise_wrapper(void *context)
{
    const wrapper_t *wrapper = context;
    char reason[96];
    snprintf(reason, sizeof reason, " %s in libc.so.6 has a shape that it does not know", wrapper->name);
    disguise(last_site(wrapper));
    require_that_it_declines(reason);
}

static void an_unknown_shape_in_any_wrapper_is_declined_by_name(void **state)
{
    wrapper_t wrappers[] = {
        {"mmap", SYS_mmap},
        {"munmap", SYS_munmap},
        {"mremap", SYS_mremap},
        {"madvise", SYS_madvise},
        {"posix_madvise", SYS_madvise},
        {"process_madvise", 440},
        {"remap_file_pages", SYS_remap_file_pages},
        {"brk", SYS_brk},
        {"shmat", SYS_shmat},
        {"shmdt", SYS_shmdt},
        {"truncate", SYS_truncate},
        {"ftruncate", SYS_ftruncate},
        {"fallocate", SYS_fallocate},
        {"mprotect", SYS_mprotect},
    };
    for (size_t i = 0; i < COUNT_OF(wrappers); i++)
        if (in_libc(wrappers[i].name))
            assert_int_equal(run_in_child(disguise_wrapper, &wrappers[i]), 0);
}

static void disguise_loaders_munmap(void *context)
{
    static const uint8_t shape[] = {0xb8, SYS_munmap, 0, 0, 0, 0x0f, 0x05, 0x48, 0x3d, 0x01, 0xf0};
    text_t loader = text_of("/ld-linux");
    uint8_t *site = memmem(loader.start, loader.length, shape, sizeof shape);
    require(site);
    disguise(site);
    require_that_it_declines("munmap in " LD_SO " has a shape");
}

static void an_unknown_shape_in_the_loader_is_declined(void **state)
{
    assert_int_equal(run_in_child(disguise_loaders_munmap, NULL), 0);
}

/* A page end that lies well inside one of the RPC functions, which nothing here calls. */
static uint8_t *spare_page_end(void)
{
    text_t libc = text_of("/libc.so");
    for (uint8_t *end = libc.start + PAGE; end < libc.start + libc.length; end += PAGE) {
        Dl_info before, after;
        if (dladdr(end - 16, &before) && dladdr(end + 16, &after) && before.dli_sname &&
            before.dli_saddr == after.dli_saddr &&
            (strstr(before.dli_sname, "xdr") || strstr(before.dli_sname, "clnt") ||
             strstr(before.dli_sname, "svc")))
            return end;
    }
    _exit(CANNOT);
}

static long (*planted)(void *address, size_t length, int advice);
static atomic_bool is_running, is_over;

static void *call_planted(void *page)
{
    for (; !is_over; is_running = true)
        require(planted(page, PAGE, MADV_DONTNEED) == 0);
    return NULL;
}

typedef struct planting {
    const char *code;
    size_t length, on_first_page;
} planting_t;

static void patch_across_page_end(void *context)
{
    const planting_t *planting = context;
    static ear_t ear;
    pthread_t thread;
    uint8_t *at = spare_page_end() - planting->on_first_page;
    rewrite(at, planting->code, planting->length);
    *(void **)&planted = at;
    require(pthread_create(&thread, NULL, call_planted, map_pages(1)) == 0);
    while (!is_running)
        sched_yield();
    listen_to_new_page(&ear);
    is_over = true;
    pthread_join(thread, NULL);
    require(planted(ear.page, PAGE, MADV_DONTNEED) == 0 && ear.heard && ear.page[0] == 0);
}

#define PLANTING(code)         \
    {                          \
        code, sizeof(code) - 1 \
    }

/* Two shapes of site, as a madvise. */
static void a_site_across_a_page_end_is_patched_under_a_running_thread(void **state)
{
    planting_t plantings[] = {
        PLANTING("\xb8\x1c\0\0\0\x0f\x05\xc3"),
        PLANTING("\xb8\x1c\0\0\0\x41\x83\xca\x40\x0f\x05\xc3"),
    };
    for (planting_t *planting = plantings; planting < plantings + COUNT_OF(plantings); planting++)
        for (planting->on_first_page = 1; planting->on_first_page <= 6; planting->on_first_page++)
            in_child(patch_across_page_end, planting, "libc has no spare page end");
}

/* mmap's second site takes no address, so what shows its hook is that Moor learns which file is mapped. */
static void map_through_planted_site(void *context)
{
    const planting_t *planting = context;
    static ear_t ear;
    char *(*map)(void *address, size_t length, long protection, long flags, long fd, long offset);
    uint8_t *at = spare_page_end() - planting->on_first_page;
    rewrite(at, planting->code, planting->length);
    *(void **)&map = at;
    require(moor_memory_register_release(hear, &ear) == MOOR_SUCCESS);
    int file = memfd_create("test", 0);
    require(ftruncate(file, (off_t)PAGE) == 0);
    ear.page = map(NULL, PAGE, PROT_READ, MAP_SHARED, file, 0);
    require((uintptr_t)ear.page < UINT32_MAX && ftruncate(file, 0) == 0 && ear.heard);
}

static void the_second_site_of_an_old_mmap_is_patched(void **state)
{
    planting_t planting = PLANTING("\x49\x89\xca\xb9\x09\0\0\0\x31\xff\x41\x83\xca\x40\x89\xc8\x0f\x05\xc3");
    for (planting.on_first_page = 3; planting.on_first_page <= 7; planting.on_first_page++)
        in_child(map_through_planted_site, &planting, "libc has no spare page end");
}

static void disguise_after_start(void *context)
{
    static fake_t fake;
    moor_mpool_t *pool = fake_pool(&fake, NULL);
    char *page = map_pages(1);
    uint8_t *site = context, patch[5];
    touch(pool, page, PAGE, 0);
    require(is_cached(pool, page, PAGE, 0));

    memcpy(patch, site, sizeof patch);
    rewrite(site, "\x90\x90\x90\x90\x90", sizeof patch);
    require(!is_cached(pool, page, PAGE, 0));
    touch(pool, page, PAGE, 0);
    require(!is_cached(pool, page, PAGE, 0));
    require(moor_memory_watch(page, PAGE) == MOOR_ERR_NOT_SUPPORTED &&
            strstr(moor_last_error(), "shmdt in libc"));

    rewrite(site, patch, sizeof patch);
    touch(pool, page, PAGE, 0);
    require(is_cached(pool, page, PAGE, 0));
}

static void nothing_is_cached_while_a_later_change_hides_a_patch(void **state)
{
    assert_int_equal(run_in_child(disguise_after_start, last_site(&(wrapper_t){"shmdt", SYS_shmdt})), 0);
}

static int peers_calls;

/* A patcher that makes its system call with an instruction of its own. */
static long peers_madvise(void *address, size_t length, long advice)
{
    long result = SYS_madvise;
    peers_calls++;
    __asm__ volatile("syscall"
                     : "+a"(result)
                     : "D"(address), "S"(length), "d"(advice)
                     : "rcx", "r11", "memory");
    return result;
}

typedef struct rival {
    const char *load, *jump; /* the bytes before and after the address */
    bool comes_first;
} rival_t;

static void require_heard(ear_t *ear, int by_peer)
{
    int (*volatile advise)(void *, size_t, int) = madvise; /* the compiler takes madvise for a leaf */
    ear->heard = peers_calls = 0;
    require(advise(ear->page, PAGE, MADV_DONTNEED) == 0 && ear->heard && peers_calls == by_peer);
}

static void patch_and_restore(void *context)
{
    const rival_t *rival = context;
    static ear_t ear;
    long (*target)(void *, size_t, long) = peers_madvise;
    uint8_t *function = in_libc("madvise"), found[13], jump[13] = {0};
    memcpy(mempcpy(mempcpy(jump, rival->load, 2), (const void *)&target, 8), rival->jump, 3);
    if (!rival->comes_first)
        listen_to_new_page(&ear);
    memcpy(found, function, sizeof found);
    rewrite(function, jump, sizeof jump);
    if (rival->comes_first)
        listen_to_new_page(&ear);
    require_heard(&ear, 1);
    rewrite(function, found, sizeof found);
    require_heard(&ear, 0);
}

static void a_patcher_may_bypass_libc_and_later_restore_what_it_found(void **state)
{
    for (int first = 0; first < 2; first++) {
        assert_int_equal(run_in_child(patch_and_restore, &(rival_t){"\x48\xb8", "\xff\xe0", first}), 0);
        assert_int_equal(run_in_child(patch_and_restore, &(rival_t){"\x49\xbb", "\x41\xff\xe3", first}), 0);
    }
}

int main(void)
{
    choose_malloc_patch();
    const struct CMUnitTest tests[] = {
        TEST(an_unknown_shape_in_any_wrapper_is_declined_by_name),
        TEST(an_unknown_shape_in_the_loader_is_declined),
        TEST(a_site_across_a_page_end_is_patched_under_a_running_thread),
        TEST(the_second_site_of_an_old_mmap_is_patched),
        TEST(nothing_is_cached_while_a_later_change_hides_a_patch),
        TEST(a_patcher_may_bypass_libc_and_later_restore_what_it_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
