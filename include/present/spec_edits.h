/* Edits of a namespace's own labels and annotations that change nothing on the Namespace, as when an ancestor overrides
 * them. A plan has no effect for those. */
#pragma once

#include "model/plan/plan.h"

/* Each as an effect, with borrowed texts. `forest` is the one that the plan was made for. */
GPtrArray *plan_spec_only_edits(const struct plan *plan, const struct forest *forest);
