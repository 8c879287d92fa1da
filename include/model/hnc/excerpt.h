/* A small forest that reconciles as the same namespaces would in the large one, so that a plan costs in proportion to
 * what it touches. Objects are shared, not copied. */
#pragma once

#include "model/forest/forest.h"

/* Copies a namespace, with its ancestors and the anchors that have their names, into `excerpt`. */
void excerpt_add_namespace(struct forest *excerpt, const struct forest *forest, const char *name);
/* Likewise for all in the subtrees of those names, with the namespaces that their anchors name. */
void excerpt_add_subtrees(struct forest *excerpt, const struct forest *forest, const GPtrArray *names);
/* Gives each unreadable ancestor what its children are seen to inherit, so that they keep it when reconciled. */
void excerpt_infer_unseen(struct forest *excerpt);

struct forest *forest_clone(const struct forest *forest);
