#include "model/hnc/derived.h"

#include "model/forest/hierarchy.h"
#include "model/forest/manifest_cleaning.h"
#include "model/hnc/defaults.h"
#include "model/hnc/propagation.h"

/* Resources compare by address, and the caller's may come from another discovery. */
static const struct resource *forests_resource(const struct forest *forest, const struct resource *resource)
{
    EACH_ITEM (const struct resource, known, rest_mapper_resources(forest->rest_mapper))
        if (same(known->id, resource->id))
            return known;
    return resource;
}

enum copy_state copy_state_of(const struct forest *forest, const struct resource *resource, const char *namespace,
                              const char *name, const char *origin)
{
    const struct ns *ns = forest_namespace(forest, namespace);
    const struct ns *ancestor = forest_namespace(forest, origin);
    resource = forests_resource(forest, resource);
    if (!ns || (!resource_always_propagates(resource) && forest_why_unreadable(forest, &HNC_CONFIGS)))
        return COPY_UNKNOWN;
    if (!mode_propagates(forest_mode(forest, resource)) || ns_own_halt(ns) || ns_condition(ns, ACTIVITIES_HALTED))
        return COPY_ABANDONED;
    if (ancestor ? ancestor->unreadable : forest->partial)
        return COPY_MAINTAINED; /* HNC would have removed it if its source were gone */
    if (forest_why_unreadable(forest, resource))
        return COPY_UNKNOWN;
    const struct object *source = forest_get(forest, resource, origin, name);
    /* Selectors are not tried. That would cost a walk to the root for each copy, and the source has the same content.
     */
    g_autoptr(copy_rule) rule = source && ns != ancestor ? copy_rule_new(forest, source) : NULL;
    return rule && !rule->barrier ? COPY_MAINTAINED : COPY_ABANDONED;
}

bool object_is_abandoned_copy(const struct forest *forest, const struct object *object)
{
    return object && object->inherited_from &&
           copy_state_of(forest, object->resource, object->namespace, object->name, object->inherited_from) ==
               COPY_ABANDONED;
}

bool is_untouched_default(const struct resource *resource, const cJSON *object)
{
    enum { NAME_AND_NAMESPACE = 2 };
    bool is_default = is_in_every_namespace(resource, json_metadata_text(object, "name"));
    if (!is_default || !same(resource->id, "serviceaccounts"))
        return is_default;
    g_autoptr(cJSON) manifest = manifest_clean(resource, object, CLEAN_ASSIGNED | CLEAN_OWNERS, NULL);
    return !json_get(manifest, "imagePullSecrets") && !json_get(manifest, "automountServiceAccountToken") &&
           cJSON_GetArraySize(json_get(manifest, "metadata")) <= NAME_AND_NAMESPACE;
}

bool is_generated_from_owner(const struct resource *resource, const cJSON *metadata)
{
    static const struct {
        const char *resource, *owner_version, *owner_kind; /* a NULL kind stands for any */
    } generated[] = {
        { "pods", "apps/v1", NULL },
        { "pods", "batch/v1", "Job" },
        { "pods", "v1", "ReplicationController" },
        { "replicasets.apps", "apps/v1", "Deployment" },
        { "controllerrevisions.apps", "apps/v1", NULL },
        { "jobs.batch", "batch/v1", "CronJob" },
        { "endpointslices.discovery.k8s.io", "v1", "Service" },
        { "endpointslices.discovery.k8s.io", "v1", "Endpoints" },
        { "resourceclaims.resource.k8s.io", "v1", "Pod" },
        { "ciliumendpoints.cilium.io", "v1", "Pod" },
    };
    const cJSON *controller = metadata_controller(metadata);
    const cJSON *owner = controller ? controller : cJSON_GetArrayItem(json_get(metadata, "ownerReferences"), 0);
    for (size_t i = 0; owner && i < G_N_ELEMENTS(generated); i++)
        if (same(resource->id, generated[i].resource) &&
            same(json_text(owner, "apiVersion"), generated[i].owner_version) &&
            (!generated[i].owner_kind || same(json_text(owner, "kind"), generated[i].owner_kind)))
            return controller || same(generated[i].owner_kind, "Pod"); /* Cilium does not mark it as the controller */
    return false;
}
