/* What a write does to a forest at once. reconcile() does what follows. */
#pragma once

#include "model/hnc/write.h"

void write_apply(const struct write *write, struct forest *forest);
/* The namespace, and the subnamespaces that are deleted with it; parents first. */
GPtrArray *ns_deleted_along(const struct ns *ns);
