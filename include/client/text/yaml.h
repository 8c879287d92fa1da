/* YAML and JSON text to cJSON and back, typed as Kubernetes types it. */
#pragma once

#include "model/base/base.h"

/* Reads the first document of a YAML or JSON file; an empty file gives a JSON null. Errors start "NAME:LINE: ". */
cJSON *yaml_read(const char *name, const char *bytes, size_t length, GError **error);
cJSON *yaml_read_file(const char *path, GError **error);
/* For forester's own files, where nothing may be lost silently: keys such as `no` or 1.10 stay as written, and a
 * repeated key or a second document is an error. */
cJSON *yaml_read_strict(const char *name, const char *bytes, size_t length, GError **error);

/* The line that a node read from YAML stood on, or 0 when it is not known. In a mapping, that of its key. */
int yaml_line(const cJSON *node);
/* The text of a string, number or boolean as the YAML had it, such as 007 or yes; otherwise NULL. */
const char *yaml_spelling(const cJSON *node);

/* Block-style YAML that reads back as the same value, and in which no control character is raw. */
char *yaml_write(const cJSON *value);
