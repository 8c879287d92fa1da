#include "client/api/restorable.h"

#include "model/base/json.h"
#include "model/hnc/defaults.h"

#define BOUND_BY_CONTROLLER "pv.kubernetes.io/bound-by-controller"
#define ACCOUNT_TOKEN "kubernetes.io/service-account-token"

static const char *const keys_of_others[] = {
    NAME_LABEL,
    (INCLUDED_NAMESPACE),
    "kubectl.kubernetes.io/last-applied-configuration",
    "deployment.kubernetes.io/revision",
    "deprecated.daemonset.template.generation",
    "endpoints.kubernetes.io/last-change-trigger-time",
    "kubernetes.io/service-account.uid",
    "pv.kubernetes.io/bind-completed",
    BOUND_BY_CONTROLLER,
    "volume.beta.kubernetes.io/storage-provisioner",
    "volume.kubernetes.io/selected-node",
    "volume.kubernetes.io/storage-provisioner",
    NULL,
};

/* Others stay, since HNC does not propagate an object that has any. */
static const char *const finalizers_of_others[] = { "kubernetes.io/pvc-protection",
                                                    "service.kubernetes.io/load-balancer-cleanup",
                                                    "batch.kubernetes.io/job-tracking",
                                                    "foregroundDeletion",
                                                    "orphan",
                                                    NULL };

static void drop(cJSON *object, const char *key)
{
    cJSON_DeleteItemFromObjectCaseSensitive(object, key);
}

static cJSON *clean_metadata(const struct forest *forest, const struct resource *resource, const cJSON *metadata)
{
    cJSON *clean = cJSON_CreateObject();
    json_add_text(clean, "name", json_text(metadata, "name"));
    json_add_text(clean, "namespace", json_text(metadata, "namespace"));
    const struct ns *ns = resource == &NAMESPACES ? forest_namespace(forest, json_text(metadata, "name")) : NULL;
    const cJSON *entry;
    for (enum meta meta = 0; meta < META_COUNT; meta++) {
        cJSON *kept = cJSON_CreateObject();
        cJSON_ArrayForEach (entry, json_get(metadata, meta_field(meta))) {
            bool is_derived = ns && (g_str_has_suffix(entry->string, TREE_LABEL_SUFFIX) ||
                                     (!ns_external_manager(ns) && forest_manages_key(forest, meta, entry->string)));
            if (!is_derived && !g_strv_contains(keys_of_others, entry->string))
                json_add_text(kept, entry->string, cJSON_GetStringValue(entry));
        }
        json_add_filled(clean, meta_field(meta), kept);
    }
    cJSON *finalizers = cJSON_CreateArray();
    cJSON_ArrayForEach (entry, json_get(metadata, "finalizers"))
        if (cJSON_IsString(entry) && !g_strv_contains(finalizers_of_others, entry->valuestring) &&
            !g_str_has_prefix(entry->valuestring, HNC_GROUP))
            cJSON_AddItemToArray(finalizers, cJSON_Duplicate(entry, false));
    json_add_filled(clean, "finalizers", finalizers);
    return clean;
}

/* The server makes a Job's selector of its UID, and refuses any other. */
static void clean_job(cJSON *manifest, cJSON *spec)
{
    if (cJSON_IsTrue(json_get(spec, "manualSelector")))
        return;
    drop(spec, "selector");
    cJSON *holders[] = { manifest, json_get(spec, "template") };
    for (size_t i = 0; i < G_N_ELEMENTS(holders); i++) {
        drop(json_get(json_get(holders[i], "metadata"), "labels"), "controller-uid");
        drop(json_get(json_get(holders[i], "metadata"), "labels"), "batch.kubernetes.io/controller-uid");
    }
}

/* A claim that names a volume which is gone waits for ever. One that does not name a volume which is kept gets an
 * empty one. */
static void clean_claim(cJSON *spec, const cJSON *object, const struct item *claim)
{
    enum volume_outcome outcome = claim ? claim->outcome : DATA_UNKNOWN;
    bool was_chosen = !json_get(json_get(json_get(object, "metadata"), "annotations"), BOUND_BY_CONTROLLER);
    if (outcome == DATA_DELETED || (outcome == DATA_UNKNOWN && !was_chosen))
        drop(spec, "volumeName");
}

static void clean_fields(cJSON *manifest, const char *id, const cJSON *object, const struct item *claim)
{
    cJSON *spec = json_get(manifest, "spec");
    if (same(id, NAMESPACES.id)) {
        drop(manifest, "spec");
    } else if (same(id, "services") && !same(json_text(spec, "clusterIP"), "None")) {
        drop(spec, "clusterIP");
        drop(spec, "clusterIPs");
    } else if (same(id, "pods")) {
        drop(spec, "nodeName");
        drop(spec, "ephemeralContainers");
    } else if (same(id, "jobs.batch")) {
        clean_job(manifest, spec);
    } else if (same(id, PVC_RESOURCE)) {
        clean_claim(spec, object, claim);
    } else if (same(id, SECRETS.id) && same(json_text(object, "type"), ACCOUNT_TOKEN)) {
        drop(manifest, "data"); /* a token dies with its account, and a new one is filled in */
    }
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
    static const char *const rewritten[] = { "apiVersion", "kind", "metadata", "status", NULL };
    const cJSON *metadata = json_get(object, "metadata");
    if ((metadata_names_controller(metadata) && !resource_shapes_tree(resource)) ||
        json_get(json_get(metadata, "labels"), INHERITED_FROM))
        return NULL;
    g_autoptr(cJSON) manifest = cJSON_CreateObject();
    g_autofree char *api_version = resource_api_version(resource);
    json_add_text(manifest, "apiVersion", api_version);
    json_add_text(manifest, "kind", resource->kind);
    cJSON_AddItemToObject(manifest, "metadata", clean_metadata(forest, resource, metadata));
    const cJSON *field;
    cJSON_ArrayForEach (field, object)
        if (!g_strv_contains(rewritten, field->string))
            cJSON_AddItemToObject(manifest, field->string, cJSON_Duplicate(field, true));
    clean_fields(manifest, resource->id, object, claim);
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
