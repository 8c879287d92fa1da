/* What HNC's webhooks and the API server refuse. Each refusal names its way out, where there is one. */
#pragma once

#include "model/forest/diagnostic.h"
#include "model/hnc/write.h"

/* Every cause for which the write would be refused, as findings; empty if it is admitted. */
GPtrArray *refusals_of_write(const struct forest *forest, const struct write *write);
/* Likewise for a new parent, or NULL for none, as if `ns` were a full namespace. */
GPtrArray *refusals_of_parent(const struct ns *ns, const char *parent);
/* NULL if HNC manages a namespace of that name. */
char *refusal_if_unmanaged(const struct forest *forest, const char *name);
/* The patterns of the keys that HNC manages, as a list for people to read. */
char *key_patterns_text(const GPtrArray *patterns);
