/* What reading with cJSON needs on top: speed for short-lived values, and Kubernetes' rule for repeated keys. */
#pragma once

#include "model/base/base.h"

/* Memory for one parsed value at a time. Most of cJSON's time otherwise goes to malloc and free. */
struct json_arena;

struct json_arena *json_arena_new(void);
void json_arena_free(struct json_arena *arena);

/* Parses the whole text, which is followed by a NUL. The value belongs to the arena and lasts until its next parse.
 * On failure, returns NULL and points `error_text` into the text. */
cJSON *json_arena_parse(struct json_arena *arena, const char *text, size_t length, const char **error_text);

/* Of members with the same key, keeps the last. `discard` is cJSON_Delete, or NULL for a value in an arena. */
void json_keep_last_keys(cJSON *object, void (*discard)(cJSON *));
void json_keep_last_keys_throughout(cJSON *value, void (*discard)(cJSON *));
