/* One request of a plan, and the guard that keeps it from overwriting anyone else's edit. */
#pragma once

#include "model/forest/forest.h"

enum write_verb {
    WRITE_CREATE,
    WRITE_PATCH, /* creates the object if it is absent */
    WRITE_DELETE,
    WRITE_DELETE_BAD_ANCHOR, /* never sent while the anchor could take its namespace with it */
};

struct write {
    enum write_verb verb;
    cJSON *patch;                /* the fields that change; NULL for a deletion */
    struct object *base;         /* the object that the write was planned against; NULL if absent */
    struct object *result;       /* NULL for a deletion */
    const struct object *target; /* one of those two: it says where the write goes */
    cJSON *manifest;             /* to create the object from, in place of what `result` keeps of it; or NULL */
    cJSON *new_copies; /* for the journal: "NAMESPACE/NAME" of each copy that an undo has to delete itself; or NULL */
    /* The forest does not follow its object, so the patch is sent as it is, and `base` is only what was looked up. */
    bool is_untracked;
    bool may_exist; /* an untracked creation that is needless, not refused, if the object is there by then */
    guint part;     /* which part of its plan it belongs to */
    bool deferred;  /* it needs an earlier write, or HNC, to act first, so it cannot be dry-run in advance */
};

struct write *write_new(enum write_verb verb, const struct object *target, const struct object *base, cJSON *patch);
/* `current` is the object as it was looked up, or NULL. Takes `body`: a manifest to create, a merge patch, or NULL. */
struct write *write_new_untracked(enum write_verb verb, const struct object *target, const cJSON *current, cJSON *body);
void write_free(struct write *write);
bool write_equal(const struct write *a, const struct write *b);
/* Such as "patch anchor web in shop". */
char *write_title(const struct write *write);

/* The namespace that an object decides about: for an anchor, the one it names. Empty for HNC's configuration. */
const char *object_subject(const struct object *object);
/* The object in the forest that the write goes to, or NULL. */
const struct object *write_find(const struct write *write, const struct forest *forest);
/* `current`, which may be NULL, with the patch applied. */
struct object *write_outcome(const struct write *write, const struct object *current);
bool write_is_done(const struct write *write, const struct object *current);
/* For an untracked write whose answer was lost: whether the whole object, or its absence (NULL), shows it. */
bool write_shows_in(const struct write *write, const cJSON *whole);
/* Whether the fields that it edits, or the spec that it deletes, are as they were when it was planned. */
bool write_fits(const struct write *write, const struct object *current);
/* What must happen before it may be sent, or NULL. */
char *write_awaits(const struct write *write, const struct forest *forest);

/* The request, guarded by the version of `current`. */
const char *write_method(const struct write *write, const struct object *current);
cJSON *write_body(const struct write *write, const struct object *current, bool dry_run);
