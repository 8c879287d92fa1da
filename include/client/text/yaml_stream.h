/* The documents of a YAML stream, one at a time, within the limits of client/input.h. */
#pragma once

#include "model/base/base.h"

/* Fills the buffer and sets `length`, to 0 at the end of the input. */
typedef bool (*yaml_source)(char *buffer, size_t size, size_t *length, void *data, GError **error);
/* `list` has the members of the document that came before its "items". Both are borrowed. */
typedef bool (*yaml_item)(const cJSON *item, const cJSON *list, void *data, GError **error);

struct yaml_options {
    const char *name;  /* for errors */
    const char *bytes; /* the whole input, unless there is a source */
    size_t length;
    yaml_source source;
    yaml_item deliver; /* if set, takes the elements of a document's "items", which is then left empty */
    void *data;
    int lines_before; /* where the input is a part of a file */
    bool strict;      /* as yaml_read_strict describes */
};

struct yaml_stream;

struct yaml_stream *yaml_stream_new(struct yaml_options options);
void yaml_stream_free(struct yaml_stream *stream);
AUTO_FREE(yaml_stream, yaml_stream_free)

/* Sets `document`, to NULL after the last one. */
bool yaml_stream_next(struct yaml_stream *stream, cJSON **document, GError **error);
