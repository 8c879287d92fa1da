#include "model/forest/manifest_cleaning.h"

#include "model/base/json.h"

static const char *const server_set_metadata[] = { "uid",
                                                   "resourceVersion",
                                                   "generation",
                                                   "creationTimestamp",
                                                   "deletionTimestamp",
                                                   "deletionGracePeriodSeconds",
                                                   "managedFields",
                                                   "selfLink",
                                                   NULL };

static const char *const assigned_keys[] = {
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

/* Other finalizers stay, because HNC does not propagate an object that has one. */
static const char *const assigned_finalizers[] = { "kubernetes.io/pvc-protection",
                                                   "service.kubernetes.io/load-balancer-cleanup",
                                                   "batch.kubernetes.io/job-tracking",
                                                   "foregroundDeletion",
                                                   "orphan",
                                                   NULL };

/* Keys that people write to steer these tools, such as Argo CD's sync-wave, are not among them. */
static const char *const tool_mark_prefixes[] = {
    "kubectl.kubernetes.io/last-applied-configuration",
    "argocd.argoproj.io/tracking-id",
    "argocd.argoproj.io/instance",
    "argocd.argoproj.io/installation-id",
    "kustomize.toolkit.fluxcd.io/name",
    "helm.toolkit.fluxcd.io/name",
    "applyset.kubernetes.io/part-of",
    "config.k8s.io/owning-inventory",
    "configsync.gke.io/",
    "configmanagement.gke.io/",
};

static void drop(cJSON *object, const char *key)
{
    cJSON_DeleteItemFromObjectCaseSensitive(object, key);
}

static void drop_if_empty(cJSON *object, const char *key)
{
    if (json_get(object, key) && !json_get(object, key)->child)
        drop(object, key);
}

static bool is_tool_mark(const cJSON *entry)
{
    static const char *const config_sync_settings[] = { "configmanagement.gke.io/cluster-selector",
                                                        "configmanagement.gke.io/namespace-selector",
                                                        "configsync.gke.io/cluster-name-selector",
                                                        "configsync.gke.io/deletion-propagation-policy", NULL };
    if (same(entry->string, "app.kubernetes.io/managed-by"))
        return same(entry->valuestring, "configmanagement.gke.io");
    if (same(entry->string, "configmanagement.gke.io/managed"))
        return !same(entry->valuestring, "disabled");
    for (size_t i = 0; i < G_N_ELEMENTS(tool_mark_prefixes); i++)
        if (g_str_has_prefix(entry->string, tool_mark_prefixes[i]))
            return !g_strv_contains(config_sync_settings, entry->string);
    return false;
}

/* `managing` is the forest if HNC derives this object's managed labels and annotations, and otherwise NULL. */
static bool is_assigned_key(const struct resource *resource, enum meta meta, const char *key,
                            const struct forest *managing)
{
    if (resource != &NAMESPACES)
        return g_strv_contains(assigned_keys, key);
    return same(key, NAME_LABEL) || same(key, INCLUDED_NAMESPACE) || g_str_has_suffix(key, TREE_LABEL_SUFFIX) ||
           (managing && forest_manages_key(managing, meta, key));
}

static void clean_keys(cJSON *metadata, const struct resource *resource, unsigned also, const struct forest *forest)
{
    const char *manager = json_text(json_get(metadata, "annotations"), MANAGED_BY);
    const char *name = json_text(metadata, "name");
    bool is_external = manager && *manager && !same(manager, HNC_GROUP);
    bool is_managed = resource == &NAMESPACES && forest && name && !is_external && !forest_why_unmanaged(forest, name);
    for (enum meta meta = 0; meta < META_COUNT; meta++) {
        cJSON *entries = json_get(metadata, meta_field(meta));
        for (cJSON *entry = cJSON_IsObject(entries) ? entries->child : NULL, *next; entry; entry = next) {
            next = entry->next;
            if (((also & CLEAN_ASSIGNED) &&
                 is_assigned_key(resource, meta, entry->string, is_managed ? forest : NULL)) ||
                ((also & CLEAN_FOR_GIT) && is_tool_mark(entry)))
                cJSON_Delete(cJSON_DetachItemViaPointer(entries, entry));
        }
        drop_if_empty(metadata, meta_field(meta));
    }
}

static void drop_assigned_finalizers(cJSON *metadata)
{
    cJSON *finalizers = json_get(metadata, "finalizers");
    for (cJSON *entry = finalizers ? finalizers->child : NULL, *next; entry; entry = next) {
        next = entry->next;
        if (cJSON_IsString(entry) && (g_strv_contains(assigned_finalizers, entry->valuestring) ||
                                      g_str_has_prefix(entry->valuestring, HNC_GROUP)))
            cJSON_Delete(cJSON_DetachItemViaPointer(finalizers, entry));
    }
    drop_if_empty(metadata, "finalizers");
}

/* The server makes a Job's selector from its UID, and refuses any other. */
static void clean_job(cJSON *manifest, cJSON *spec)
{
    if (cJSON_IsTrue(json_get(spec, "manualSelector")))
        return;
    drop(spec, "selector");
    cJSON *labelled[] = { manifest, json_get(spec, "template") };
    for (size_t i = 0; i < G_N_ELEMENTS(labelled); i++) {
        drop(json_get(json_get(labelled[i], "metadata"), "labels"), "controller-uid");
        drop(json_get(json_get(labelled[i], "metadata"), "labels"), "batch.kubernetes.io/controller-uid");
    }
}

/* When it creates a Pod, the server appends a requirement to the term's selector for each of these keys that the Pod
 * has as a label. It refuses a new Pod that already has both. */
static void drop_merged_requirements(cJSON *term, const cJSON *labels, const char *keys, const char *operation)
{
    cJSON *selector = json_get(term, "labelSelector");
    cJSON *requirements = json_get(selector, "matchExpressions");
    const cJSON *key;
    cJSON_ArrayForEach (key, json_get(term, keys)) {
        cJSON *merged = NULL;
        cJSON *requirement;
        cJSON_ArrayForEach (requirement, requirements)
            if (same(json_text(requirement, "key"), key->valuestring) &&
                same(json_text(requirement, "operator"), operation) && json_get(labels, key->valuestring))
                merged = requirement;
        if (merged)
            cJSON_Delete(cJSON_DetachItemViaPointer(requirements, merged));
    }
    drop_if_empty(selector, "matchExpressions");
}

static void clean_selecting_terms(const cJSON *terms, const cJSON *labels)
{
    cJSON *entry;
    cJSON_ArrayForEach (entry, terms) {
        cJSON *term = json_get(entry, "podAffinityTerm") ? json_get(entry, "podAffinityTerm") : entry;
        drop_merged_requirements(term, labels, "matchLabelKeys", "In");
        drop_merged_requirements(term, labels, "mismatchLabelKeys", "NotIn");
    }
}

static void clean_pod(cJSON *spec, const cJSON *labels)
{
    drop(spec, "nodeName");
    drop(spec, "ephemeralContainers");
    clean_selecting_terms(json_get(spec, "topologySpreadConstraints"), labels);
    const cJSON *affinity;
    cJSON_ArrayForEach (affinity, json_get(spec, "affinity")) {
        clean_selecting_terms(json_get(affinity, "requiredDuringSchedulingIgnoredDuringExecution"), labels);
        clean_selecting_terms(json_get(affinity, "preferredDuringSchedulingIgnoredDuringExecution"), labels);
    }
}

static void drop_assigned_fields(cJSON *manifest, const struct resource *resource)
{
    cJSON *spec = json_get(manifest, "spec");
    if (resource == &NAMESPACES) {
        const cJSON *finalizers = json_get(spec, "finalizers");
        if (cJSON_GetArraySize(finalizers) == 1 && same(finalizers->child->valuestring, "kubernetes"))
            drop(spec, "finalizers");
        drop_if_empty(manifest, "spec");
    } else if (same(resource->id, "services") && !same(json_text(spec, "clusterIP"), "None")) {
        drop(spec, "clusterIP");
        drop(spec, "clusterIPs");
    } else if (same(resource->id, "pods")) {
        clean_pod(spec, json_get(json_get(manifest, "metadata"), "labels"));
    } else if (same(resource->id, "jobs.batch")) {
        clean_job(manifest, spec);
    } else if (resource == &SECRETS && same(json_text(manifest, "type"), "kubernetes.io/service-account-token")) {
        drop(manifest, "data"); /* the token is tied to the account's UID, and Kubernetes fills in a new one */
    }
}

static void drop_for_git(cJSON *manifest, const struct resource *resource)
{
    drop(json_get(manifest, "metadata"), "finalizers");
    if (same(resource->id, "serviceaccounts"))
        drop(manifest, "secrets"); /* the names of generated tokens */
    if (same(resource->group, HNC_GROUP))
        drop_if_empty(manifest, "spec");
}

static void copy_members(cJSON *to, const cJSON *from, const char *const *except)
{
    for (const cJSON *member = cJSON_IsObject(from) ? from->child : NULL; member; member = member->next)
        if (!g_strv_contains(except, member->string))
            cJSON_AddItemToObject(to, member->string, cJSON_Duplicate(member, true));
}

cJSON *manifest_clean(const struct resource *resource, const cJSON *object, unsigned also, const struct forest *forest)
{
    static const char *const rewritten[] = { "apiVersion", "kind", "metadata", "status", NULL };
    cJSON *manifest = cJSON_CreateObject();
    g_autofree char *api_version = resource_api_version(resource);
    json_add_text(manifest, "apiVersion", api_version);
    json_add_text(manifest, "kind", resource->kind);
    cJSON *metadata = cJSON_AddObjectToObject(manifest, "metadata");
    copy_members(metadata, json_get(object, "metadata"), server_set_metadata);
    copy_members(manifest, object, rewritten);
    if (also & CLEAN_ASSIGNED) {
        drop_assigned_finalizers(metadata);
        drop_assigned_fields(manifest, resource);
    }
    if (also & CLEAN_OWNERS)
        drop(metadata, "ownerReferences");
    if (also & CLEAN_FOR_GIT)
        drop_for_git(manifest, resource);
    clean_keys(metadata, resource, also, forest);
    return manifest;
}

const cJSON *metadata_controller(const cJSON *metadata)
{
    const cJSON *owner;
    cJSON_ArrayForEach (owner, json_get(metadata, "ownerReferences"))
        if (cJSON_IsTrue(json_get(owner, "controller")))
            return owner;
    return NULL;
}
