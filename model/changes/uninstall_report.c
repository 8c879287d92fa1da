/* Answers "what depends on HNC here?", for a cluster or for files. */

#include "model/changes/uninstall.h"

#include "model/forest/hierarchy.h"
#include "model/hnc/inheritance.h"
#include "model/hnc/quota.h"
#include "model/plan/arguments.h"
#include "model/plan/impact.h"

enum { NAMES_SHOWN = 8 };

static const struct {
    const char *key, *title;
} sections[] = {
    { "copies", "Copies that will stop following their source" },
    { "quotas", "Quotas that will no longer be shared" },
    { "selectors", "Selectors that rely on tree labels" },
    { "managed", "Managed labels and annotations that will stay, but no longer be inherited" },
    { "gitops", "Objects that a GitOps tool or Helm manages" },
    { REPORT_UNCHECKED, "Not checked" },
    { REPORT_BACKUP, "Saved to the backup first" },
    { REPORT_STEPS, "Steps" },
    { REPORT_CHECKS, "Verified at the end" },
    { REPORT_LEFTOVERS, "Left for you to remove" },
};

cJSON *report_add(struct plan *plan, const char *section, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    cJSON *item = json_append_object(json_get(json_get(plan->report, section), "items"));
    json_add_text(item, "text", text);
    return item;
}

/* Items that differ only in their namespace. */
struct group {
    cJSON *fields;
    GPtrArray *namespaces;
};

static void group_free(void *data)
{
    struct group *group = data;
    cJSON_Delete(group->fields);
    g_ptr_array_unref(group->namespaces);
    g_free(group);
}

static int by_text(const void *a, const void *b, void *data G_GNUC_UNUSED)
{
    return strcmp(a, b);
}

static GTree *groups_new(void)
{
    return g_tree_new_full(by_text, NULL, g_free, group_free);
}

/* Takes the description. `fields` has keys and values in turn, and ends at NULL. */
static void group_add(GTree *groups, char *description, const char *namespace, const char *const *fields)
{
    struct group *group = g_tree_lookup(groups, description);
    if (!group) {
        group = g_memdup2(&(struct group){ cJSON_CreateObject(), g_ptr_array_new() }, sizeof *group);
        for (; *fields; fields += 2)
            json_add_text_or_null(group->fields, fields[0], fields[1]);
        g_tree_insert(groups, g_strdup(description), group);
    }
    g_ptr_array_add(group->namespaces, (char *)namespace);
    g_free(description);
}

static void report_groups(struct plan *plan, const char *section, GTree *groups)
{
    for (GTreeNode *node = g_tree_node_first(groups); node; node = g_tree_node_next(node)) {
        const struct group *group = g_tree_node_value(node);
        names_sort(group->namespaces);
        g_autofree char *names = names_text(group->namespaces, NAMES_SHOWN);
        cJSON *item = report_add(plan, section, "%s: in %s", (const char *)g_tree_node_key(node), names);
        const cJSON *field;
        cJSON_ArrayForEach (field, group->fields)
            cJSON_AddItemToObject(item, field->string, cJSON_Duplicate(field, true));
        json_add_names(item, "namespaces", group->namespaces);
    }
}

static void add_copy(GTree *groups, const struct resource *resource, const char *namespace, const char *name,
                     const char *source)
{
    group_add(groups, g_strdup_printf("%s %s from %s", resource->kind, name, source), namespace,
              (const char *[]){ "resource", resource->id, "name", name, "source", source, NULL });
}

static void report_copies(struct plan *plan, struct scan *scan)
{
    g_autoptr(GTree) groups = groups_new();
    g_autoptr(GPtrArray) found_ones = scan_is_of_cluster(scan) ? scan_dependents(scan) : NULL;
    g_autoptr(GPtrArray) objects = found_ones ? NULL : forest_list(scan->live, NULL, NULL);
    EACH_ITEM (const struct found, found, found_ones)
        if (found_is_copy(found))
            add_copy(groups, found->resource, found->namespace, found->name, found_label(found, INHERITED_FROM));
    EACH_ITEM (const struct object, object, objects)
        if (object->inherited_from && object->namespace)
            add_copy(groups, object->resource, object->namespace, object->name, object->inherited_from);
    report_groups(plan, "copies", groups);
}

/* Each namespace keeps a ResourceQuota with the whole of the lowest limit above it. */
static struct quantity sum_of_limits(const GPtrArray *subtree, const struct limit *shared)
{
    struct quantity sum = shared->hard;
    sum.value = 0;
    EACH_ITEM (const struct ns, member, subtree) {
        g_autoptr(GArray) limits = ns_limits(member);
        nanos lowest = shared->hard.value;
        for (guint i = 0; !quota_is_scoped(shared->quota) && i < limits->len; i++) {
            const struct limit *limit = &g_array_index(limits, struct limit, i);
            if (quota_resources_match(limit->resource, shared->resource) && !quota_is_scoped(limit->quota))
                lowest = MIN(lowest, limit->hard.value);
        }
        sum.value += lowest;
    }
    return sum;
}

static void report_quotas(struct plan *plan, const struct forest *live)
{
    g_autoptr(GPtrArray) quotas = forest_list(live, &HIERARCHICAL_QUOTAS, NULL);
    g_autoptr(GPtrArray) titles = g_ptr_array_new_with_free_func(g_free);
    EACH_ITEM (const struct object, quota, policy_enables_quotas(live->policy) == CERTAINLY_NOT ? NULL : quotas) {
        g_autoptr(GPtrArray) subtree = ns_subtree(forest_node(live, quota->namespace));
        if (subtree->len < 2)
            continue;
        g_ptr_array_add(titles, g_strdup_printf("%s/%s", quota->namespace, quota->name));
        EACH_PAIR (hard, quota->hard) {
            struct limit limit;
            if (!limit_read(&limit, quota, hard->key))
                continue;
            g_autofree char *sum = quantity_format_like(sum_of_limits(subtree, &limit), limit.hard);
            cJSON *item = report_add(plan, "quotas", "%s/%s, %s: %u namespaces share %s now, and could then use %s",
                                     quota->namespace, quota->name, hard->key, subtree->len, hard->value, sum);
            json_add_text(item, "namespace", quota->namespace);
            json_add_text(item, "name", quota->name);
            json_add_text(item, "resource", hard->key);
            json_add_text(item, "before", hard->value);
            json_add_text(item, "after", sum);
        }
    }
    g_autofree char *names = names_text(titles, NAMES_SHOWN);
    if (titles->len)
        plan_report(plan, &CODE_QUOTA_NO_LONGER_SHARED, NULL,
                    "The quota%s %s will no longer be shared: each namespace keeps the whole limit for itself, and a "
                    "new one gets none.",
                    plural(titles->len), names);
}

static void report_selectors(struct plan *plan, struct scan *scan)
{
    g_autoptr(GPtrArray) unread = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) users = impact_tree_label_users(scan->live, scan->lookups, unread);
    EACH_ITEM (const char, user, users)
        report_add(plan, "selectors", "%s", user);
    EACH_ITEM (const char, resource, unread)
        report_add(plan, REPORT_UNCHECKED, "The selectors of %s could not be read.", resource);
    g_autofree char *names = names_text(users, NAMES_SHOWN);
    if (users->len)
        plan_report(plan, &CODE_TREE_LABELS_IN_USE, NULL,
                    "%s select%s on tree labels. The labels stay, but new namespaces get none, and anyone who may "
                    "label a Namespace can then join any subtree.",
                    names, users->len == 1 ? "s" : "");
}

static void report_managed_values(struct plan *plan, const struct forest *live)
{
    g_autoptr(GTree) groups = groups_new();
    EACH_VALUE (const struct ns, ns, live->nodes) {
        for (enum meta meta = 0; ns->self && meta < META_COUNT; meta++) {
            g_autoptr(GArray) values = ns_managed_values(ns, meta);
            for (guint i = 0; i < values->len; i++) {
                const struct managed_value *managed = &g_array_index(values, struct managed_value, i);
                const char *source = managed->source ? managed->source->name : NULL;
                if (managed->value)
                    group_add(groups,
                              g_strdup_printf("%s %s=%s from %s", meta_noun(meta), managed->key, managed->value,
                                              source ? source : "an ancestor"),
                              ns->name,
                              (const char *[]){ "kind", meta_noun(meta), "key", managed->key, "value", managed->value,
                                                "source", source, NULL });
            }
        }
    }
    report_groups(plan, "managed", groups);
}

/* Returns the tool, or NULL. */
static const char *report_owner(struct plan *plan, const struct object *object)
{
    const char *tool = object_gitops_owner(object);
    g_autofree char *title = tool ? object_title(object) : NULL;
    cJSON *item = tool ? report_add(plan, "gitops", "%s: %s", tool, title) : NULL;
    if (!item)
        return NULL;
    json_add_text(item, "tool", tool);
    json_add_text(item, "resource", object->resource->id);
    json_add_text_or_null(item, "namespace", object->namespace);
    json_add_text(item, "name", object->name);
    return tool;
}

static void report_gitops(struct plan *plan, struct scan *scan)
{
    g_autoptr(GPtrArray) installation = scan_managers(scan);
    g_ptr_array_extend_and_steal(installation, scan_hooks(scan));
    g_ptr_array_extend_and_steal(installation, scan_crds(scan));
    EACH_ITEM (const struct found, found, installation) {
        g_autoptr(object) object = found_object(found);
        const char *tool = report_owner(plan, object);
        if (tool && !same(tool, "Helm"))
            plan_report(plan, &CODE_GITOPS, NULL, "%s manages HNC, and may install it again. Suspend that first.",
                        tool);
    }
    g_autoptr(GPtrArray) objects = forest_list(scan->live, NULL, NULL);
    EACH_ITEM (const struct object, object, objects) {
        const char *tool = same(object->resource->group, HNC_GROUP) ? report_owner(plan, object) : NULL;
        if (tool)
            plan_report(plan, &CODE_GITOPS, NULL,
                        "%s manages some of HNC's objects, and will fail to apply them once the CRDs are gone. Remove "
                        "them from its manifests only after the uninstall: pruning an anchor deletes its namespace.",
                        tool);
    }
}

static void report_backup(struct plan *plan, struct scan *scan)
{
    g_autoptr(GPtrArray) crds = scan_crds(scan);
    g_autoptr(GPtrArray) managers = scan_managers(scan);
    if (scan_is_of_cluster(scan))
        json_add_text(report_add(plan, REPORT_BACKUP, "Every Namespace"), "resource", NAMESPACES.id);
    EACH_ITEM (const struct found, crd, crds)
        json_add_text(report_add(plan, REPORT_BACKUP, "Every %s", scan_resource(crd->name)->kind), "resource",
                      crd->name);
    EACH_ITEM (const struct found, manager, managers) {
        cJSON *item = report_add(plan, REPORT_BACKUP, "Deployment %s in %s, which has HNC's flags", manager->name,
                                 manager->namespace);
        json_add_text(item, "resource", manager->resource->id);
        json_add_text(item, "namespace", manager->namespace);
        json_add_text(item, "name", manager->name);
    }
}

GArray *uninstall_queries_to_save(const struct plan *plan)
{
    GArray *queries = g_array_new(false, false, sizeof(struct query));
    const cJSON *item;
    cJSON_ArrayForEach (item, json_get(json_get(plan->report, REPORT_BACKUP), "items")) {
        struct query query = { scan_resource(json_text(item, "resource")), json_text(item, "namespace"),
                               .name = json_text(item, "name") };
        g_array_append_val(queries, query);
    }
    return queries;
}

static void add_command(struct plan *plan, const char *const *words, const GPtrArray *names)
{
    g_autoptr(GString) command = g_string_new(*words);
    while (*++words)
        append_quoted(command, *words);
    EACH_ITEM (const char, name, names)
        append_quoted(command, name);
    const cJSON *item;
    cJSON_ArrayForEach (item, json_get(json_get(plan->report, REPORT_LEFTOVERS), "items"))
        if (same(json_text(item, "text"), command->str))
            return;
    report_add(plan, REPORT_LEFTOVERS, "%s", command->str);
}

/* A flag that Helm lacks stays, so that Helm refuses the command instead of running it on another cluster. */
static const char *helm_spelling(const char *flag)
{
    static const char *const spellings[][2] = { { "--context", "--kube-context" },
                                                { "--as", "--kube-as-user" },
                                                { "--as-group", "--kube-as-group" },
                                                { "--server", "--kube-apiserver" } };
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++)
        if (same(flag, spellings[i][0]))
            return spellings[i][1];
    return flag;
}

void report_add_cluster_flags(cJSON *report, char **flags)
{
    cJSON *item;
    cJSON_ArrayForEach (item, json_get(json_get(report, REPORT_LEFTOVERS), "items")) {
        g_autoptr(GString) command = g_string_new(json_text(item, "text"));
        bool is_helm = g_str_has_prefix(command->str, "helm ");
        for (char **flag = flags; flag && *flag; flag++)
            append_quoted(command, is_helm ? helm_spelling(*flag) : *flag);
        cJSON_ReplaceItemInObjectCaseSensitive(item, "text", cJSON_CreateString(command->str));
    }
}

/* Returns whether Helm removes it. */
static bool leave_to_helm(struct plan *plan, const struct found *found)
{
    const char *release = found_annotation(found, "meta.helm.sh/release-name");
    const char *home = found_annotation(found, HELM_NAMESPACE);
    if (release)
        add_command(plan, (const char *[]){ "helm", "uninstall", release, home ? "--namespace" : NULL, home, NULL },
                    NULL);
    return release != NULL;
}

static void report_leftovers(struct plan *plan, struct scan *scan)
{
    g_autoptr(GPtrArray) managers = scan_managers(scan);
    g_autoptr(GPtrArray) rbac = scan_cluster_rbac(scan);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    EACH_ITEM (const struct found, manager, managers) {
        if (leave_to_helm(plan, manager))
            continue;
        if (same(manager->namespace, "hnc-system"))
            add_command(plan, (const char *[]){ "kubectl", "delete", "namespace", manager->namespace, NULL }, NULL);
        else
            add_command(plan,
                        (const char *[]){ "kubectl", "delete", "deployment", manager->name, "--namespace",
                                          manager->namespace, NULL },
                        NULL);
    }
    EACH_ITEM (const struct found, found, rbac)
        if (!leave_to_helm(plan, found))
            g_ptr_array_add(names, g_strdup_printf("%s/%s", found->resource->name, found->name));
    if (names->len)
        add_command(plan, (const char *[]){ "kubectl", "delete", NULL }, names);
}

static void report_unchecked(struct plan *plan, struct scan *scan)
{
    g_autoptr(GPtrArray) kinds = g_ptr_array_new();
    EACH_PAIR (failure, scan->unchecked) {
        report_add(plan, REPORT_UNCHECKED, "%s could not be searched for copies: %s", failure->key, failure->value);
        g_ptr_array_add(kinds, (char *)failure->key);
    }
    EACH_PAIR (failure, scan->unreadable)
        report_add(plan, REPORT_UNCHECKED, "%s could not be read: %s", failure->key, failure->value);
    EACH_PAIR (failure, scan->live->unreadable_resources)
        if (!pairs_find(scan->unreadable, failure->key) && !same(failure->key, EVENTS.id))
            report_add(plan, REPORT_UNCHECKED, "%s could not be read: %s", failure->key, failure->value);
    if (scan->live->partial)
        report_add(plan, REPORT_UNCHECKED, "Only part of the cluster could be read.");
    if (!scan_is_of_cluster(scan))
        report_add(plan, REPORT_UNCHECKED, "Objects that are not in the files, and how HNC is installed.");
    g_autofree char *names = names_text(kinds, NAMES_SHOWN);
    if (kinds->len)
        plan_report(plan, &CODE_UNREAD, NULL, "%s could not be listed. Any copies among them keep HNC's labels.",
                    names);
}

void uninstall_report(struct plan *plan, struct scan *scan)
{
    cJSON_Delete(plan->report);
    plan->report = cJSON_CreateObject();
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++) {
        json_add_text(json_section(plan->report, sections[i].key), "title", sections[i].title);
        cJSON_AddArrayToObject(json_get(plan->report, sections[i].key), "items");
    }
    report_copies(plan, scan);
    report_quotas(plan, scan->live);
    report_selectors(plan, scan);
    report_managed_values(plan, scan->live);
    report_gitops(plan, scan);
    report_backup(plan, scan);
    report_leftovers(plan, scan);
    report_unchecked(plan, scan);
}
