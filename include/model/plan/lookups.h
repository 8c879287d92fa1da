/* What a plan needs to know beyond the forest. Planning cannot wait, so it asks, and goes on without the answer. A run
 * then reads whatever was asked for, and plans again. */
#pragma once

#include "model/forest/forest.h"

struct query {
    const struct resource *resource;
    const char *namespace; /* NULL for all */
    const char *name;      /* NULL for a list */
    bool metadata_only;
    bool is_polled; /* read again for each part of a run, and while it waits for a status */
    /* Returns what to keep of an object, or NULL for nothing. Without it, all is kept. */
    cJSON *(*reduce)(const cJSON *object);
    const char *label_selector; /* or NULL */
    bool may_be_unserved;       /* a server that lacks the resource has an empty list of it */
    /* JSON to send as a dry run: with a name as a merge patch, otherwise to create it. A review is asked for this way.
     */
    const char *body;
};

enum lookup_state {
    LOOKUP_PENDING,
    LOOKUP_READ, /* which includes finding that there is no such object */
    LOOKUP_FORBIDDEN,
    LOOKUP_FAILED,
    LOOKUP_UNAVAILABLE, /* there is nowhere to ask, as for a form's quick check or a dry run on files */
};

struct lookup {
    struct query query;
    enum lookup_state state;
    cJSON *items;   /* an array; for a dry run, of the server's answer */
    char *why_not;  /* if it is forbidden or failed */
    char *warnings; /* of a dry run, one on each line; or NULL */
};

struct lookups *lookups_new(void);
void lookups_free(struct lookups *lookups);
AUTO_FREE(lookups, lookups_free)

/* From now on, queries with a body are unavailable. */
void lookups_allow_only_reads(struct lookups *lookups);
/* Makes lists of summaries look as they will once `applied` is applied, and the rest of `pruned` is deleted. Both are
 * arrays of summary_of_manifest, or NULL. */
void lookups_overlay(struct lookups *lookups, GPtrArray *applied, GPtrArray *pruned);

/* `lookups` may be NULL. The result lasts until it is forgotten, which never happens during planning. */
const struct lookup *lookups_get(struct lookups *lookups, struct query query);
/* The one object of a lookup by name, or the answer to a dry run; or NULL. */
const cJSON *lookup_object(const struct lookup *lookup);
/* Asks the server whether the user may do this: LOOKUP_READ for yes, LOOKUP_FORBIDDEN for no, and otherwise it is not
 * known. A NULL namespace means in all of them. `name` may be NULL. */
enum lookup_state lookups_may(struct lookups *lookups, const char *verb, const struct resource *resource,
                              const char *namespace, const char *name);
/* The SelfSubjectAccessReview that asks that, as JSON. */
char *access_review_body(const char *verb, const struct resource *resource, const char *namespace, const char *name);
bool lookups_are_pending(const struct lookups *lookups);

/* For whoever reads: the next lookup that nobody has taken, or NULL. */
struct lookup *lookups_take(struct lookups *lookups);
void lookup_add(struct lookup *lookup, const cJSON *object);
void lookups_finish(struct lookups *lookups, struct lookup *lookup, enum lookup_state state, const char *why_not);
/* Answers from the summaries of the files that `forest` was made from. Any other query is unavailable. */
void lookups_finish_from_files(struct lookups *lookups, struct lookup *lookup, const struct forest *forest,
                               const GPtrArray *summaries);

/* Each has answers read again when they are next asked for. */
void lookups_forget_all(struct lookups *lookups);
/* Returns whether there were any. */
bool lookups_forget_polled(struct lookups *lookups);
void lookups_forget_object(struct lookups *lookups, const struct object *object);
