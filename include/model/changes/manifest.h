/* The two steps of a sync from Git, as kubectl, Flux or Argo CD would send them. Each carries its object, and neither
 * has command words: they are planned, but never run. */
#pragma once

#include "model/plan/change.h"

/* The first makes the object as given, and the second deletes it. They need a simulation of the whole forest. */
extern const struct change_type CHANGE_PUT, CHANGE_PRUNE;

/* An object in Git. */
struct declared {
    const struct object *object;
    const cJSON *json; /* as it is written, which tells an empty field from an absent one; may be NULL */
    bool is_held_back; /* it is in Git, so it is not pruned, but it cannot be applied */
};

/* What applying `declared` makes of the forest's object, or NULL if nothing changes. A field is removed if `former` has
 * it and `declared` does not; with `owns_all`, so does any other of the spec, and any other exception. */
struct object *object_as_applied(const struct forest *forest, const struct declared *declared,
                                 const struct declared *former, bool owns_all);
/* A tree label in a Namespace's manifest that the namespace does not have, which HNC therefore refuses; or NULL. */
const char *forged_tree_label(const struct forest *forest, const struct declared *declared);
/* Why HNC refuses the included-namespace label in a Namespace's manifest, or NULL. */
const char *included_label_refusal(const struct forest *forest, const struct object *namespace);
