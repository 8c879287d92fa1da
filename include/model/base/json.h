/* Building JSON, and merge patches (RFC 7386). */
#pragma once

#include "model/base/base.h"

/* Adds nothing when `text` is NULL. */
void json_add_text(cJSON *object, const char *key, const char *text);
void json_add_text_or_null(cJSON *object, const char *key, const char *text);
/* Takes `value`, and adds it unless it is an empty object or array. */
void json_add_filled(cJSON *object, const char *key, cJSON *value);
void json_add_names(cJSON *json, const char *key, const GPtrArray *names);
cJSON *json_append_object(cJSON *array);
/* The object under `key`, made if absent. */
cJSON *json_section(cJSON *object, const char *key);

void json_merge(cJSON *target, const cJSON *patch);
/* The fields of `document` that `patch` touches, in the patch's shape, with null for those it lacks. */
cJSON *json_touched(const cJSON *document, const cJSON *patch);

/* One line of valid UTF-8 in which no control character is raw. */
char *json_print(const cJSON *value);
/* Likewise, indented. */
char *json_print_pretty(const cJSON *value);

/* A JSON value that several owners hold, and none changes. */
struct shared_json {
    cJSON *value;
};

/* Takes the value. The other two accept NULL. */
struct shared_json *shared_json_new(cJSON *value);
struct shared_json *shared_json_ref(struct shared_json *shared);
void shared_json_unref(struct shared_json *shared);
AUTO_FREE(shared_json, shared_json_unref)
