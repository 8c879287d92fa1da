/* The sources above the current namespace of a walk down the tree. They are indexed by a label that their selectors
 * need, so that a parent with a source for each of its children costs no more than their number. */
#pragma once

#include "model/hnc/inheritance.h"
#include "model/hnc/propagation.h"

struct upstream;

struct upstream_mark {
    guint rules, active;
};

struct upstream *upstream_new(void);
void upstream_free(struct upstream *upstream);
AUTO_FREE(upstream, upstream_free)

/* Takes the rule. `holder` is the current namespace, or NULL for one that cannot be read. */
void upstream_add(struct upstream *upstream, struct copy_rule *rule, struct ns_labels *holder);
/* The walk has gone one level down. */
void upstream_enter(struct upstream *upstream, const struct ns *ns);
struct upstream_mark upstream_mark(const struct upstream *upstream);
/* Forgets what was added and entered since the mark. */
void upstream_rewind(struct upstream *upstream, struct upstream_mark mark);
/* Of each resource and name, the highest source that selects the current namespace. */
GTree *upstream_due(const struct upstream *upstream, struct ns_labels *labels);
