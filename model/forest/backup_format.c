#include "model/forest/backup_format.h"

#include "model/forest/vocabulary.h"

/* Namespaces come before their anchors, so that kubectl need not wait for HNC to create them. The tree comes before the
 * objects, which HNC could otherwise take for conflicts. An object comes before its owner, which would otherwise
 * generate a new one. A new quota refuses everything until its usage has been counted, so quotas come last. */
int backup_rank(const struct resource *resource, const cJSON *manifest)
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
                                         "persistentvolumeclaims",
                                         "services" };
    int count = G_N_ELEMENTS(order);
    for (int i = 0; i < count; i++)
        if (same(resource->id, order[i]))
            return i;
    if (resource->shape == SHAPE_QUOTA)
        return count + 2;
    return json_get(json_get(json_get(manifest, "metadata"), "annotations"), SAVED_OWNERS) ? count : count + 1;
}
