/* What a write does to a forest at once. reconcile() does what follows. */
#pragma once

#include "model/hnc/write.h"

void write_apply(const struct write *write, struct forest *forest);
/* The namespace, and the unbroken chain of subnamespaces that goes with it; parents first. */
GPtrArray *ns_deleted_along(const struct ns *ns);
