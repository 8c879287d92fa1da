/* What shows, in a cluster, that HNC has acted on one part of a change. */
#pragma once

#include "model/plan/change.h"

/* All that HNC has yet to do in the part's subtree, as effects. */
GPtrArray *effects_outstanding(const struct forest *live, const struct change *part);
/* The namespace, unless it is missing, unreadable or being deleted, in which case no status is worth waiting for. */
const struct ns *ns_with_status(const struct forest *live, const char *name);
/* What HNC has said about an object that it cannot write there, or NULL. */
const char *hnc_complaint_about(const struct ns *ns, const struct object *object);
