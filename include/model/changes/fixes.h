/* From a problem to the change that repairs it. */
#pragma once

#include "model/hnc/problems.h"
#include "model/plan/change.h"

/* NULL when the fix lies outside forester, or the namespace has gone. */
struct change *problem_fix(const struct diagnostic *problem, const struct forest *forest);
/* Whether the change gives its namespace the parent that it names, or none if that is NULL. */
bool change_sets_parent(const struct change *change);
