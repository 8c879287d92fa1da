/* Problems of the hierarchy itself: HNC's conditions, anchors, and namespaces that do not finish terminating. */
#pragma once

#include "model/forest/diagnostic.h"
#include "model/forest/forest.h"

/* Adds those of one namespace. `last_creation` caches forest_last_creation, and starts at -1. */
void find_tree_problems(GPtrArray *problems, const struct ns *ns, gint64 *last_creation);

/* The reason for a type of condition: the one that HNC has written, or else the one that it will write. */
const char *ns_reason(const struct ns *ns, const char *type);
/* The code of the problem that is reported for that condition, or NULL. */
const struct code *ns_condition_code(const struct ns *ns, const char *type);
/* Likewise for the state of an anchor. One that a running manager is about to process has none. */
const struct code *anchor_code(const struct forest *forest, const struct object *anchor);

/* A terminating namespace waits for its subnamespaces. This is the one at the end of that chain, or itself. */
const struct ns *termination_culprit(const struct ns *ns);
/* Why a namespace has not finished terminating; NULL if that is not known yet. */
char *termination_obstacles(const struct ns *ns);
