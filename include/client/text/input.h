/* What the readers of YAML and JSON share: their limits, and their errors. */
#pragma once

#include "model/base/base.h"

#include <stdio.h>

/* Far above real use: etcd stores no object over 1.5 MiB. docs/files.md states them. */
enum {
    MEBIBYTE = 1024 * 1024,
    MAX_FILE_MIB = 1024,
    MAX_OBJECT_MIB = 32,
    MAX_OBJECT_BYTES = MAX_OBJECT_MIB * MEBIBYTE,
    VALUE_BYTES = 64, /* what each value adds to an object's size beside its text, as it does in memory */
    MAX_NESTING = 200,
};

/* Sets an ERROR_INPUT that reads "NAME:LINE: CAUSE", or "NAME: CAUSE" for line 0, and returns false. */
bool input_fail(GError **error, const char *name, int line, const char *format, ...) G_GNUC_PRINTF(4, 5);
/* The parts of an error that input_fail set. */
int input_error_line(const GError *error);
const char *input_error_cause(const GError *error);

/* Like g_file_get_contents, but fails on a file larger than MAX_OBJECT_BYTES. */
GString *input_read_file(const char *path, GError **error);
GString *input_read_stream(const char *path, FILE *file, GError **error);
/* Reads the next part of a file of up to MAX_FILE_MIB. `length` is 0 at the end, and `total` counts all parts. */
bool input_read_part(const char *name, FILE *file, char *buffer, size_t size, size_t *length, size_t *total,
                     GError **error);

/* Text pasted from a web page has characters that look like a space, or like nothing. Returns the first one that
 * stands where YAML needs a real space: in the indentation, or after a colon or a dash. NULL if there is none. */
const char *input_find_false_space(const char *text, size_t length);
bool input_is_invisible(const char *character);
/* Such as "a no-break space (U+00A0)". */
char *input_character_name(const char *character);
