/* Tables of parameters, and their values for one object. */
#include "base/param.h"

#include "base/error.h"
#include "base/value.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A list with a node for each parameter. A component's own come first, and so hide the base's. */
struct moor_config {
    moor_config_t *next;
    const char *name;
    uint64_t number;
    char text[];
};

typedef struct choice {
    const char *text, *source;
} choice_t;

param_name_t param_full_name(const param_group_t *group, const moor_param_t *param)
{
    param_name_t name;
    if (group->component)
        snprintf(name.text, sizeof name.text, "%s_%s_%s", group->framework, group->component, param->name);
    else
        snprintf(name.text, sizeof name.text, "%s", group->framework);
    for (char *hyphen = name.text; (hyphen = strchr(hyphen, '-'));)
        *hyphen = '_';
    return name;
}

const moor_param_t *param_find(const param_group_t *group, const char *name, suggestion_t *suggestion)
{
    for (const moor_param_t *param = group->params; param->name; param++) {
        param_name_t full = param_full_name(group, param);
        if (name_is(span_of(name), full.text))
            return param;
        suggestion_offer(suggestion, full.text);
    }
    return NULL;
}

/* The order of precedence. */
static choice_t choose(const moor_param_t *param, const char *name, const hints_t *hints)
{
    const char *hinted = hints_get(hints, param->name);
    if (hinted)
        return (choice_t){hinted, "the hints"};
    const setting_t *setting = settings_get(name);
    if (setting)
        return (choice_t){setting->value, setting->source};
    return (choice_t){param->default_value, "default"};
}

void param_describe(const param_group_t *group, const moor_param_t *param, bool writable,
                    void (*each)(void *context, const moor_param_info_t *info), void *context)
{
    param_name_t name = param_full_name(group, param);
    choice_t choice = choose(param, name.text, NULL);
    moor_param_info_t info = {
        .size = sizeof info,
        .framework = group->framework,
        .component = group->component ? group->component : "base",
        .name = name.text,
        .type = value_type_name(param->type),
        .value = choice.text,
        .default_value = param->default_value,
        .source = choice.source,
        .keywords = param->keywords ? param->keywords : "",
        .help = param->help,
        .level = param->level,
        .writable = writable,
        .synonyms = "",
        .min = param->min,
        .max = param->max,
        .file = "",
    };
    each(context, &info);
}

static bool has_key(const param_group_t *group, suggestion_t *key)
{
    for (const moor_param_t *param = group ? group->params : NULL; param && param->name; param++) {
        if (name_is(key->name, param->name))
            return true;
        suggestion_offer(key, param->name);
    }
    return false;
}

bool param_has(const param_group_t *group, const char *name)
{
    return has_key(group, &(suggestion_t){.name = span_of(name)});
}

moor_status_t config_check_hints(const param_group_t *base, const param_group_t *own, const hints_t *hints)
{
    for (size_t i = 0; hints && i < hints->count; i++) {
        suggestion_t key = {.name = span_of(hints->items[i].key)};
        if (!has_key(own, &key) && !has_key(base, &key))
            return moor_fail(MOOR_ERR_BAD_PARAM, "unknown hint '%.*s'%s", SPAN_ARGS(key.name),
                             key.text[0] ? key.text : "; moor_info --all lists the parameters");
    }
    return MOOR_SUCCESS;
}

static moor_status_t settle(const param_group_t *group, const hints_t *hints, moor_config_t **config)
{
    for (const moor_param_t *param = group->params; param->name; param++) {
        param_name_t name = param_full_name(group, param);
        choice_t choice = choose(param, name.text, hints);
        value_t value;
        moor_status_t status = value_parse(param, name.text, choice.text, choice.source, &value);
        if (status)
            return status;
        moor_config_t *node = calloc(1, sizeof *node + value.text.length + 1);
        if (!node)
            return fail_no_memory();
        node->next = *config;
        node->name = param->name;
        node->number = value.number;
        memcpy(node->text, value.text.start, value.text.length);
        *config = node;
    }
    return MOOR_SUCCESS;
}

moor_status_t config_create(const param_group_t *base, const param_group_t *own, const hints_t *hints,
                            moor_config_t **config)
{
    moor_config_t *list = NULL;
    moor_status_t status = config_check_hints(base, own, hints);
    if (!status)
        status = settle(base, hints, &list);
    if (!status && own)
        status = settle(own, hints, &list);
    if (status)
        config_free(list);
    else
        *config = list;
    return status;
}

void config_free(moor_config_t *config)
{
    while (config) {
        moor_config_t *next = config->next;
        free(config);
        config = next;
    }
}

static const moor_config_t *find_node(const moor_config_t *config, const char *name)
{
    while (config && !name_is(span_of(name), config->name))
        config = config->next;
    return config;
}

uint64_t moor_config_number(const moor_config_t *config, const char *name)
{
    const moor_config_t *node = find_node(config, name);
    return node ? node->number : 0;
}

const char *moor_config_text(const moor_config_t *config, const char *name)
{
    const moor_config_t *node = find_node(config, name);
    return node ? node->text : "";
}
