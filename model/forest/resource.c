#include "model/forest/resource.h"

#include "model/forest/vocabulary.h"

#define CORE(name, kind, aliases, shape, cluster_scoped)                                                               \
    {                                                                                                                  \
        name, name, "", "v1", kind, aliases, NULL, shape, cluster_scoped, false                                        \
    }
#define GROUPED(name, group, version, kind, aliases, shape, cluster_scoped)                                            \
    {                                                                                                                  \
        name "." group, name, group, version, kind, aliases, NULL, shape, cluster_scoped, false                        \
    }
#define HNC(name, kind, aliases, shape, cluster_scoped)                                                                \
    GROUPED(name, HNC_GROUP, HNC_VERSION, kind, aliases, shape, cluster_scoped)

const struct resource NAMESPACES = CORE("namespaces", "Namespace", "ns", SHAPE_NAMESPACE, true);
const struct resource DEFINITIONS = GROUPED("customresourcedefinitions", "apiextensions.k8s.io", "v1",
                                            "CustomResourceDefinition", "", SHAPE_PLAIN, true);
const struct resource RESOURCE_QUOTAS = CORE("resourcequotas", "ResourceQuota", "quota", SHAPE_QUOTA, false);
const struct resource EVENTS = CORE("events", "Event", "ev", SHAPE_EVENT, false);
const struct resource SECRETS = CORE("secrets", "Secret", "", SHAPE_SECRET, false);
const struct resource CONFIG_MAPS = CORE("configmaps", "ConfigMap", "cm", SHAPE_PLAIN, false);
const struct resource HIERARCHIES =
    HNC("hierarchyconfigurations", "HierarchyConfiguration", "", SHAPE_HIERARCHY, false);
const struct resource ANCHORS = HNC("subnamespaceanchors", "SubnamespaceAnchor", "subns", SHAPE_ANCHOR, false);
const struct resource HNC_CONFIGS = HNC("hncconfigurations", "HNCConfiguration", "", SHAPE_HNC_CONFIG, true);
const struct resource HIERARCHICAL_QUOTAS =
    HNC("hierarchicalresourcequotas", "HierarchicalResourceQuota", "hrq", SHAPE_QUOTA, false);
const struct resource ROLES = GROUPED("roles", RBAC_GROUP, "v1", "Role", "", SHAPE_PLAIN, false);
const struct resource ROLE_BINDINGS =
    GROUPED("rolebindings", RBAC_GROUP, "v1", "RoleBinding", "", SHAPE_BINDING, false);
const struct resource CLUSTER_ROLES = GROUPED("clusterroles", RBAC_GROUP, "v1", "ClusterRole", "", SHAPE_PLAIN, true);
const struct resource CLUSTER_ROLE_BINDINGS =
    GROUPED("clusterrolebindings", RBAC_GROUP, "v1", "ClusterRoleBinding", "", SHAPE_BINDING, true);
const struct resource NETWORK_POLICIES =
    GROUPED("networkpolicies", "networking.k8s.io", "v1", "NetworkPolicy", "netpol", SHAPE_PLAIN, false);

static const struct resource *const named[] = {
    &NAMESPACES,    &RESOURCE_QUOTAS,       &EVENTS,      &SECRETS, &CONFIG_MAPS, &ROLES,
    &ROLE_BINDINGS, &NETWORK_POLICIES,      &HIERARCHIES, &ANCHORS, &HNC_CONFIGS, &HIERARCHICAL_QUOTAS,
    &CLUSTER_ROLES, &CLUSTER_ROLE_BINDINGS,
};

static const struct resource common[] = {
    CORE("limitranges", "LimitRange", "limits", SHAPE_PLAIN, false),
    CORE("serviceaccounts", "ServiceAccount", "sa", SHAPE_PLAIN, false),
    CORE("services", "Service", "svc", SHAPE_PLAIN, false),
    CORE("endpoints", "Endpoints", "ep", SHAPE_PLAIN, false),
    CORE("pods", "Pod", "po", SHAPE_PLAIN, false),
    CORE("podtemplates", "PodTemplate", "", SHAPE_PLAIN, false),
    CORE("replicationcontrollers", "ReplicationController", "rc", SHAPE_PLAIN, false),
    CORE("persistentvolumeclaims", "PersistentVolumeClaim", "pvc", SHAPE_PLAIN, false),
    CORE("persistentvolumes", "PersistentVolume", "pv", SHAPE_PLAIN, true),
    CORE("nodes", "Node", "no", SHAPE_PLAIN, true),
    GROUPED("deployments", "apps", "v1", "Deployment", "deploy", SHAPE_PLAIN, false),
    GROUPED("daemonsets", "apps", "v1", "DaemonSet", "ds", SHAPE_PLAIN, false),
    GROUPED("statefulsets", "apps", "v1", "StatefulSet", "sts", SHAPE_PLAIN, false),
    GROUPED("jobs", "batch", "v1", "Job", "", SHAPE_PLAIN, false),
    GROUPED("cronjobs", "batch", "v1", "CronJob", "cj", SHAPE_PLAIN, false),
    GROUPED("ingresses", "networking.k8s.io", "v1", "Ingress", "ing", SHAPE_PLAIN, false),
    GROUPED("poddisruptionbudgets", "policy", "v1", "PodDisruptionBudget", "pdb", SHAPE_PLAIN, false),
    GROUPED("horizontalpodautoscalers", "autoscaling", "v2", "HorizontalPodAutoscaler", "hpa", SHAPE_PLAIN, false),
};

struct rest_mapper {
    GPtrArray *served;  /* in the order of preference that kubectl uses */
    GHashTable *by_id;  /* every resource ever known */
    GPtrArray *learned; /* owns those that are not built in */
    GPtrArray *silent_groups;
    GStringChunk *texts; /* owns their strings */
};

char *resource_api_version(const struct resource *resource)
{
    return g_strconcat(resource->group, *resource->group ? "/" : "", resource->version, NULL);
}

bool resource_is_cluster_rbac(const struct resource *resource)
{
    return resource == &CLUSTER_ROLE_BINDINGS || resource == &CLUSTER_ROLES;
}

bool resource_shapes_tree(const struct resource *resource)
{
    return resource == &NAMESPACES || resource == &HIERARCHIES || resource == &ANCHORS;
}

bool resource_always_propagates(const struct resource *resource)
{
    return resource == &ROLES || resource == &ROLE_BINDINGS;
}

bool resource_may_propagate(const struct resource *resource)
{
    return !resource->cluster_scoped && !same(resource->group, HNC_GROUP) && resource != &EVENTS;
}

static void enlist(struct rest_mapper *rest_mapper, const struct resource *resource)
{
    g_hash_table_insert(rest_mapper->by_id, (void *)resource->id, (void *)resource);
    if (!g_ptr_array_find(rest_mapper->served, resource, NULL))
        g_ptr_array_add(rest_mapper->served, (void *)resource);
}

struct rest_mapper *rest_mapper_new(void)
{
    struct rest_mapper *rest_mapper = g_rc_box_new0(struct rest_mapper);
    rest_mapper->served = g_ptr_array_new();
    rest_mapper->by_id = g_hash_table_new(g_str_hash, g_str_equal);
    rest_mapper->learned = g_ptr_array_new_with_free_func(g_free);
    rest_mapper->silent_groups = g_ptr_array_new();
    rest_mapper->texts = g_string_chunk_new(1024);
    for (size_t i = 0; i < G_N_ELEMENTS(named); i++)
        enlist(rest_mapper, named[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(common); i++)
        enlist(rest_mapper, &common[i]);
    return rest_mapper;
}

struct rest_mapper *rest_mapper_ref(struct rest_mapper *rest_mapper)
{
    return g_rc_box_acquire(rest_mapper);
}

static void rest_mapper_clear(void *data)
{
    struct rest_mapper *rest_mapper = data;
    g_ptr_array_unref(rest_mapper->served);
    g_hash_table_unref(rest_mapper->by_id);
    g_ptr_array_unref(rest_mapper->learned);
    g_ptr_array_unref(rest_mapper->silent_groups);
    g_string_chunk_free(rest_mapper->texts);
}

void rest_mapper_unref(struct rest_mapper *rest_mapper)
{
    g_rc_box_release_full(rest_mapper, rest_mapper_clear);
}

void rest_mapper_withdraw_groups(struct rest_mapper *rest_mapper)
{
    for (guint i = rest_mapper->served->len; i-- > 0;)
        if (*((const struct resource *)rest_mapper->served->pdata[i])->group)
            g_ptr_array_remove_index(rest_mapper->served, i);
    g_ptr_array_set_size(rest_mapper->silent_groups, 0);
}

void rest_mapper_add_silent_group(struct rest_mapper *rest_mapper, const char *group)
{
    g_ptr_array_add(rest_mapper->silent_groups, g_string_chunk_insert_const(rest_mapper->texts, group));
    g_autoptr(GList) known = g_hash_table_get_values(rest_mapper->by_id);
    for (const GList *at = known; at; at = at->next)
        if (same(((const struct resource *)at->data)->group, group))
            enlist(rest_mapper, at->data);
}

const GPtrArray *rest_mapper_silent_groups(const struct rest_mapper *rest_mapper)
{
    return rest_mapper->silent_groups;
}

static const char *group_in(const char *text)
{
    return strchr(text, '.') ? strchr(text, '.') + 1 : "";
}

const char *rest_mapper_silent_group(const struct rest_mapper *rest_mapper, const char *text)
{
    EACH_ITEM (const char, group, rest_mapper->silent_groups)
        if (g_str_has_prefix(group, group_in(text)))
            return group;
    return NULL;
}

const struct resource *rest_mapper_add(struct rest_mapper *rest_mapper, const struct resource *description)
{
    g_autofree char *id = g_strconcat(description->name, *description->group ? "." : "", description->group, NULL);
    const struct resource *known = g_hash_table_lookup(rest_mapper->by_id, id);
    if (!known) {
        struct resource *resource = g_new0(struct resource, 1);
        resource->id = g_string_chunk_insert(rest_mapper->texts, id);
        resource->name = g_string_chunk_insert(rest_mapper->texts, description->name);
        resource->group = g_string_chunk_insert_const(rest_mapper->texts, description->group);
        resource->version = g_string_chunk_insert_const(rest_mapper->texts, description->version);
        resource->kind = g_string_chunk_insert(rest_mapper->texts, description->kind);
        resource->aliases = g_string_chunk_insert(rest_mapper->texts, description->aliases);
        if (description->singular && *description->singular)
            resource->singular = g_string_chunk_insert(rest_mapper->texts, description->singular);
        resource->cluster_scoped = description->cluster_scoped;
        resource->is_virtual = description->is_virtual;
        g_ptr_array_add(rest_mapper->learned, resource);
        known = resource;
    }
    enlist(rest_mapper, known);
    return known;
}

const GPtrArray *rest_mapper_resources(const struct rest_mapper *rest_mapper)
{
    return rest_mapper->served;
}

static bool begins_with_word(const char *key, const char *word)
{
    size_t length = strcspn(key, ".");
    return word && g_ascii_strncasecmp(key, word, length) == 0 && !word[length];
}

static bool fits_entry(const struct resource *resource, const char *key)
{
    return (begins_with_word(key, resource->name) || begins_with_word(key, resource->kind) ||
            begins_with_word(key, resource->singular)) &&
           g_str_has_prefix(resource->group, group_in(key));
}

const struct resource *rest_mapper_configured(const struct rest_mapper *rest_mapper, const char *key)
{
    EACH_ITEM (const struct resource, resource, rest_mapper->served)
        if (fits_entry(resource, key))
            return resource;
    return NULL;
}

bool rest_mapper_configures(const struct rest_mapper *rest_mapper, const char *key, const struct resource *resource)
{
    return same(key, resource->id) ||
           (fits_entry(resource, key) && rest_mapper_configured(rest_mapper, key) == resource);
}

static bool answers_to(const struct resource *resource, const char *name)
{
    if (same(resource->name, name) || g_ascii_strcasecmp(resource->kind, name) == 0)
        return true;
    g_auto(GStrv) aliases = g_strsplit(resource->aliases, " ", -1);
    return g_strv_contains((const char *const *)aliases, name);
}

static bool is_in_group(const struct resource *resource, const char *group)
{
    g_autofree char *versioned = g_strconcat(resource->version, ".", resource->group, NULL);
    return same(group, resource->group) || same(group, versioned);
}

const struct resource *rest_mapper_find(const struct rest_mapper *rest_mapper, const char *text)
{
    g_autofree char *lower = g_ascii_strdown(text, -1);
    char *group = strchr(lower, '.');
    if (group)
        *group++ = '\0';
    EACH_ITEM (const struct resource, resource, rest_mapper->served)
        if (answers_to(resource, lower) && (!group || is_in_group(resource, group)))
            return resource;
    return rest_mapper_configured(rest_mapper, text);
}

static char *regular_plural(const char *kind)
{
    g_autofree char *lower = g_ascii_strdown(kind, -1);
    size_t length = strlen(lower);
    if (length > 1 && lower[length - 1] == 'y' && !strchr("aeiou", lower[length - 2]))
        return g_strdup_printf("%.*sies", (int)length - 1, lower);
    bool takes_es = g_str_has_suffix(lower, "s") || g_str_has_suffix(lower, "x") || g_str_has_suffix(lower, "ch");
    return g_strconcat(lower, takes_es ? "es" : "s", NULL);
}

const struct resource *rest_mapper_resource_of(struct rest_mapper *rest_mapper, const char *api_version,
                                               const char *kind)
{
    const char *slash = strchr(api_version, '/');
    g_autofree char *group = g_strndup(api_version, slash ? (size_t)(slash - api_version) : 0);
    EACH_ITEM (const struct resource, resource, rest_mapper->served)
        if (same(resource->kind, kind) && strcmp(resource->group, group) == 0)
            return resource;
    g_autofree char *name = regular_plural(kind);
    const char *version = slash ? slash + 1 : api_version;
    return rest_mapper_add(
        rest_mapper,
        &(struct resource){ .name = name, .group = group, .version = version, .kind = kind, .aliases = "" });
}
