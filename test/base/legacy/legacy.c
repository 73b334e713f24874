/* A component whose parameters have a history. It declines, with its depth as the reason. */
#include <moor/component.h>

static const moor_param_t params[] = {
    {"depth", MOOR_PARAM_INT, "4", 4, "How deep", .min = 1, .max = 64, .synonyms = "queue_len,qlen",
     .flags = MOOR_PARAM_SYNONYMS_DEPRECATED},
    {"colour", MOOR_PARAM_STRING, "red", 4, "Which colour", .synonyms = "color"},
    {"turbo", MOOR_PARAM_BOOL, "false", 9, "It has no effect",
     .flags = MOOR_PARAM_DEPRECATED | MOOR_PARAM_INTERNAL},
    {0},
};

static moor_status_t query(const moor_config_t *config)
{
    return moor_fail(MOOR_ERR_NOT_SUPPORTED, "depth is %s", moor_config_text(config, "depth"));
}

static const moor_mpool_ops_t ops = {.size = sizeof ops};

MOOR_COMPONENT(mpool, legacy, "legacy", .params = params, .query = query, .ops = &ops);
