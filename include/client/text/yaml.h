/* YAML and JSON text to cJSON and back, typed as Kubernetes types it. */
#pragma once

#include "client/text/yaml_scalar.h"

#include <stdio.h>

/* Reads the first document of a YAML or JSON file; an empty file gives a JSON null. Errors start "NAME:LINE: ". */
cJSON *yaml_read(const char *name, const char *bytes, size_t length, GError **error);
/* Likewise, but a no-break space where YAML needs a real space is an error, since it would hide fields. */
cJSON *yaml_read_file(const char *path, GError **error);
/* For forester's own files, where nothing may be lost silently: keys such as `no` or 1.10 stay as written, and a
 * repeated key or a second document is an error. */
cJSON *yaml_read_strict(const char *name, const char *bytes, size_t length, GError **error);

/* The documents of a stream, one at a time, within the limits of input.h. */
struct yaml_stream;

/* `list` has the members of the document that came before its "items". Both are borrowed. */
typedef bool (*yaml_item)(const cJSON *item, const cJSON *list, void *data, GError **error);

struct yaml_options {
    const char *name;  /* for errors */
    const char *bytes; /* the input, or its first part */
    size_t length;
    FILE *rest;        /* the input that follows those bytes, or NULL */
    yaml_item deliver; /* if set, takes the elements of a document's "items", which is then left empty */
    void *data;
    int lines_before;       /* when the input starts in the middle of a file */
    bool strict;            /* as yaml_read_strict describes */
    bool needs_real_spaces; /* as yaml_read_file describes; `strict` implies it */
};

struct yaml_stream *yaml_stream_new(struct yaml_options options);
void yaml_stream_free(struct yaml_stream *stream);
AUTO_FREE(yaml_stream, yaml_stream_free)
/* Sets `document`, to NULL after the last one. */
bool yaml_stream_next(struct yaml_stream *stream, cJSON **document, GError **error);

/* Block-style YAML that reads back as the same value. Control and invisible characters are escaped. */
char *yaml_write(const cJSON *value);
