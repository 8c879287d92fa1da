/* Follows subtrees namespace by namespace, for a user who can list nothing cluster-wide. */
#pragma once

#include "client/watch/informer.h"

struct tenant;

struct tenant *tenant_new(struct informer_set *informer_set, const char *const *roots, bool watch);
void tenant_free(struct tenant *tenant);

/* Finds new members, drops former ones, and starts the reads that are due, of the resources given and the tree's. */
void tenant_advance(struct tenant *tenant, const GPtrArray *resources);
/* Adds the informers of the members that can be read. */
void tenant_list_informers(const struct tenant *tenant, GPtrArray *informers);
void tenant_refresh(struct tenant *tenant, const char *namespace, bool with_subtree);
/* Has whatever failed read again now. */
void tenant_retry(struct tenant *tenant);
bool tenant_is_refreshing(const struct tenant *tenant);
void tenant_focus(struct tenant *tenant, const GPtrArray *namespaces);
/* Whether no subtree's hierarchy can be read, which is how HNC's removal looks to a tenant. */
bool tenant_misses_hierarchy(const struct tenant *tenant);
/* Why none of the subtrees can be read, nor the parent that one had; or NULL. */
const GError *tenant_obstacle(const struct tenant *tenant);
