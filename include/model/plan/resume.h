/* How much of a draft an earlier run has done, as far as the forest shows. */
#pragma once

#include "model/plan/binding_index.h"
#include "model/plan/change.h"

struct resumption {
    guint done;             /* the most first steps whose joint result the forest shows */
    bool shows_earlier_run; /* one of them creates or deletes a namespace that is there, or gone, and would not be
                               otherwise */
};

/* `begun` is the last step that an earlier run is known to have begun, from 1; or 0. No later one counts as done. */
struct resumption resumption_of(const GPtrArray *steps, const struct forest *forest, guint begun);

/* The namespaces that such a run has deleted and made again, each with the number of the step that deleted it. That
 * step must not be repeated, whatever else has changed since. Borrows the names. */
GHashTable *remade_by(const GPtrArray *steps, const struct forest *forest, guint begun);
/* Whether a namespace exists, and is neither half made nor being deleted. */
bool ns_stands(const struct ns *ns);
/* The Namespace or anchor whose deletion is taking this namespace, or NULL. */
const struct object *ns_going_by(const struct ns *ns);

/* For a change_type's `expect`. */
const struct forest *expectations_forest(const struct expectations *all);
struct binding_index *expectations_bindings(const struct expectations *all);
/* Whether an earlier run is known to have written the step. */
bool expectations_are_recorded(const struct expectations *all);
/* Takes `fact`, which names something about a namespace, or with an empty name about the whole forest. */
void expect_fact(struct expectations *all, const char *name, char *fact, bool is_so);
/* Of the facts whose names begin so. */
void expectations_withdraw(struct expectations *all, const char *name, const char *prefix);
void expect_parent(struct expectations *all, const char *name, const char *parent);
void expect_created(struct expectations *all, const char *name);
void expect_deleted(struct expectations *all, const char *name);
/* The forest cannot show that this change was applied, so it and all later ones are planned again. */
void expect_unknown(struct expectations *all, const struct change *change);
