/* What HNC will make of a forest. */
#pragma once

#include "model/forest/forest.h"

/* Does in memory all that HNC's controller would: creates subnamespaces, writes states and conditions, and
 * propagates labels, annotations and objects. Reconciling a second time changes nothing. */
void reconcile(struct forest *forest);
/* Likewise, after a change that reached only these namespaces. With each, they must name all that was below it. */
void reconcile_among(struct forest *forest, const GPtrArray *names);
/* Likewise when only that one object has changed, or gone: updates the objects of its name in its subtree. */
void reconcile_copies(struct forest *forest, const struct object *source);
