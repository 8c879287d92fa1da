/* What a YAML scalar means to Kubernetes, whose reader follows YAML 1.1, and how each node was written. */
#pragma once

#include "model/base/base.h"

/* Stands for a NUL in a C string. It is not valid UTF-8, so no real text is mistaken for it. */
#define ENCODED_NUL "\xC0\x80"
/* From here on, a double cannot be trusted to print as the integer that was read. */
#define LONG_INTEGER 1e15

/* The cJSON type of unquoted text. Sets `number` for cJSON_Number. */
int yaml_scalar_type(const char *text, double *number);
/* `tag` may be NULL. Returns NULL when the text is not what its tag says. */
cJSON *yaml_scalar_new(const char *text, size_t length, const char *tag, bool quoted);
/* The JSON spelling of a number, boolean or null, but YAML's for infinity and not-a-number. An integer of
 * up to 64 bits keeps all of its digits. */
char *yaml_scalar_format(const cJSON *scalar);

/* The line of a node that was read from YAML, or 0 when it is not known. In a mapping, that of its key. */
int yaml_line(const cJSON *node);
void yaml_set_line(cJSON *node, int line);
/* The text of a string, number or boolean as it was written, such as 007 or yes; otherwise NULL. */
const char *yaml_spelling(const cJSON *node);
/* For a number or boolean that has none yet. The memory comes from cJSON's allocator. */
void yaml_set_spelling(cJSON *node, const char *text, size_t length);
