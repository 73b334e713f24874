/* An mpool plugin that plugins.sh builds whole, old, new or damaged, as its macros say. */
#include <moor/component.h>

#include <stdio.h>

#ifdef ABI
#undef MOOR_ABI
#define MOOR_ABI ABI
#endif
#ifndef FRAMEWORK
#define FRAMEWORK mpool
#endif
#ifndef NAME
#define NAME probe
#endif
#ifndef DEFAULT
#define DEFAULT "7"
#endif

__attribute__((constructor)) static void announce(void)
{
    fputs("the plugin's code ran\n", stderr);
}

#ifdef MISSING_SYMBOL
void moor_call_of_the_future(void);
#endif

static moor_status_t pin(void *context, void *base, size_t length, uint32_t flags, void **handle)
{
    (void)context, (void)length, (void)flags;
#ifdef MISSING_SYMBOL
    moor_call_of_the_future();
#endif
    *handle = base;
    return MOOR_SUCCESS;
}

static moor_status_t unpin(void *context, void *base, size_t length, void *handle)
{
    (void)context, (void)base, (void)length, (void)handle;
    return MOOR_SUCCESS;
}

#ifdef OLD
/* What lies beyond each struct's size would do harm if it were read. */
static const struct old_param {
    const char *name;
    moor_param_type_t type;
    const char *default_value;
    int level;
    const char *help;
} params[] = {
    {"depth", MOOR_PARAM_INT, "7", 4, "A depth"}, {"width", MOOR_PARAM_SIZE, "1K", 5, "A width"}, {0}};
static const moor_mpool_ops_t ops = {offsetof(moor_mpool_ops_t, traits), pin, unpin, .traits = UINT32_MAX};
#else
static const moor_param_t params[] = {
    {"depth", MOOR_PARAM_INT, DEFAULT, 4, "A depth", .synonyms = "height", .flags = MOOR_PARAM_DEPRECATED},
    {"secret", MOOR_PARAM_BOOL, "no", 9, "A secret", .flags = MOOR_PARAM_INTERNAL},
    {0},
};
#ifdef NO_OPS_SIZE
static const moor_mpool_ops_t ops = {0, pin, unpin};
#else
static const moor_mpool_ops_t ops = {sizeof ops, pin, unpin};
#endif
#endif

#if defined OLD
__attribute__((section(".note.moor"), used, aligned(4))) static const moor_stamp_note_t note = {
    sizeof MOOR_STAMP_OWNER,
    sizeof(moor_stamp_t),
    MOOR_STAMP_TYPE,
    MOOR_STAMP_OWNER,
    {MOOR_ABI, "mpool", "probe"}};
const moor_component_t mca_mpool_probe_component = {offsetof(moor_component_t, ops) + sizeof(void *),
                                                    MOOR_ABI,
                                                    sizeof *params,
                                                    "mpool",
                                                    "probe",
                                                    .priority = 99,
                                                    .params = (const moor_param_t *)params,
                                                    .ops = &ops};
#elif defined NO_STAMP
const void *const mca_mpool_probe_component[] = {params, &ops};
#else
#define TEXT(word) #word
#define DEFINE(framework, name)                                                                       \
    MOOR_COMPONENT(framework, name, TEXT(name), .version = "1.2.3", .priority = 99, .params = params, \
                   .ops = &ops)
DEFINE(FRAMEWORK, NAME);
#endif
