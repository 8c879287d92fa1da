/* The problems of a forest, as they stand when it was read from a repository rather than a cluster. */
#pragma once

#include "model/hnc/problems.h"

/* Drops those that only an unresolved variable causes, suggests names for misspelt ones, and gives an edit as the fix.
 */
void problems_adapt_to_files(GPtrArray *problems, const struct forest *forest);
