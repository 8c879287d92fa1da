/* A new subtree with the shape, the managed values and the quotas of another. */
#pragma once

#include "model/plan/planner.h"

/* The creations and quotas that a creation with a model stands for. NULL if it has none, or is refused. */
struct change *clone_parts(struct planner *planner, const struct change *create);
