/* What an operator asks for: a list of parts, each about one namespace. The parts of one command make a step. Forms,
 * commands, drafts and undo only build such a list; engine.h works out the rest. */
#pragma once

#include "model/hnc/propagation.h"

/* Marks a full namespace until it has its parent, so that an interrupted creation can be told from a name in use. */
#define PENDING_PARENT "forester/pending-parent"

struct change;
struct planner;

/* Each kind of change is one file in model/changes/. */
struct change_type {
    bool whole_forest; /* otherwise it touches one namespace's subtree */
    /* `subject` is the namespace's name, or says how many there are. */
    char *(*title)(const struct change *change, const char *subject);
    void (*plan)(struct planner *planner, const struct change *change);
    /* May be NULL, or return NULL. Otherwise the parts that it returns are planned instead. */
    struct change *(*expand)(struct planner *planner, const struct change *change);
};

extern const struct change_type CHANGE_MOVE, CHANGE_CREATE, CHANGE_DELETE, CHANGE_META, CHANGE_CASCADE, CHANGE_CONVERT,
    CHANGE_MODE, CHANGE_PROPAGATE, CHANGE_QUOTA, CHANGE_GRANT, CHANGE_REVOKE;

struct change {
    const struct change_type *type;
    char *namespace;
    char *parent;                   /* move, create: NULL for a root. delete: where a bad anchor is */
    struct pair *edits[META_COUNT]; /* meta, create, move */
    char *resource;                 /* mode, propagate: as typed */
    char *name;                     /* propagate, quota: the object's. grant: the binding's, or NULL */
    char *value;                    /* mode: NULL to unset. propagate: the selector */
    enum exception exception;       /* propagate */
    struct pair *limits;            /* quota */
    char *role;                     /* grant, revoke: a ClusterRole's name, or Role/NAME */
    struct pair *subjects;          /* grant, revoke: as in a RoleBinding */
    bool reanchor;                  /* move */
    bool full;                      /* create, convert */
    bool on;                        /* cascade */
    bool remove;                    /* quota */
    char *like;                     /* create: the namespace whose subtree is the model, or NULL */
    struct object *object;          /* for a kind of change that carries a whole manifest; or NULL */
    int line;                       /* in a draft's file, or 0 */
    bool joins_previous;            /* the same edit of another namespace, in the same step */
    struct change *next;
};

struct change *change_new(const struct change_type *type, const char *namespace);
/* The creation of a namespace as it is now, and the setting of a source's exception to what it is now. */
struct change *change_recreating(const struct ns *ns);
struct change *change_keeping_exception(const struct object *source);
/* Copies one part, for another namespace if that is not NULL. */
struct change *change_copy_part(const struct change *change, const char *namespace);
struct change *change_copy(const struct change *change);
/* Copies the parts of the step that begins here. */
struct change *change_copy_step(const struct change *step);
/* Where the next step begins, or NULL. */
const struct change *change_next_step(const struct change *step);
guint change_count_steps(const struct change *change);
/* One step: the same change to each of the namespaces, once. */
struct change *change_for_each(const struct change *change, const char *const *namespaces);
/* Puts the parts of `more` after those of `change`, which may be NULL, and takes both. */
struct change *change_join(struct change *change, struct change *more);
void change_free(struct change *change);
AUTO_FREE(change, change_free)

char *change_title(const struct change *change);
/* The resource whose objects must have been read before planning, or NULL. */
const struct resource *change_resource(const struct change *change, const struct forest *forest);
