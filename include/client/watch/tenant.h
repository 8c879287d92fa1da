/* Follows subtrees namespace by namespace, for a user who can list nothing cluster-wide. */
#pragma once

#include "client/watch/feed.h"

struct tenant;

struct tenant *tenant_new(struct feed_hub *hub, const char *const *tops, bool watch);
void tenant_free(struct tenant *tenant);

/* Finds new members, drops former ones, and starts the reads that are due, of the resources given and the tree's. */
void tenant_advance(struct tenant *tenant, const GPtrArray *resources);
/* Adds the feeds of the members that can be read. */
void tenant_list_feeds(const struct tenant *tenant, GPtrArray *feeds);
void tenant_refresh(struct tenant *tenant, const char *namespace, bool with_subtree);
/* Has whatever failed read again now. */
void tenant_retry(struct tenant *tenant);
bool tenant_is_refreshing(const struct tenant *tenant);
void tenant_focus(struct tenant *tenant, const GPtrArray *namespaces);
/* Whether no subtree's hierarchy can be read, which is how HNC's removal looks to a tenant. */
bool tenant_misses_hierarchy(const struct tenant *tenant);
/* Why none of the subtrees can be read, nor the parent that one had; or NULL. */
const GError *tenant_obstacle(const struct tenant *tenant);
