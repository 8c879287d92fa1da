/* What the readers of YAML and JSON share: their limits, and the form of their errors. */
#pragma once

#include "model/base/base.h"

#include <stdio.h>

#define INPUT_BOM "\xEF\xBB\xBF"

/* Far above real use: etcd stores no object over 1.5 MiB. docs/files.md states them. */
enum {
    MEBIBYTE = 1024 * 1024,
    MAX_FILE_MIB = 1024,
    MAX_OBJECT_MIB = 32,
    MAX_OBJECT_BYTES = MAX_OBJECT_MIB * MEBIBYTE,
    VALUE_BYTES = 64, /* what each value adds to an object's size beside its text, as it does in memory */
    MAX_NESTING = 200,
};

/* Sets an ERROR_INPUT that starts "NAME:LINE: ", or "NAME: " for line 0, and returns false. */
bool input_fail(GError **error, const char *name, int line, const char *format, ...) G_GNUC_PRINTF(4, 5);
/* The reverse: what such an error says after its place. */
const char *input_cause(const GError *error, const char *name, int *line);

/* Like g_file_get_contents, but also gives up past MAX_OBJECT_BYTES. */
GString *input_read_file(const char *path, GError **error);
GString *input_read_stream(const char *path, FILE *file, GError **error);

/* The first character in UTF-8 text that looks like a space or like nothing, as pasted text has them; or NULL. */
const char *input_find_invisible(const char *text, size_t length);
/* Such as "a no-break space (U+00A0)". */
char *input_invisible_name(const char *character);

/* The length of the UTF-8 byte order mark that the text starts with, or 0. */
size_t input_bom_length(const char *bytes, size_t length);
/* Whether the text starts as a JSON object does. */
bool input_starts_as_json(const char *bytes, size_t length);
