#include "client/api/restorable.h"

#include "model/forest/manifest_cleaning.h"
#include "model/hnc/defaults.h"

/* A claim that names a volume which is gone waits for ever. One that does not name a volume which is kept gets an
 * empty one. */
static void clean_claim(cJSON *spec, const cJSON *object, const struct item *claim)
{
    enum volume_outcome outcome = claim ? claim->outcome : DATA_UNKNOWN;
    bool was_chosen = !json_get(json_get(json_get(object, "metadata"), "annotations"), BOUND_BY_CONTROLLER);
    if (outcome == DATA_DELETED || (outcome == DATA_UNKNOWN && !was_chosen))
        cJSON_DeleteItemFromObjectCaseSensitive(spec, "volumeName");
}

/* The default ServiceAccount is often given a pull Secret or a cloud identity. */
static bool is_customized_account(const cJSON *manifest)
{
    return same(json_text(manifest, "kind"), "ServiceAccount") &&
           (json_get(manifest, "imagePullSecrets") || json_get(manifest, "automountServiceAccountToken") ||
            cJSON_GetArraySize(json_get(manifest, "metadata")) > 2);
}

cJSON *restorable_manifest(const struct forest *forest, const struct resource *resource, const cJSON *object,
                           const struct item *claim)
{
    const cJSON *metadata = json_get(object, "metadata");
    if ((metadata_names_controller(metadata) && !resource_shapes_tree(resource)) ||
        json_get(json_get(metadata, "labels"), INHERITED_FROM))
        return NULL;
    g_autoptr(cJSON) manifest = manifest_clean(resource, object, CLEAN_ASSIGNED | CLEAN_OWNERS, forest);
    if (same(resource->id, PVC_RESOURCE))
        clean_claim(json_get(manifest, "spec"), object, claim);
    bool comes_back = is_in_every_namespace(resource, json_text(metadata, "name")) && !is_customized_account(manifest);
    return comes_back ? NULL : g_steal_pointer(&manifest);
}

/* Namespaces come before their anchors, so that objects need not wait for HNC to make them. Links come before objects,
 * which HNC could take for conflicts. A new quota refuses everything until it has been counted, so quotas come last. */
int restorable_rank(const struct resource *resource)
{
    static const char *const order[] = { "namespaces",
                                         "subnamespaceanchors." HNC_GROUP,
                                         "hierarchyconfigurations." HNC_GROUP,
                                         "hncconfigurations." HNC_GROUP,
                                         "serviceaccounts",
                                         "roles." RBAC_GROUP,
                                         "rolebindings." RBAC_GROUP,
                                         "networkpolicies.networking.k8s.io",
                                         "limitranges",
                                         "secrets",
                                         "configmaps",
                                         PVC_RESOURCE,
                                         "services" };
    int count = G_N_ELEMENTS(order);
    for (int i = 0; i < count; i++)
        if (same(resource->id, order[i]))
            return i;
    return resource->shape == SHAPE_QUOTA ? count + 1 : count;
}
