#include "model/changes/uninstall_scan.h"

#include "model/base/json.h"
#include "model/forest/manager.h"

#define CLUSTER_RESOURCE(name, group, kind)                                                                            \
    {                                                                                                                  \
        name "." group, name, group, "v1", kind, "", NULL, SHAPE_PLAIN, true, false                                    \
    }
#define ADMISSION_GROUP "admissionregistration.k8s.io"

static const struct resource HOOKS[] = {
    CLUSTER_RESOURCE("validatingwebhookconfigurations", ADMISSION_GROUP, "ValidatingWebhookConfiguration"),
    CLUSTER_RESOURCE("mutatingwebhookconfigurations", ADMISSION_GROUP, "MutatingWebhookConfiguration"),
    CLUSTER_RESOURCE("apiservices", "apiregistration.k8s.io", "APIService"),
};
static const struct resource MANAGERS = {
    "deployments.apps", "deployments", "apps", "v1", "Deployment", .aliases = ""
};
static const struct resource REPLICAS = { "pods", "pods", "", "v1", "Pod", .aliases = "" };
static const struct resource *const hnc_resources[] = { &ANCHORS, &HIERARCHIES, &HIERARCHICAL_QUOTAS, &HNC_CONFIGS };

void scan_clear(struct scan *scan)
{
    pairs_free(scan->unreadable);
    pairs_free(scan->unchecked);
}

bool found_is_deleting(const struct found *found)
{
    return json_text(found->metadata, "deletionTimestamp") != NULL;
}

const char *found_label(const struct found *found, const char *key)
{
    return json_text(json_get(found->metadata, "labels"), key);
}

const char *found_annotation(const struct found *found, const char *key)
{
    return json_text(json_get(found->metadata, "annotations"), key);
}

struct object *found_object(const struct found *found)
{
    struct object *object = object_new(found->resource, found->namespace, found->name);
    for (enum meta meta = 0; meta < META_COUNT; meta++) {
        const cJSON *entry;
        cJSON_ArrayForEach (entry, json_get(found->metadata, meta_field(meta)))
            pairs_append(&object->meta[meta], entry->string, cJSON_GetStringValue(entry));
    }
    return object;
}

char *found_title(const struct found *found)
{
    return g_strdup_printf("%s %s%s%s", found->resource->kind, found->name, found->namespace ? " in " : "",
                           found->namespace ? found->namespace : "");
}

bool is_hnc_webhook(const cJSON *webhook)
{
    const char *name = json_text(webhook, "name");
    return name && g_str_has_suffix(name, "." HNC_GROUP);
}

bool is_hnc_finalizer(const cJSON *finalizer)
{
    const char *name = cJSON_GetStringValue(finalizer);
    return same(name, HNC_GROUP) || (name && g_str_has_prefix(name, HNC_GROUP "/"));
}

bool is_hnc_owner(const cJSON *reference)
{
    const char *version = json_text(reference, "apiVersion");
    return version && g_str_has_prefix(version, HNC_GROUP "/");
}

bool manager_is_wanted(const struct found *manager)
{
    return cJSON_GetNumberValue(json_get(json_get(manager->json, "spec"), "replicas")) != 0;
}

bool found_is_copy(const struct found *found)
{
    const cJSON *owner;
    cJSON_ArrayForEach (owner, json_get(found->metadata, "ownerReferences"))
        if (cJSON_IsTrue(json_get(owner, "controller")) && !is_hnc_owner(owner))
            return false;
    return found->namespace && found_label(found, INHERITED_FROM);
}

static bool has_any(const cJSON *list, bool (*matches)(const cJSON *item))
{
    const cJSON *item;
    cJSON_ArrayForEach (item, list)
        if (matches(item))
            return true;
    return false;
}

static void copy_fields(cJSON *to, const cJSON *from, const char *const *keys)
{
    for (; *keys; keys++)
        if (json_get(from, *keys))
            cJSON_AddItemToObjectCS(to, *keys, cJSON_Duplicate(json_get(from, *keys), true));
}

/* Other annotations are left out, as kubectl keeps a Secret's data in one. */
static cJSON *keep_essentials(const cJSON *object)
{
    cJSON *kept = cJSON_CreateObject();
    const cJSON *metadata = json_get(object, "metadata");
    copy_fields(kept, object, (const char *[]){ "spec", "subjects", "roleRef", "webhooks", NULL });
    copy_fields(json_section(kept, "metadata"), metadata,
                (const char *[]){ "name", "namespace", "uid", "generation", "labels", "finalizers", "ownerReferences",
                                  "deletionTimestamp", NULL });
    const cJSON *annotation;
    cJSON_ArrayForEach (annotation, json_get(metadata, "annotations"))
        if (same(annotation->string, SUBNAMESPACE_OF) || same(annotation->string, HELM_NAMESPACE) ||
            key_marks_gitops_owner(annotation->string))
            json_add_text(json_section(json_get(kept, "metadata"), "annotations"), annotation->string,
                          cJSON_GetStringValue(annotation));
    return kept;
}

static cJSON *keep_with_status(const cJSON *object)
{
    cJSON *kept = keep_essentials(object);
    copy_fields(kept, object, (const char *[]){ "status", NULL });
    return kept;
}

static cJSON *keep_hook(const cJSON *object)
{
    bool is_hnc = has_any(json_get(object, "webhooks"), is_hnc_webhook) ||
                  same(json_text(json_get(object, "spec"), "group"), "resources." HNC_GROUP);
    return is_hnc ? keep_essentials(object) : NULL;
}

static bool names_hnc(const char *text)
{
    return text && g_regex_match_simple("\\bhnc\\b|hierarchical-namespace", text, 0, 0);
}

/* Every namespace is searched, and what is found is stopped, so a mere likeness to HNC's manager is not enough. */
static cJSON *keep_manager(const cJSON *deployment)
{
    g_autoptr(policy) policy = policy_from_deployment(deployment);
    if (!policy)
        return NULL;
    const cJSON *metadata = json_get(deployment, "metadata");
    const cJSON *pod = json_get(json_get(json_get(deployment, "spec"), "template"), "spec");
    bool is_hnc = names_hnc(json_text(metadata, "name")) || names_hnc(json_text(metadata, "namespace"));
    const cJSON *container;
    cJSON_ArrayForEach (container, json_get(pod, "containers"))
        is_hnc |= names_hnc(json_text(container, "image"));
    EACH_ITEM (const char, flag, policy_flags(policy))
        is_hnc |= g_regex_match_simple("^--(managed-namespace-(label|annotation)|nopropagation-label|"
                                       "unpropagated-(label|annotation)|enable-hrq)=",
                                       flag, 0, 0);
    return is_hnc ? keep_with_status(deployment) : NULL;
}

static const struct resource *resource_defined_by(const char *crd)
{
    for (size_t i = 0; i < G_N_ELEMENTS(hnc_resources); i++)
        if (same(crd, hnc_resources[i]->id))
            return hnc_resources[i];
    return NULL;
}

const struct resource *scan_resource(const char *id)
{
    return same(id, NAMESPACES.id) ? &NAMESPACES : same(id, MANAGERS.id) ? &MANAGERS : resource_defined_by(id);
}

static cJSON *keep_crd(const cJSON *object)
{
    return resource_defined_by(json_text(json_get(object, "metadata"), "name")) ? keep_essentials(object) : NULL;
}

static cJSON *keep_dependent(const cJSON *object)
{
    const cJSON *metadata = json_get(object, "metadata");
    bool depends = json_get(json_get(metadata, "labels"), INHERITED_FROM) ||
                   has_any(json_get(metadata, "ownerReferences"), is_hnc_owner);
    return depends ? keep_essentials(object) : NULL;
}

/* People name their own roles hnc-something too, so only the names in HNC's manifests count. */
static cJSON *keep_named_for_hnc(const cJSON *object)
{
    static const char *const names[] = { "hnc-admin",        "hnc-admin-role",
                                         "hnc-edit",         "hnc-view",
                                         "hnc-manager-role", "hnc-manager-rolebinding",
                                         "hnc-proxy-role",   "hnc-proxy-rolebinding",
                                         "hnc-resourcelist", NULL };
    return g_strv_contains(names, json_metadata_text(object, "name")) ? keep_essentials(object) : NULL;
}

static GPtrArray *found_new(void)
{
    return g_ptr_array_new_with_free_func(g_free);
}

/* Adds to `all`, and returns it. A failure goes to `failures`, which may be NULL. */
static GPtrArray *add_list(GPtrArray *all, struct scan *scan, struct query query, struct pair **failures)
{
    query.is_polled = true;
    const struct lookup *lookup = lookups_get(scan->lookups, query);
    if (failures && (lookup->state == LOOKUP_FORBIDDEN || lookup->state == LOOKUP_FAILED))
        pairs_set(failures, query.resource->id, lookup->why_not);
    for (const cJSON *item = lookup_object(lookup); item; item = item->next) {
        const cJSON *metadata = json_get(item, "metadata");
        struct found found = { query.resource, json_text(metadata, "namespace"), json_text(metadata, "name"), item,
                               metadata };
        g_ptr_array_add(all, g_memdup2(&found, sizeof found));
    }
    return all;
}

static const struct query crds_query = { &DEFINITIONS, .metadata_only = true, .is_polled = true, .reduce = keep_crd };

bool scan_is_of_cluster(struct scan *scan)
{
    return lookups_get(scan->lookups, crds_query)->state != LOOKUP_UNAVAILABLE;
}

GPtrArray *scan_all(struct scan *scan, const struct resource *resource)
{
    bool needs_body = resource == &RESOURCE_QUOTAS || resource == &ROLE_BINDINGS;
    return add_list(found_new(), scan,
                    (struct query){ resource, .metadata_only = !needs_body, .reduce = keep_essentials },
                    &scan->unreadable);
}

GPtrArray *scan_hooks(struct scan *scan)
{
    GPtrArray *hooks = found_new();
    for (size_t i = 0; i < G_N_ELEMENTS(HOOKS); i++)
        add_list(hooks, scan, (struct query){ &HOOKS[i], .reduce = keep_hook }, &scan->unreadable);
    return hooks;
}

GPtrArray *scan_managers(struct scan *scan)
{
    return add_list(found_new(), scan, (struct query){ &MANAGERS, .reduce = keep_manager }, &scan->unreadable);
}

GPtrArray *scan_crds(struct scan *scan)
{
    return add_list(found_new(), scan, crds_query, &scan->unreadable);
}

GPtrArray *scan_hnc_objects(struct scan *scan)
{
    GPtrArray *objects = found_new();
    g_autoptr(GPtrArray) crds = scan_crds(scan);
    EACH_ITEM (const struct found, crd, crds)
        g_ptr_array_extend_and_steal(objects, scan_all(scan, resource_defined_by(crd->name)));
    return objects;
}

static bool is_configured(const struct forest *live, const struct resource *resource)
{
    EACH_PAIR (entry, live->config ? live->config->modes : NULL)
        if (rest_mapper_configures(live->rest_mapper, entry->key, resource))
            return true;
    return resource_always_propagates(resource);
}

/* A resource that was removed from the HNCConfiguration keeps its copies, so all are searched. */
GPtrArray *scan_dependents(struct scan *scan)
{
    GPtrArray *dependents = found_new();
    EACH_ITEM (const struct resource, resource, rest_mapper_resources(scan->live->rest_mapper)) {
        if (resource->is_virtual || g_str_has_suffix(resource->group, HNC_GROUP) || same(resource->kind, "Event") ||
            (resource->cluster_scoped && resource != &NAMESPACES))
            continue;
        add_list(dependents, scan, (struct query){ resource, .metadata_only = true, .reduce = keep_dependent },
                 is_configured(scan->live, resource) ? &scan->unreadable : &scan->unchecked);
    }
    EACH_ITEM (const char, group, rest_mapper_silent_groups(scan->live->rest_mapper))
        if (!g_str_has_suffix(group, HNC_GROUP))
            pairs_set(&scan->unchecked, group, "the server did not say which resources this API group has");
    EACH_PAIR (entry, scan->live->config ? scan->live->config->modes : NULL)
        if (!rest_mapper_configured(scan->live->rest_mapper, entry->key) &&
            pairs_get(scan->live->unreadable_resources, entry->key))
            pairs_set(&scan->unreadable, entry->key, pairs_get(scan->live->unreadable_resources, entry->key));
    return dependents;
}

GPtrArray *scan_cluster_rbac(struct scan *scan)
{
    struct query query = { &CLUSTER_ROLE_BINDINGS, .metadata_only = true, .reduce = keep_named_for_hnc };
    GPtrArray *all = add_list(found_new(), scan, query, NULL);
    query.resource = &CLUSTER_ROLES;
    return add_list(all, scan, query, NULL);
}

static bool is_replica_of(const struct found *pod, const struct found *manager)
{
    const char *phase = json_text(json_get(pod->json, "status"), "phase");
    const cJSON *label;
    cJSON_ArrayForEach (label, json_get(json_get(json_get(manager->json, "spec"), "selector"), "matchLabels"))
        if (!same(found_label(pod, label->string), cJSON_GetStringValue(label)))
            return false;
    /* Many operators use the same labels as HNC. */
    return g_str_has_prefix(pod->name, manager->name) && !same(phase, "Succeeded") && !same(phase, "Failed");
}

/* A Deployment's status does not count the Pods that are terminating, and those still run. */
bool scan_has_replicas(struct scan *scan, const struct found *manager)
{
    const cJSON *status = json_get(manager->json, "status");
    g_autoptr(GPtrArray) pods =
        add_list(found_new(), scan, (struct query){ &REPLICAS, manager->namespace, .reduce = keep_with_status },
                 &scan->unreadable);
    EACH_ITEM (const struct found, pod, pods)
        if (is_replica_of(pod, manager))
            return true;
    return cJSON_GetNumberValue(json_get(status, "replicas")) > 0 ||
           cJSON_GetNumberValue(json_get(status, "observedGeneration")) <
               cJSON_GetNumberValue(json_get(manager->metadata, "generation"));
}

const struct lookup *scan_new_namespace(struct scan *scan)
{
    return lookups_get(scan->lookups,
                       (struct query){ &NAMESPACES, .is_polled = true,
                                       .body = "{\"metadata\":{\"name\":\"forester-uninstall-check\"}}" });
}

bool is_blocked_by_hnc(const struct lookup *creation)
{
    return creation->why_not && strstr(creation->why_not, "." HNC_GROUP "\"");
}

bool is_blocked_otherwise(const struct lookup *creation)
{
    return creation->why_not && !is_blocked_by_hnc(creation);
}
