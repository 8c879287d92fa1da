/* Objects that a plan needs beyond the forest. Planning cannot wait, so it asks, and goes on without the answer. A run
 * then reads whatever was asked for, and plans again. */
#pragma once

#include "model/forest/object.h"

struct query {
    const struct resource *resource;
    const char *namespace; /* NULL for all */
    const char *name;      /* NULL for a list */
    bool metadata_only;
    bool is_polled; /* read again while a run waits for a status */
    /* Returns what to keep of an object, or NULL for nothing. Without it, all is kept. */
    cJSON *(*reduce)(const cJSON *object);
};

enum lookup_state {
    LOOKUP_PENDING,
    LOOKUP_READ, /* which includes finding that there is no such object */
    LOOKUP_FORBIDDEN,
    LOOKUP_FAILED,
    LOOKUP_UNAVAILABLE, /* there is nowhere to read it from, as for a form's quick check */
};

struct lookup {
    struct query query;
    enum lookup_state state;
    cJSON *items;  /* an array */
    char *why_not; /* if it is forbidden or failed */
};

struct lookups *lookups_new(void);
void lookups_free(struct lookups *lookups);
AUTO_FREE(lookups, lookups_free)

/* `lookups` may be NULL. The result lasts until it is forgotten, which never happens during planning. */
const struct lookup *lookups_get(struct lookups *lookups, struct query query);
/* The one object of a lookup by name, or NULL. */
const cJSON *lookup_object(const struct lookup *lookup);
bool lookups_are_pending(const struct lookups *lookups);

/* For whoever reads: the next lookup that nobody has taken, or NULL. */
struct lookup *lookups_take(struct lookups *lookups);
void lookup_add(struct lookup *lookup, const cJSON *object);
void lookups_finish(struct lookups *lookups, struct lookup *lookup, enum lookup_state state, const char *why_not);

/* Each has answers read again when they are next asked for. */
void lookups_forget_all(struct lookups *lookups);
/* Returns whether there were any. */
bool lookups_forget_polled(struct lookups *lookups);
void lookups_forget_object(struct lookups *lookups, const struct object *object);
