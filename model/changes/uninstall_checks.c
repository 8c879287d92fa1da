/* What must be true before an uninstall begins, and still be true when it ends. */

#include "model/changes/uninstall.h"

enum { NAMES_SHOWN = 5 };

static bool is_managed(const struct found *namespace)
{
    g_autofree char *own_label = g_strconcat(namespace->name, TREE_LABEL_SUFFIX, NULL);
    return found_label(namespace, own_label) || found_label(namespace, INCLUDED_NAMESPACE) ||
           found_annotation(namespace, SUBNAMESPACE_OF);
}

/* Once its Deployment or its CRDs are being removed, HNC will finish no deletion, and only an uninstall frees them. */
static bool can_finish_deletions(struct scan *scan)
{
    g_autoptr(GPtrArray) managers = scan_managers(scan);
    g_autoptr(GPtrArray) crds = scan_crds(scan);
    EACH_ITEM (const struct found, crd, crds)
        if (found_is_deleting(crd))
            return false;
    return managers->len && crds->len;
}

static void check_deletions(struct plan *plan, struct scan *scan)
{
    g_autoptr(GPtrArray) namespaces = scan_all(scan, &NAMESPACES);
    g_autoptr(GPtrArray) objects = scan_hnc_objects(scan);
    if (!can_finish_deletions(scan))
        return;
    EACH_ITEM (const struct found, namespace, namespaces)
        if (found_is_deleting(namespace) && is_managed(namespace))
            plan_report(plan, &CODE_DELETION_IN_PROGRESS, namespace->name,
                        "Namespace %s is being deleted. Wait until it is gone; forester check says what it waits for.",
                        namespace->name);
    EACH_ITEM (const struct found, anchor, objects)
        if (anchor->resource == &ANCHORS && found_is_deleting(anchor))
            plan_report(plan, &CODE_DELETION_IN_PROGRESS, anchor->name,
                        "SubnamespaceAnchor %s in %s is being deleted. Let HNC finish that, which deletes the "
                        "namespace. To keep the namespace, remove the anchor's finalizer while HNC is stopped.",
                        anchor->name, anchor->namespace);
}

static void warn_of_finalizers(struct plan *plan, struct scan *scan)
{
    g_autoptr(GPtrArray) objects = scan_hnc_objects(scan);
    EACH_ITEM (const struct found, found, objects) {
        const cJSON *finalizer;
        cJSON_ArrayForEach (finalizer, json_get(found->metadata, "finalizers")) {
            g_autofree char *title = is_hnc_finalizer(finalizer) ? NULL : found_title(found);
            if (title)
                plan_report(plan, &CODE_WILL_STICK, found->name,
                            "%s has the finalizer %s, which is not HNC's. Its CRD stays until that is removed.", title,
                            cJSON_GetStringValue(finalizer));
        }
    }
}

static bool guards_namespaces(const cJSON *webhook)
{
    return same(json_text(webhook, "name"), "namespaces." HNC_GROUP) &&
           same(json_text(webhook, "failurePolicy"), "Fail");
}

static void check_installation(struct plan *plan, struct scan *scan)
{
    g_autoptr(GPtrArray) hooks = scan_hooks(scan);
    g_autoptr(GPtrArray) managers = scan_managers(scan);
    bool creates = scan_new_namespace(scan)->state == LOOKUP_READ;
    bool has_answered = false;
    EACH_ITEM (const struct found, hook, hooks) {
        const cJSON *webhook;
        cJSON_ArrayForEach (webhook, json_get(hook->json, "webhooks")) {
            has_answered |= guards_namespaces(webhook) && creates;
            if (!is_hnc_webhook(webhook))
                plan_report(plan, &CODE_UNSUPPORTED, hook->name,
                            "%s %s also has the webhook %s, which is not HNC's. Remove HNC's webhooks from it first.",
                            hook->resource->kind, hook->name, json_text(webhook, "name"));
        }
    }
    EACH_ITEM (const struct found, manager, managers)
        scan_has_replicas(scan, manager); /* to learn now whether its Pods can be read */
    if (has_answered && !managers->len && !scan->unreadable)
        plan_report(plan, &CODE_MANAGER_NOT_FOUND, NULL,
                    "HNC's webhook answers, but no Deployment of its manager was found. Stop the manager yourself, "
                    "then run this command again.");
}

void uninstall_check(struct plan *plan, struct scan *scan)
{
    check_installation(plan, scan);
    check_deletions(plan, scan);
    warn_of_finalizers(plan, scan);
    EACH_PAIR (failure, scan->unreadable)
        plan_report(plan, &CODE_UNREADABLE, failure->key, "An uninstall must list %s: %s", failure->key,
                    failure->value);
}

/* What must stay the same, as text. Its annotations and finalizers may change. */
static char *fingerprint(const struct found *found)
{
    g_autoptr(cJSON) kept = cJSON_CreateArray();
    cJSON *labels = json_append_object(kept);
    const cJSON *label;
    cJSON_ArrayForEach (label, json_get(found->metadata, "labels"))
        if (!same(label->string, INHERITED_FROM) &&
            !(same(label->string, MANAGED_BY_LABEL) && same(cJSON_GetStringValue(label), HNC_GROUP)))
            json_add_text(labels, label->string, cJSON_GetStringValue(label));
    const char *fields[] = { "spec", "subjects", "roleRef" };
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        cJSON_AddItemToArray(kept, cJSON_Duplicate(json_get(found->json, fields[i]), true));
    return json_print(kept);
}

static void remember(cJSON *baseline, const struct found *found)
{
    g_autofree char *title = found_title(found);
    g_autofree char *print = fingerprint(found);
    cJSON *item = cJSON_AddObjectToObject(json_section(baseline, found->resource->id), title);
    json_add_text(item, "uid", json_text(found->metadata, "uid"));
    json_add_text(item, "fingerprint", print);
}

cJSON *uninstall_baseline(struct scan *scan)
{
    cJSON *baseline = cJSON_CreateObject();
    g_autoptr(GHashTable) lasting = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) all = scan_all(scan, &NAMESPACES);
    EACH_ITEM (const struct found, namespace, all)
        if (is_managed(namespace) && !found_is_deleting(namespace))
            g_hash_table_add(lasting, (char *)namespace->name);
    g_ptr_array_extend_and_steal(all, scan_all(scan, &RESOURCE_QUOTAS));
    g_ptr_array_extend_and_steal(all, scan_all(scan, &ROLE_BINDINGS));
    EACH_ITEM (const struct found, found, all)
        if (g_hash_table_contains(lasting, found->namespace ? found->namespace : found->name) &&
            !found_is_deleting(found))
            remember(baseline, found);
    g_autoptr(GPtrArray) dependents = scan_dependents(scan);
    EACH_ITEM (const struct found, found, dependents)
        if (found_is_copy(found) && found->resource != &RESOURCE_QUOTAS && found->resource != &ROLE_BINDINGS &&
            g_hash_table_contains(lasting, found->namespace) && !found_is_deleting(found))
            remember(baseline, found);
    return baseline;
}

static void add_losses(GPtrArray *losses, const cJSON *remembered, const GPtrArray *present)
{
    g_autoptr(GHashTable) by_uid = g_hash_table_new(g_str_hash, g_str_equal);
    EACH_ITEM (struct found, found, present)
        if (!found_is_deleting(found))
            g_hash_table_insert(by_uid, (char *)json_text(found->metadata, "uid"), found);
    const cJSON *item;
    cJSON_ArrayForEach (item, remembered) {
        const struct found *found = g_hash_table_lookup(by_uid, json_text(item, "uid"));
        g_autofree char *print = found ? fingerprint(found) : NULL;
        if (!same(print, json_text(item, "fingerprint")))
            g_ptr_array_add(losses, g_strdup_printf("%s was %s", item->string, found ? "changed" : "deleted"));
    }
}

char *uninstall_loss(const cJSON *baseline, struct scan *scan)
{
    g_autoptr(GPtrArray) losses = g_ptr_array_new_with_free_func(g_free);
    const cJSON *remembered;
    cJSON_ArrayForEach (remembered, baseline) {
        const struct resource *resource = rest_mapper_find(scan->live->rest_mapper, remembered->string);
        g_autoptr(GPtrArray) present = resource ? scan_all(scan, resource) : NULL;
        add_losses(losses, remembered, present);
    }
    g_autofree char *list = names_text(losses, NAMES_SHOWN);
    return losses->len ? g_strdup_printf("HNC is removed, but since the review %s.", list) : NULL;
}
