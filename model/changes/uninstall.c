/* Removes HNC in the one order that loses nothing. Each stage is planned from what is left, so the same command
 * finishes an uninstall that was interrupted, or that somebody else began in another order. */

#include "model/changes/uninstall.h"

#include "model/changes/common.h"

struct removal {
    struct found found;
    cJSON *patch; /* NULL to delete it */
};

static void removal_free(void *removal)
{
    cJSON_Delete(((struct removal *)removal)->patch);
    g_free(removal);
}

static void add_removal(GPtrArray *removals, const struct found *found, cJSON *patch)
{
    g_ptr_array_add(removals, g_memdup2(&(struct removal){ *found, patch }, sizeof(struct removal)));
}

/* With its UID, so that it fails on another object of the same name. */
static cJSON *patch_for(const struct found *found)
{
    cJSON *patch = cJSON_CreateObject();
    json_add_text(json_section(patch, "metadata"), "uid", json_text(found->metadata, "uid"));
    return patch;
}

static void remove_key(cJSON *patch, enum meta meta, const char *key)
{
    cJSON_AddNullToObject(json_section(json_section(patch, "metadata"), meta_field(meta)), key);
}

/* A merge patch would replace the whole list, and lose what somebody else adds to it meanwhile. */
static void remove_from_list(GPtrArray *removals, const struct found *found, const char *field,
                             bool (*matches)(const cJSON *entry))
{
    const cJSON *list = json_get(found->metadata, field);
    g_autoptr(cJSON) patch = cJSON_CreateArray();
    for (int i = cJSON_GetArraySize(list); i-- > 0;) {
        if (!matches(cJSON_GetArrayItem(list, i)))
            continue;
        g_autofree char *path = g_strdup_printf("/metadata/%s/%d", field, i);
        cJSON *test = json_append_object(patch);
        json_add_text(test, "op", "test");
        json_add_text(test, "path", path);
        cJSON_AddItemToObject(test, "value", cJSON_Duplicate(cJSON_GetArrayItem(list, i), true));
        cJSON *removal = json_append_object(patch);
        json_add_text(removal, "op", "remove");
        json_add_text(removal, "path", path);
    }
    if (patch->child)
        add_removal(removals, found, g_steal_pointer(&patch));
}

static void delete_object(GPtrArray *removals, const struct found *found)
{
    add_removal(removals, found, NULL);
}

static void stop_manager(GPtrArray *removals, const struct found *manager)
{
    if (!manager_is_wanted(manager))
        return;
    cJSON *patch = patch_for(manager);
    cJSON_AddNumberToObject(json_section(patch, "spec"), "replicas", 0);
    add_removal(removals, manager, patch);
}

static GPtrArray *scan_namespaces(struct scan *scan)
{
    return scan_all(scan, &NAMESPACES);
}

/* A manager that comes back then sees a conflict, and deletes no namespace along with its anchor. */
static void make_full(GPtrArray *removals, const struct found *namespace)
{
    if (!found_annotation(namespace, SUBNAMESPACE_OF))
        return;
    cJSON *patch = patch_for(namespace);
    remove_key(patch, META_ANNOTATION, SUBNAMESPACE_OF);
    add_removal(removals, namespace, patch);
}

static void remove_finalizers(GPtrArray *removals, const struct found *found)
{
    remove_from_list(removals, found, "finalizers", is_hnc_finalizer);
}

/* A new installation would delete a copy that has no source, and the garbage collector what HNC's objects own. */
static void detach(GPtrArray *removals, const struct found *found)
{
    remove_from_list(removals, found, "ownerReferences", is_hnc_owner);
    if (!found_is_copy(found))
        return;
    cJSON *patch = patch_for(found);
    remove_key(patch, META_LABEL, INHERITED_FROM);
    if (same(found_label(found, MANAGED_BY_LABEL), HNC_GROUP))
        remove_key(patch, META_LABEL, MANAGED_BY_LABEL);
    add_removal(removals, found, patch);
}

enum stage { HOOKS, MANAGERS, SUBNAMESPACES, FINALIZERS, COPIES, CRDS, STAGE_COUNT };

static const struct {
    const char *name, *title;
    const char *undone; /* follows the title of an object that still needs this stage once it is over */
    GPtrArray *(*find)(struct scan *scan);
    void (*plan)(GPtrArray *removals, const struct found *found);
} stages[] = {
    [HOOKS] = { "webhooks", "Delete HNC's webhook configurations and APIService", "has been created again", scan_hooks,
                delete_object },
    [MANAGERS] = { "manager", "Scale HNC's manager to zero, and wait until it has stopped", "has been scaled up again",
                   scan_managers, stop_manager },
    [SUBNAMESPACES] = { "subnamespaces", "Turn subnamespaces into ordinary namespaces", "is still a subnamespace",
                        scan_namespaces, make_full },
    [FINALIZERS] = { "finalizers", "Remove HNC's finalizers", "still has HNC's finalizer", scan_hnc_objects,
                     remove_finalizers },
    [COPIES] = { "copies", "Turn copies into ordinary objects", "still belongs to HNC", scan_dependents, detach },
    [CRDS] = { "crds", "Delete HNC's CRDs, and their objects", "has been created again", scan_crds, delete_object },
};

/* STAGE_COUNT for the uninstall as a whole. */
static enum stage stage_of(const struct change *change)
{
    enum stage stage = 0;
    while (stage < STAGE_COUNT && !same(change->value, stages[stage].name))
        stage++;
    return stage;
}

static GPtrArray *removals_of(enum stage stage, struct scan *scan)
{
    GPtrArray *removals = g_ptr_array_new_with_free_func(removal_free);
    g_autoptr(GPtrArray) all = stages[stage].find(scan);
    EACH_ITEM (const struct found, found, all)
        stages[stage].plan(removals, found);
    return removals;
}

static bool is_under_way(const struct removal *removal)
{
    return !removal->patch && found_is_deleting(&removal->found);
}

static struct change *expand(struct planner *planner, const struct change *change)
{
    struct plan *plan = planner->plan;
    if (plan->is_draft) {
        plan_report(plan, &CODE_UNSUPPORTED, NULL,
                    "An uninstall runs only by itself: forester uninstall --backup FILE");
        return NULL;
    }
    g_auto(scan) scan = { .live = planner->live, .lookups = planner->lookups };
    if (!scan_is_of_cluster(&scan)) {
        uninstall_report(plan, &scan);
        return NULL;
    }
    g_autoptr(shared_json) baseline = shared_json_new(uninstall_baseline(&scan));
    uninstall_check(plan, &scan);
    uninstall_report(plan, &scan);
    const struct lookup *creation = scan_new_namespace(&scan);
    report_add(plan, REPORT_CHECKS, "Every namespace, label, copy, ResourceQuota and RoleBinding is as it was before.");
    if (is_blocked_otherwise(creation))
        report_add(plan, REPORT_UNCHECKED, "Whether a namespace can be created afterwards: %s", creation->why_not);
    else
        report_add(plan, REPORT_CHECKS, "The server accepts a new namespace.");
    struct change *parts = NULL;
    for (enum stage stage = 0; !lookups_are_pending(planner->lookups) && stage < STAGE_COUNT; stage++) {
        struct change *part = change_new(change->type, NULL);
        part->value = g_strdup(stages[stage].name);
        part->manifests = stage == CRDS ? shared_json_ref(baseline) : NULL;
        part->on = !is_blocked_otherwise(creation); /* so it must be possible at the end */
        parts = change_join(parts, part);
    }
    return parts;
}

static void plan_stage(struct planner *planner, const struct change *change)
{
    enum stage stage = stage_of(change);
    struct part *part = planner->part;
    guint previous = planner->plan->parts->len - 2;
    if (stage > 0)
        g_array_append_val(part->depends_on, previous);
    g_auto(scan) scan = { .live = planner->live, .lookups = planner->lookups };
    g_autoptr(GPtrArray) removals = removals_of(stage, &scan);
    EACH_ITEM (struct removal, removal, removals) {
        if (is_under_way(removal))
            continue;
        g_autoptr(object) target = object_new(removal->found.resource, removal->found.namespace, removal->found.name);
        enum write_verb verb = removal->patch ? WRITE_PATCH : WRITE_DELETE;
        planner_write_untracked(planner, verb, target, removal->found.json, g_steal_pointer(&removal->patch), false);
    }
    cJSON *step = part->write_count
                      ? report_add(planner->plan, REPORT_STEPS, "%s (%u write%s)", stages[stage].title,
                                   part->write_count, plural(part->write_count))
                      : report_add(planner->plan, REPORT_STEPS, "%s (nothing to do)", stages[stage].title);
    cJSON_AddNumberToObject(step, "writes", part->write_count);
    if (part->write_count)
        plan_report(planner->plan, &CODE_NO_UNDO, NULL,
                    "An uninstall cannot be undone: forester undo does not reverse it. HNC's objects and flags are "
                    "saved to the --backup file first.");
}

/* How far the cluster is from the end of a stage. At most one of the two is set. */
struct progress {
    char *awaited, *obstacle;
};

static bool is_settled(const struct progress *progress, const struct scan *scan)
{
    return !progress->awaited && !progress->obstacle && !scan->unreadable && !lookups_are_pending(scan->lookups);
}

static void check_stage(struct progress *progress, enum stage stage, struct scan *scan)
{
    g_autoptr(GPtrArray) removals = is_settled(progress, scan) ? removals_of(stage, scan) : NULL;
    const struct removal *first = item_at(removals, 0);
    g_autofree char *title = first ? found_title(&first->found) : NULL;
    if (first && is_under_way(first))
        progress->awaited = g_strdup_printf("%s to be deleted", title);
    else if (first)
        progress->obstacle =
            g_strdup_printf("%s %s, so the uninstall has stopped. %s", title, stages[stage].undone,
                            stage <= MANAGERS || stage == CRDS ? "If a GitOps tool manages HNC, suspend it first."
                                                               : "It was created or changed after the review.");
}

static void check_replicas(struct progress *progress, struct scan *scan)
{
    g_autoptr(GPtrArray) managers = scan_managers(scan);
    EACH_ITEM (const struct found, manager, managers)
        if (is_settled(progress, scan) && scan_has_replicas(scan, manager))
            progress->awaited =
                g_strdup_printf("the last replica of Deployment %s in %s to stop", manager->name, manager->namespace);
}

/* An API server goes on calling a webhook for a moment after its configuration is deleted. */
static void check_new_namespace(struct progress *progress, struct scan *scan, bool must_succeed)
{
    const struct lookup *creation = is_settled(progress, scan) ? scan_new_namespace(scan) : NULL;
    if (creation && is_blocked_by_hnc(creation))
        progress->awaited = g_strdup_printf("the server to accept new namespaces (%s)", creation->why_not);
    else if (creation && must_succeed && is_blocked_otherwise(creation))
        progress->obstacle = g_strdup_printf("HNC is removed, but a new namespace is refused: %s", creation->why_not);
}

static struct progress progress_of(const struct change *change, const struct forest *live, struct lookups *lookups)
{
    enum stage stage = stage_of(change);
    struct progress progress = { 0 };
    g_auto(scan) scan = { .live = live, .lookups = lookups };
    check_stage(&progress, HOOKS, &scan);
    if (stage >= MANAGERS) {
        check_stage(&progress, MANAGERS, &scan);
        check_replicas(&progress, &scan);
        check_new_namespace(&progress, &scan, false);
    }
    /* Deleting the CRDs is the point of no return, so every earlier stage is checked again before it. */
    for (enum stage each = stage == COPIES ? SUBNAMESPACES : stage; each <= stage; each++)
        check_stage(&progress, each, &scan);
    if (change->manifests && is_settled(&progress, &scan))
        progress.obstacle = uninstall_loss(change->manifests->value, &scan);
    if (stage == CRDS)
        check_new_namespace(&progress, &scan, change->on);
    if (scan.unreadable || lookups_are_pending(lookups))
        g_clear_pointer(&progress.obstacle, g_free);
    if (scan.unreadable)
        text_replace(&progress.awaited,
                     g_strdup_printf("%s to be readable (%s)", scan.unreadable->key, scan.unreadable->value));
    return progress;
}

static char *awaited_status(const struct change *change, const struct forest *live, struct lookups *lookups)
{
    struct progress progress = progress_of(change, live, lookups);
    g_free(progress.obstacle);
    return progress.awaited;
}

static char *obstacle(const struct change *change, const struct forest *live, struct lookups *lookups)
{
    struct progress progress = progress_of(change, live, lookups);
    g_free(progress.awaited);
    return progress.obstacle;
}

static char *title(const struct change *change, const char *subject G_GNUC_UNUSED)
{
    return g_strdup(stage_of(change) < STAGE_COUNT ? stages[stage_of(change)].title : UNINSTALL_TITLE);
}

static struct change *parse(const struct arguments *arguments G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    return change_new(&CHANGE_UNINSTALL, NULL);
}

static void to_argv(struct argv *argv, const struct change *change G_GNUC_UNUSED)
{
    argv_begin(argv, "uninstall", NULL);
}

/* clang-format off */
static const struct change_command commands[] = {
    { { "uninstall", "--backup FILE", "Remove HNC, and keep every namespace, copy and ResourceQuota", 0, 0, 0, 0, NULL, NULL,
        "uninstall --dry-run\nuninstall --dry-run -o markdown\nuninstall --backup hnc.yaml" }, parse },
    { { 0 }, NULL },
};
/* clang-format on */

const struct change_type CHANGE_UNINSTALL = {
    .traits = REMOVES_HNC,
    .commands = commands,
    .title = title,
    .to_argv = to_argv,
    .needs = needs_only_tree,
    .plan = plan_stage,
    .expand = expand,
    .expect = expect_unknown,
    .awaited_status = awaited_status,
    .shows_hnc_acting = always_shows_hnc_acting,
    .obstacle = obstacle,
};
