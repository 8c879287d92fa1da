/* What reading with cJSON needs on top: exact values, speed, and Kubernetes' rule for repeated keys. */
#pragma once

#include "model/base/base.h"

/* cJSON alone rounds a long integer and cuts a string at a NUL. These two keep both, in the form that the YAML
 * functions use, so a value passes unchanged between JSON and YAML. NULL if the text is not JSON. */
cJSON *json_parse_exact(const char *text, size_t length);
char *json_print_exact(const cJSON *value);

/* Prepares JSON text for cJSON: invalid UTF-8 becomes U+FFFD, and \u0000 becomes ENCODED_NUL. */
char *json_repair_text(const char *text, size_t length);

/* Memory for one parsed value at a time. Most of cJSON's time otherwise goes to malloc and free. */
struct json_arena;

struct json_arena *json_arena_new(void);
void json_arena_free(struct json_arena *arena);

/* Parses the whole text, which is followed by a NUL. The value belongs to the arena and lasts until its next parse.
 * Long integers are rounded unless `exact`. On failure, returns NULL and points `error_at` into the text. */
cJSON *json_arena_parse(struct json_arena *arena, const char *text, size_t length, bool exact, const char **error_at);

/* Of members with the same key, keeps the last. `discard` is cJSON_Delete, or NULL for a value in an arena. */
void json_keep_last_keys(cJSON *object, void (*discard)(cJSON *));
void json_keep_last_keys_throughout(cJSON *value, void (*discard)(cJSON *));
