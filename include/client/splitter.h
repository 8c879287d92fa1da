/* Cuts a JSON list or a watch stream into objects as its bytes arrive, so that no whole reply is ever held. */
#pragma once

#include "model/base.h"

enum splitter_shape {
    SPLIT_LIST,   /* one object; each element of its "items" (a Table's "rows") is delivered */
    SPLIT_STREAM, /* objects one after another; each is delivered */
};

/* The item is borrowed, and has no managedFields. `line` is where it began. Returning false stops the feed. */
typedef bool (*splitter_item)(const cJSON *item, int line, void *data, GError **error);

struct splitter;

struct splitter *splitter_new(enum splitter_shape shape, splitter_item deliver, void *data);
void splitter_free(struct splitter *splitter);
AUTO_FREE(splitter, splitter_free)

bool splitter_feed(struct splitter *splitter, const char *bytes, size_t length, GError **error);
/* Fails if the input stopped in mid-object. Gives a list without its items, and for a stream an empty object. */
cJSON *splitter_finish(struct splitter *splitter, GError **error);
