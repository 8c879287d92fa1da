/* Turns an object, as a server returns it, into a manifest. */
#pragma once

#include "model/forest/forest.h"

#define BOUND_BY_CONTROLLER "pv.kubernetes.io/bound-by-controller"

/* What to remove besides the server-set fields. */
enum {
    /* What Kubernetes and HNC assign, and would refuse or assign again in a new object: tree labels, their own
     * finalizers, a Service's cluster IP, a Pod's node, a Job's selector and so on. */
    CLEAN_ASSIGNED = 1,
    /* The garbage collector deletes an object whose owners' UIDs no longer exist. */
    CLEAN_OWNERS = 2,
    /* What does not belong in a repository: all finalizers, and the marks of kubectl and of the GitOps tools. */
    CLEAN_FOR_GIT = 4,
};

/* A copy that starts with the resource's apiVersion and kind, which items of a list lack, and has no status, UID,
 * resourceVersion, generation, timestamps or managedFields. All other values stay exactly as they are.
 * `forest` may be NULL. With CLEAN_ASSIGNED, it tells which labels and annotations of a Namespace HNC manages. */
cJSON *manifest_clean(const struct resource *resource, const cJSON *object, unsigned also, const struct forest *forest);

/* The entry of ownerReferences that is marked as the controller, or NULL. */
const cJSON *metadata_controller(const cJSON *metadata);
