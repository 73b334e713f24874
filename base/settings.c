/* What users have set for the whole process, by name and as text. */
#include "base/settings.h"

#include "base/error.h"

#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

static setting_t *settings;

static void remove_at(setting_t **link)
{
    setting_t *setting = *link;
    *link = setting->next;
    free(setting);
}

static const char *store(char **cursor, span_t text)
{
    char *copy = memcpy(*cursor, text.start, text.length);
    copy[text.length] = '\0';
    *cursor += text.length + 1;
    return copy;
}

static setting_t *setting_create(setting_rank_t rank, span_t name, span_t value, span_t source)
{
    setting_t *setting = calloc(1, sizeof *setting + name.length + value.length + source.length + 3);
    if (!setting)
        return NULL;
    char *cursor = setting->storage;
    setting->rank = rank;
    setting->name = store(&cursor, name);
    setting->value = store(&cursor, value);
    setting->source = store(&cursor, source);
    return setting;
}

moor_status_t settings_put(setting_rank_t rank, span_t name, const char *value, const char *source)
{
    if (name.length > SETTING_NAME_MAX ||
        (value && strnlen(value, SETTING_VALUE_MAX + 1) > SETTING_VALUE_MAX))
        return moor_fail(MOOR_ERR_BAD_PARAM,
                         "%.*s (from %s) is too long: a name may have %d bytes, and a value %d",
                         SPAN_ARGS(name), source, SETTING_NAME_MAX, SETTING_VALUE_MAX);
    setting_t *setting = value ? setting_create(rank, name, span_of(value), span_of(source)) : NULL;
    if (value && !setting)
        return fail_no_memory();
    setting_t **link = &settings;
    while (*link)
        if ((*link)->rank == rank && name_is(name, (*link)->name))
            remove_at(link);
        else
            link = &(*link)->next;
    *link = setting;
    return MOOR_SUCCESS;
}

const setting_t *settings_get(const char *name)
{
    const setting_t *best = NULL;
    for (const setting_t *setting = settings; setting; setting = setting->next)
        if (name_is(span_of(name), setting->name) && (!best || setting->rank > best->rank))
            best = setting;
    return best;
}

setting_t *settings_first(void)
{
    return settings;
}

static moor_status_t read_environment(void)
{
    static const char prefix[] = "MOOR_MCA_";
    moor_status_t status = MOOR_SUCCESS;
    for (char **variable = environ; variable && *variable && !status; variable++) {
        if (strncmp(*variable, prefix, strlen(prefix)) != 0)
            continue;
        const char *name = *variable + strlen(prefix), *equals = strchr(name, '=');
        if (equals && equals[1]) /* shells make it hard to tell empty from unset */
            status = settings_put(RANK_ENVIRONMENT, (span_t){name, (size_t)(equals - name)}, equals + 1,
                                  "the environment");
    }
    return status;
}

moor_status_t settings_reload(void)
{
    for (setting_t **link = &settings; *link;)
        if ((*link)->rank != RANK_CALL)
            remove_at(link);
        else
            link = &(*link)->next;
    return getauxval(AT_SECURE) ? MOOR_SUCCESS : read_environment(); /* set-uid: it could load any plugin */
}
