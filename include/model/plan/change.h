/* What an operator asks for. A change is about one namespace, and a step is the changes that one command makes. Forms,
 * commands, drafts and undo only build steps; engine.h works out the rest. */
#pragma once

#include "model/base/json.h"
#include "model/hnc/propagation.h"

/* Marks a full namespace until it has its parent, so that an interrupted creation can be told from a name in use. */
#define PENDING_PARENT "forester/pending-parent"

/* Keeps the labels and annotations of a namespace's anchor while a move replaces it, in case the move is interrupted.
 */
#define PENDING_ANCHOR "forester/pending-anchor"

enum { MOST_DRAFT_STEPS = 20000 };

struct argv;
struct change;
struct change_command;
struct expectations;
struct lookups;
struct planner;

enum change_trait {
    AFFECTS_WHOLE_FOREST = 1 << 0,  /* otherwise it affects one namespace's subtree */
    TAKES_MANY_NAMESPACES = 1 << 1, /* one command, and so one step, can name several */
    SETS_PARENT = 1 << 2,
    CREATES_NAMESPACE = 1 << 3,
    DELETES_NAMESPACE = 1 << 4,
    DELETES_ANCHOR = 1 << 5, /* and leaves its namespace alone */
    REMOVES_HNC = 1 << 6,    /* it needs a backup, works where HNC's CRDs are gone, and cannot be undone */
    MERGES_ON_UNDO = 1 << 7, /* its undo works around other people's later edits, and is not refused for them */
    SETS_QUOTA = 1 << 8,
    RESTORES_OBJECT = 1 << 9, /* if the server refuses it, the rest of an undo still goes on */
};

/* A kind of change. Each is one file in model/changes/, and a row in kind_table.h. */
struct change_type {
    unsigned traits; /* enum change_trait */
    /* The commands that make it, ending at a NULL name. NULL if a flag of another kind's command selects it. */
    const struct change_command *commands;

    /* `subject` is the namespace's name, or says how many there are. */
    char *(*title)(const struct change *change, const char *subject);
    /* Prints the command. `change` is the first of a step. */
    void (*to_argv)(struct argv *argv, const struct change *change);
    /* Adds the resources whose objects the forest must have before it is planned. */
    void (*needs)(const struct change *change, const struct forest *forest, GPtrArray *resources);
    /* A kind has one of these or both. `expand` returns the changes to plan instead, or NULL if it refuses. */
    void (*plan)(struct planner *planner, const struct change *change);
    struct change *(*expand)(struct planner *planner, const struct change *change);
    /* States what is true once it has been applied, so that a second run of a draft can skip it. */
    void (*expect)(struct expectations *expectations, const struct change *change);
    /* A status that HNC has yet to update after the writes, in words; or NULL. Effects are awaited in any case. */
    char *(*awaited_status)(const struct change *change, const struct forest *live, struct lookups *lookups);
    /* Whether that status, or one of the effects, shows that HNC has acted, and not just that the write is stored. */
    bool (*shows_hnc_acting)(const struct change *change, const struct forest *live, const GPtrArray *effects);
    /* Optional. Why the run must stop after this change, because no waiting will help; or NULL. */
    char *(*obstacle)(const struct change *change, const struct forest *live, struct lookups *lookups);
};

struct change {
    const struct change_type *type;
    char *namespace;
    char *parent;                   /* move, create, clone: NULL for a root. delete anchor: where the anchor is */
    struct pair *edits[META_COUNT]; /* meta, create, clone, move */
    char *resource;                 /* mode, propagate: as typed */
    char *name;                     /* propagate, quota: the object's. grant: the binding's, or NULL */
    char *value; /* mode: NULL to unset. propagate: the selector. restore: the file. uninstall: the stage */
    enum exception exception;      /* propagate */
    struct pair *limits;           /* quota */
    char *role;                    /* grant, revoke: a ClusterRole's name, or Role/NAME */
    struct pair *subjects;         /* grant, revoke: as in a RoleBinding */
    bool reanchor;                 /* move */
    bool replace_conflicts;        /* move */
    bool full;                     /* create, clone, convert */
    bool on;                       /* cascade. uninstall: creating a namespace must work at the end */
    bool remove;                   /* quota */
    char *like;                    /* clone: the namespace whose subtree is copied */
    struct object *object;         /* an object that the kind of change carries, or NULL */
    struct shared_json *manifests; /* restore: the objects. uninstall: what must be unchanged at the end */
    struct shared_json *undoes;    /* only in an undo: the records to reverse (records.h), or null if there are none */
    struct change *next;           /* the same edit of another namespace, or the next change of a list */
};

struct change *change_new(const struct change_type *type, const char *namespace);
/* Copies one change, for another namespace if that is not NULL. */
struct change *change_copy_part(const struct change *change, const char *namespace);
struct change *change_copy(const struct change *change);
/* The same change to each of the namespaces, once. */
struct change *change_for_each(const struct change *change, const char *const *namespaces);
/* Puts `more` after `change`, which may be NULL, and takes both. */
struct change *change_join(struct change *change, struct change *more);
void change_free(struct change *change);
AUTO_FREE(change, change_free)

static inline bool change_has(const struct change *change, unsigned any_of_traits)
{
    return change->type->traits & any_of_traits;
}

/* The resource that it names, or NULL. */
const struct resource *change_resource(const struct change *change, const struct forest *forest);

struct step {
    struct change *change; /* several only if its kind TAKES_MANY_NAMESPACES */
    int line;              /* in a draft's file, or 0 */
};

/* An array that owns struct step. */
GPtrArray *steps_new(void);
/* Adds copies of the changes, as one step if one command can make them, and otherwise as a step each. */
void steps_add(GPtrArray *steps, const struct change *changes, int line);
GPtrArray *steps_of(const struct change *changes);
void steps_extend(GPtrArray *steps, const GPtrArray *more);
/* Every change of the steps, borrowed. `steps` may be NULL. */
GPtrArray *steps_changes(const GPtrArray *steps);
char *steps_title(const GPtrArray *steps);
