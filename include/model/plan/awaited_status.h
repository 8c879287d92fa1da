/* What shows, in a cluster, that HNC has acted on one part of a change. */
#pragma once

#include "model/plan/change.h"

/* All that HNC has yet to do in the part's subtree, as effects. */
GPtrArray *effects_outstanding(const struct forest *live, const struct change *part);
/* A mark that is no effect, and that HNC has not left yet: tree labels, or a status. NULL if there is none. */
char *awaited_status(const struct forest *live, const struct change *part);
/* Whether such a mark, or one of the effects, is HNC's work and not just the write itself. */
bool part_leaves_sign(const struct forest *live, const struct change *part, const GPtrArray *effects);
/* What HNC has said about an object that it cannot write there, or NULL. */
const char *hnc_complaint_about(const struct ns *ns, const struct object *object);
