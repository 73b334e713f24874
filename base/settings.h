/* What users have set for the whole process, by name and as text. All of it needs the base lock. */
#ifndef BASE_SETTINGS_H
#define BASE_SETTINGS_H

#include "base/text.h"

#include <moor/core.h>

enum {
    SETTING_NAME_MAX = 128,
    SETTING_VALUE_MAX = 16384
};

/* A higher rank wins. */
typedef enum {
    RANK_ENVIRONMENT,
    RANK_CALL
} setting_rank_t;

typedef struct setting {
    struct setting *next;
    setting_rank_t rank;
    const char *name, *value;
    const char *source; /* for messages: "the environment" */
    bool warned;        /* of its unknown name */
    char storage[];
} setting_t;

/* Replaces what that rank had for the name; a NULL value only removes it. */
moor_status_t settings_put(setting_rank_t rank, span_t name, const char *value, const char *source);

/* The setting that wins for a name, or NULL. */
const setting_t *settings_get(const char *name);

setting_t *settings_first(void);

/* Forgets all but what moor_param_set() gave, and reads the environment. */
moor_status_t settings_reload(void);

#endif
