/* From an entry of the journal to the steps that undo it, and to the reasons not to. */
#pragma once

#include "client/apply/journal.h"
#include "model/plan/plan.h"

/* One part of the change, and its reverse. */
struct reversal {
    guint part; /* its position in the entry */
    struct change *made;
    GPtrArray *inverse;    /* steps */
    bool may_be_half_done; /* so that a state which is neither the old nor the new one proves nothing */
};

struct undo {
    guint id;
    guint before; /* the change that is next in turn, or 0 */
    char *title;
    char *user, *time;   /* who made the change, and when; either may be NULL */
    GPtrArray *original; /* the steps that it undoes, or NULL if they cannot be read */
    GPtrArray *steps;
    GArray *origins;      /* guint: for each step, the part of the entry that it reverses */
    GPtrArray *reversals; /* those parts, the last first */
    GHashTable *uids;     /* what each namespace must still be */
    GPtrArray *cautions;  /* sentences on what cannot be restored */
};

/* For an id of 0, the latest change of this cluster that wrote something, is not undone, and is not an undo. */
struct undo *undo_new(const GPtrArray *entries, guint id, struct cluster_identity here, GError **error);
void undo_free(struct undo *undo);
AUTO_FREE(undo, undo_free)

/* Refuses a plan of its steps where the forest is no longer as the change left it, and adds the cautions. */
void undo_check(const struct undo *undo, struct plan *plan, const struct forest *forest);
/* The steps that the entry was made with. */
GPtrArray *entry_steps(const struct entry *entry, GError **error);
