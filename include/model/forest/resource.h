/* Kinds of Kubernetes object, and the catalog of those that a source offers. */
#pragma once

#include "model/forest/base.h"

/* Decides which fields of an object are kept. */
enum shape {
    SHAPE_PLAIN,
    SHAPE_NAMESPACE,
    SHAPE_HIERARCHY,
    SHAPE_ANCHOR,
    SHAPE_HNC_CONFIG,
    SHAPE_QUOTA,
    SHAPE_EVENT,
    SHAPE_BINDING,
    SHAPE_SECRET,
};

/* There is one per group and name, so resources compare by address. */
struct resource {
    const char *id; /* NAME or NAME.GROUP */
    const char *name, *group, *version, *kind;
    const char *aliases;  /* short names, with a space between */
    const char *singular; /* NULL when it is the kind in lower case */
    enum shape shape;
    bool cluster_scoped;
    bool is_virtual; /* it cannot be both listed and deleted, like reviews and metrics: nothing is stored */
};

extern const struct resource NAMESPACES, HIERARCHIES, ANCHORS, HNC_CONFIGS, HIERARCHICAL_QUOTAS, RESOURCE_QUOTAS,
    EVENTS, ROLES, ROLE_BINDINGS, SECRETS, CONFIG_MAPS, NETWORK_POLICIES, CLUSTER_ROLES, CLUSTER_ROLE_BINDINGS;

char *resource_api_version(const struct resource *resource);
/* ClusterRoles and their bindings, which are read only when they are wanted. */
bool resource_is_cluster_rbac(const struct resource *resource);
bool resource_shapes_tree(const struct resource *resource);
/* Roles and RoleBindings: HNC propagates them whatever its configuration says. */
bool resource_always_propagates(const struct resource *resource);

/* False for HNC's own kinds and for Events, which are kept here for other ends. */
bool resource_may_propagate(const struct resource *resource);

struct catalog;

/* Starts with Kubernetes' and HNC's common resources. */
struct catalog *catalog_new(void);
struct catalog *catalog_ref(struct catalog *catalog);
void catalog_unref(struct catalog *catalog);

/* Withdraws all but the core group before a server's discovery fills it. Resources handed out stay valid. */
void catalog_withdraw_groups(struct catalog *catalog);
/* Notes a group that the server lists but could not describe. What was known of it is offered again. */
void catalog_add_silent_group(struct catalog *catalog, const char *group);
const GPtrArray *catalog_silent_groups(const struct catalog *catalog);
/* Such a group in which RESOURCE or RESOURCE.GROUP may be, or NULL. */
const char *catalog_silent_group(const struct catalog *catalog, const char *text);
/* Copies the description, whose id and shape are ignored. */
const struct resource *catalog_add(struct catalog *catalog, const struct resource *description);
const GPtrArray *catalog_resources(const struct catalog *catalog);
/* What HNC takes an entry of its configuration for: the plural or singular in any case, and the start of a group. */
const struct resource *catalog_configured(const struct catalog *catalog, const char *key);
/* Whether the entry stands for this resource. */
bool catalog_configures(const struct catalog *catalog, const char *key, const struct resource *resource);
/* Accepts what kubectl does: those, or a short name, or .VERSION.GROUP. */
const struct resource *catalog_find(const struct catalog *catalog, const char *text);
/* The resource of a manifest. An unknown kind is added under its regular plural. */
const struct resource *catalog_resource_of(struct catalog *catalog, const char *api_version, const char *kind);
