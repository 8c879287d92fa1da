/* The orders in which the parts of one step could be written. */
#pragma once

#include "model/plan/change.h"

/* The step's parts in arrays: each holds one that has none of the others above it, and those below that one. Only
 * within an array can the order matter. */
GPtrArray *order_related(const struct change *step, const struct forest *forest);
/* Other orders of such an array that are worth trying: every one for a few parts, else by depth, both ways. */
GPtrArray *order_alternatives(const GPtrArray *related, const struct forest *forest);
