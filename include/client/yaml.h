/* YAML and JSON text to cJSON and back, typed as Kubernetes types it. */
#pragma once

#include "model/base.h"

/* Reads the first document of a YAML or JSON file; an empty file gives a JSON null. Errors start "NAME:LINE: ". */
cJSON *yaml_read(const char *name, const char *bytes, size_t length, GError **error);
cJSON *yaml_read_file(const char *path, GError **error);
/* The line that a node read from YAML stood on, or 0 when it is not known. */
int yaml_line(const cJSON *node);

/* Block-style YAML that reads back as the same value, and in which no control character is raw. */
char *yaml_write(const cJSON *value);
