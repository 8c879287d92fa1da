/* How much of a draft an earlier run has done, as far as the forest shows. */
#pragma once

#include "model/plan/change.h"

struct resumption {
    guint done;    /* the most first steps whose joint result the forest shows */
    bool has_sign; /* one of them creates or deletes a namespace that is there, or gone, and would not be otherwise */
};

/* `begun` is the last step that an earlier run is known to have begun, from 1; or 0. No later one counts as done. */
struct resumption resumption_of(const struct change *steps, const struct forest *forest, guint begun);
/* Whether the specs are as a part, which has no next one, asks. */
bool part_holds(const struct change *part, const struct forest *forest);
/* The namespaces that such a run has deleted and made again, each with the number of the step that deleted it. That
 * step must not be repeated, whatever else has changed since. Borrows the names. */
GHashTable *remade_by(const struct change *steps, const struct forest *forest, guint begun);
/* Whether a namespace exists, and is neither half made nor being deleted. */
bool ns_stands(const struct ns *ns);
/* The Namespace or anchor whose deletion is taking this namespace, or NULL. */
const struct object *ns_going_by(const struct ns *ns);
