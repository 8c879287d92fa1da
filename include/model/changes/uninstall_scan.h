/* What is left of HNC in a cluster. It is read through lookups, because the forest has neither HNC's installation nor
 * the copies of every resource, and loses HNC's objects as the uninstall goes on. */
#pragma once

#include "model/forest/forest.h"
#include "model/plan/lookups.h"

#define HELM_NAMESPACE "meta.helm.sh/release-namespace"
#define MANAGED_BY_LABEL "app.kubernetes.io/managed-by"

struct scan {
    const struct forest *live;
    struct lookups *lookups;
    struct pair *unreadable; /* what an uninstall needs and could not read: a resource's id, and why */
    struct pair *unchecked;  /* likewise for resources that HNC is not known to propagate */
};

void scan_clear(struct scan *scan);
typedef struct scan scan;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(scan, scan_clear)

/* An object that was read. The JSON belongs to a lookup. */
struct found {
    const struct resource *resource;
    const char *namespace, *name;
    const cJSON *json, *metadata;
};

bool found_is_deleting(const struct found *found);
const char *found_label(const struct found *found, const char *key);
const char *found_annotation(const struct found *found, const char *key);
/* Its identity, labels and annotations. */
struct object *found_object(const struct found *found);
/* Such as "Secret tls in web". */
char *found_title(const struct found *found);

/* Namespaces, Deployments or one of HNC's resources, whether or not the server still lists it. */
const struct resource *scan_resource(const char *id);
/* False for files. */
bool scan_is_of_cluster(struct scan *scan);

/* Each returns an array that owns struct found. */

/* Every object of a resource, with what an uninstall must keep of it. */
GPtrArray *scan_all(struct scan *scan, const struct resource *resource);
/* The webhook configurations that have a webhook of HNC's, and its APIService. */
GPtrArray *scan_hooks(struct scan *scan);
GPtrArray *scan_managers(struct scan *scan);
GPtrArray *scan_crds(struct scan *scan);
/* The objects of those CRDs. */
GPtrArray *scan_hnc_objects(struct scan *scan);
/* The copies, and the objects that one of HNC's objects owns, of every resource. */
GPtrArray *scan_dependents(struct scan *scan);
/* The ClusterRoles and ClusterRoleBindings of HNC's manifests. */
GPtrArray *scan_cluster_rbac(struct scan *scan);

/* Whether a Deployment of the manager still has a replica, even one that is terminating. */
bool scan_has_replicas(struct scan *scan, const struct found *manager);
/* The server's dry run of creating a namespace. */
const struct lookup *scan_new_namespace(struct scan *scan);
/* Whether that failed, and HNC's webhook is or is not the reason. */
bool is_blocked_by_hnc(const struct lookup *creation);
bool is_blocked_otherwise(const struct lookup *creation);

bool is_hnc_webhook(const cJSON *webhook);
bool is_hnc_finalizer(const cJSON *finalizer);
bool is_hnc_owner(const cJSON *reference);
/* Whether a Deployment asks for any replica. */
bool manager_is_wanted(const struct found *manager);
/* A copy that HNC made. Kubernetes' controllers also hand its labels on, to objects that they own. */
bool found_is_copy(const struct found *found);
