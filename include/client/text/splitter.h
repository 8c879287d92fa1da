/* Cuts a JSON list or a watch stream into objects as its bytes arrive, so that no whole reply is ever in memory. */
#pragma once

#include "model/base/base.h"

enum splitter_shape {
    SPLIT_LIST,   /* one object; each element of its "items" (a Table's "rows") is delivered */
    SPLIT_STREAM, /* objects one after another; each is delivered */
    SPLIT_FILE,   /* likewise, but each element of an object's "items" is delivered first, and left out of it */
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

/* During a delivery: the members that came before the "items" that it is from, or NULL if it is from none. */
const cJSON *splitter_list(const struct splitter *splitter);
/* During a delivery: the text of the item, with its line breaks. */
const char *splitter_text(const struct splitter *splitter);
/* In a file, "---" or a comment between objects ends the JSON. Returns that place in the bytes last fed, or NULL. */
const char *splitter_yaml_start(const struct splitter *splitter, int *line);
/* After a failure: the line of the error in the input, or 0 if a delivery failed. */
int splitter_error_line(const struct splitter *splitter);
