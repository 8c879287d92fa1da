/* Edits of labels and annotations for which a plan has no effect, but which its review should show. */
#pragma once

#include "model/plan/plan.h"

/* Both return effects with borrowed texts. `forest` is the one that the plan was made for.
 * Managed keys whose edit changes nothing on the Namespace, as when an ancestor overrides them. */
GPtrArray *plan_spec_only_edits(const struct plan *plan, const struct forest *forest);
/* Keys of an existing Namespace that HNC does not manage, as a restore sets them. */
GPtrArray *plan_ordinary_edits(const struct plan *plan, const struct forest *forest);
