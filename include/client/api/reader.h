/* Many reads of a cluster, a few at a time, without blocking. */
#pragma once

#include "client/source/source.h"

enum read_end {
    READ_WHOLLY, /* which includes finding that there is no such thing */
    READ_FORBIDDEN,
    READ_FAILED,
    READ_TOO_LONG, /* there were more pages than `most_pages` */
};

enum read_depth {
    READ_METADATA,
    READ_OBJECTS,
    READ_EXACTLY,  /* as json_parse_exact does, and in small pages */
    READ_STREAMED, /* for long lists: without managedFields, as the bytes arrive. `take` may not start a request */
};

struct reading {
    const struct resource *resource;
    const char *namespace; /* NULL for all */
    const char *name;      /* NULL to list all but HNC's copies */
    enum read_depth depth;
    guint most_pages; /* 0 for any number */
    void (*take)(const struct reading *reading, const cJSON *item, void *data);
    /* May be NULL. When it was read, `why` is NULL, or has the server's warnings about a body. */
    void (*end)(const struct reading *reading, enum read_end end, const char *why, void *data);
    bool with_copies;
    void *context;              /* for the callbacks */
    const char *label_selector; /* of a list; or NULL */
    bool may_be_unserved;       /* a server that lacks the resource has an empty list of it */
    /* If set, it is sent as a dry run: with a name as a merge patch, otherwise to create it. `take` gets the answer. */
    const char *body;
};

struct reader;

/* `idle`, unless NULL, is called whenever the last reading has ended, and may free the reader. The source is a cluster.
 */
struct reader *reader_new(struct source *source, void (*idle)(void *data), void *data);
void reader_free(struct reader *reader);
AUTO_FREE(reader, reader_free)
/* Copies the reading. Nothing is called back from in here. */
void reader_add(struct reader *reader, struct reading reading);
bool reader_is_idle(const struct reader *reader);
