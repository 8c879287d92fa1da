/* Kinds of Kubernetes object, and the REST mapper of those that a source offers. */
#pragma once

#include "model/base/base.h"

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

extern const struct resource NAMESPACES, DEFINITIONS, HIERARCHIES, ANCHORS, HNC_CONFIGS, HIERARCHICAL_QUOTAS,
    RESOURCE_QUOTAS, EVENTS, ROLES, ROLE_BINDINGS, SECRETS, CONFIG_MAPS, NETWORK_POLICIES, CLUSTER_ROLES,
    CLUSTER_ROLE_BINDINGS;

char *resource_api_version(const struct resource *resource);
/* ClusterRoles and their bindings, which are read only when they are wanted. */
bool resource_is_cluster_rbac(const struct resource *resource);
bool resource_shapes_tree(const struct resource *resource);
/* Roles and RoleBindings: HNC propagates them whatever its configuration says. */
bool resource_always_propagates(const struct resource *resource);

/* False for HNC's own kinds and for Events, which are read for other purposes. */
bool resource_may_propagate(const struct resource *resource);

struct rest_mapper;

/* Starts with Kubernetes' and HNC's common resources. */
struct rest_mapper *rest_mapper_new(void);
struct rest_mapper *rest_mapper_ref(struct rest_mapper *rest_mapper);
void rest_mapper_unref(struct rest_mapper *rest_mapper);

/* Withdraws all but the core group before a server's discovery fills it. Resources handed out stay valid. */
void rest_mapper_withdraw_groups(struct rest_mapper *rest_mapper);
/* Notes a group that the server lists but could not describe. What was known of it is offered again. */
void rest_mapper_add_silent_group(struct rest_mapper *rest_mapper, const char *group);
const GPtrArray *rest_mapper_silent_groups(const struct rest_mapper *rest_mapper);
/* Such a group in which RESOURCE or RESOURCE.GROUP may be, or NULL. */
const char *rest_mapper_silent_group(const struct rest_mapper *rest_mapper, const char *text);
/* Copies the description, whose id and shape are ignored. */
const struct resource *rest_mapper_add(struct rest_mapper *rest_mapper, const struct resource *description);
const GPtrArray *rest_mapper_resources(const struct rest_mapper *rest_mapper);
/* The resource that HNC finds for an entry of its configuration, which has the plural or singular in any case, and the
 * start of a group. */
const struct resource *rest_mapper_configured(const struct rest_mapper *rest_mapper, const char *key);
/* Whether the entry stands for this resource. */
bool rest_mapper_configures(const struct rest_mapper *rest_mapper, const char *key, const struct resource *resource);
/* Accepts what kubectl does: those, or a short name, or .VERSION.GROUP. */
const struct resource *rest_mapper_find(const struct rest_mapper *rest_mapper, const char *text);
/* The resource of a manifest. An unknown kind is added under its regular plural. */
const struct resource *rest_mapper_resource_of(struct rest_mapper *rest_mapper, const char *api_version,
                                               const char *kind);
