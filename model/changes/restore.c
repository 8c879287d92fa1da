/* Restores a backup. `value` is the file's path, and `manifests` has what the file contains. */
#include "model/changes/restore.h"

#include "model/changes/common.h"
#include "model/changes/restoring.h"

static struct restoring restoring_of_part(const struct planner *planner, const struct change *part)
{
    cJSON *details = part->manifests->value;
    struct restoring object =
        restoring_of(planner->live, json_get(details, "manifest"), json_get(details, RESTORE_IS_UNDO));
    object.details = details;
    return object;
}

/* The journal keeps no data, so only a backup can bring back an object that was replaced. */
static bool is_reversible(const struct planner *planner)
{
    bool is_recorded = false;
    for (guint i = planner->part->first_write; i < planner->plan->writes->len; i++) {
        const struct write *write = planner->plan->writes->pdata[i];
        if (!write->patch)
            return false;
        is_recorded |= !write->is_untracked || write->verb == WRITE_CREATE;
    }
    return is_recorded;
}

/* Objects do not wait for each other, but a later step must not touch one before HNC has been seen to act on it. So
 * the last part waits for them all, and later steps wait for that. */
static void wait_for_all_objects(struct planner *planner)
{
    const struct plan *plan = planner->plan;
    const struct planned_step *step = plan->steps->pdata[planner->part->step];
    for (guint i = step->first_write; i < planner->part->first_write; i++) {
        const struct write *write = plan->writes->pdata[i];
        if (write->is_untracked || resource_shapes_tree(write->target->resource))
            continue;
        g_array_append_val(planner->part->depends_on, write->part);
        dependencies_note_subject(planner->dependencies, plan->parts->len - 1, object_subject(write->target));
    }
}

/* What is in a new namespace is deleted with it. */
static void finish_part(struct planner *planner, const struct change *part)
{
    if (!planner->part->inverse && forest_namespace(planner->live, part->namespace) && is_reversible(planner))
        planner_undo_with(planner, restore_reversal_new(part->value, part->namespace));
    const cJSON *details = part->manifests->value;
    if (!json_get(details, IS_LAST) || planner->is_recheck)
        return;
    restore_refuse_if_all_skipped(planner);
    if (json_get(details, RESTORE_IS_UNDO) ? json_get(details, MAY_POSTPONE) != NULL : planner->plan->is_draft)
        wait_for_all_objects(planner);
}

static void plan_tree_object(struct planner *planner, const struct change *part)
{
    const cJSON *details = part->manifests->value;
    struct restoring object = restoring_of_part(planner, part);
    if (part->type == &RESTORE_NAMESPACE)
        planner_undo_with(planner, change_new(&CHANGE_DELETE, part->namespace));
    restore_tree_object(planner, &object, json_get(details, IS_NEW));
    if (json_get(details, HIERARCHY) && !planner_has_refused(planner)) {
        object = restoring_of(planner->live, json_get(details, HIERARCHY), object.is_undo);
        restore_tree_object(planner, &object, true);
    }
    finish_part(planner, part);
}

/* An object waits for the tree, but not for other objects, so that one refused object does not hold back the rest. */
static void depend_only_on_tree(struct planner *planner)
{
    GArray *depends_on = planner->part->depends_on;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < depends_on->len;) {
        const struct part *earlier = planner->plan->parts->pdata[g_array_index(depends_on, guint, i)];
        bool is_object = earlier->step == planner->part->step &&
                         (earlier->change->type == &RESTORE_OBJECT || earlier->change->type == &RESTORE_OWNERS);
        bool is_first = g_hash_table_add(seen, (void *)earlier);
        if (is_first && is_object)
            g_array_append_vals(depends_on, earlier->depends_on->data, earlier->depends_on->len);
        if (is_first && !is_object)
            i++;
        else
            g_array_remove_index_fast(depends_on, i);
    }
}

/* A tenant cannot read a namespace before HNC has copied the RoleBindings there, so that is not required. */
static bool has_namespace(struct planner *planner, const char *name)
{
    return forest_namespace(planner->after, name) || planner_namespace(planner, name);
}

static void plan_object(struct planner *planner, const struct change *part)
{
    struct restoring object = restoring_of_part(planner, part);
    depend_only_on_tree(planner);
    if (!has_namespace(planner, part->namespace))
        return;
    if (part->type == &RESTORE_OBJECT)
        restore_object(planner, &object);
    else
        restore_owners(planner, &object);
    finish_part(planner, part);
}

static void needs(const struct change *restore, const struct forest *forest, GPtrArray *resources)
{
    const cJSON *items = restore->manifests ? json_get(restore->manifests->value, RESTORE_ITEMS) : NULL;
    const cJSON *manifest;
    cJSON_ArrayForEach (manifest, items) {
        g_autoptr(change) modes =
            same(json_text(manifest, "kind"), HNC_CONFIGS.kind) ? restore_mode_changes(forest, manifest) : NULL;
        for (const struct change *mode = modes; mode; mode = mode->next)
            needs_named_resource(mode, forest, resources);
    }
}

static char *title(const struct change *change, const char *subject G_GNUC_UNUSED)
{
    g_autofree char *file = g_path_get_basename(change->value);
    const cJSON *manifest = change->manifests ? json_get(change->manifests->value, "manifest") : NULL;
    if (!manifest)
        return g_strdup_printf("Restore %s", file);
    const char *namespace = json_metadata_text(manifest, "namespace");
    return g_strdup_printf("Restore %s%s %s%s%s", change->type == &RESTORE_OWNERS ? "the owners of " : "",
                           json_text(manifest, "kind"), json_metadata_text(manifest, "name"), namespace ? " in " : "",
                           namespace ? namespace : "");
}

struct change *restore_new(const char *path)
{
    struct change *restore = change_new(&CHANGE_RESTORE, NULL);
    restore->value = g_strdup(path);
    return restore;
}

bool change_needs_backup_read(const struct change *change)
{
    return change->type == &CHANGE_RESTORE && !change->manifests;
}

void change_add_backup_roots(const struct change *change, GStrvBuilder *names)
{
    const cJSON *items =
        change->type == &CHANGE_RESTORE && change->manifests ? json_get(change->manifests->value, RESTORE_ITEMS) : NULL;
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    const cJSON *manifest;
    cJSON_ArrayForEach (manifest, items)
        if (same(json_text(manifest, "kind"), NAMESPACES.kind))
            g_hash_table_add(seen, (char *)json_metadata_text(manifest, "name"));
    cJSON_ArrayForEach (manifest, items) {
        bool has_parent = same(json_text(manifest, "kind"), HIERARCHIES.kind);
        const char *needed[] = { json_metadata_text(manifest, "namespace"),
                                 has_parent ? json_text(json_get(manifest, "spec"), "parent") : NULL };
        for (size_t i = 0; i < G_N_ELEMENTS(needed); i++)
            if (needed[i] && *needed[i] && g_hash_table_add(seen, (char *)needed[i]))
                g_strv_builder_add(names, needed[i]);
    }
}

static struct change *parse(const struct arguments *arguments, GError **error G_GNUC_UNUSED)
{
    const char *reverted = argument_value(arguments, "revert-in");
    return reverted ? restore_reversal_new(arguments->words[0], reverted) : restore_new(arguments->words[0]);
}

static void to_argv(struct argv *argv, const struct change *change)
{
    argv_begin(argv, "restore", NULL);
    argv_add_word(argv, change->value);
}

/* clang-format off */
static const struct change_flag flags[] = {
    { "revert-in", "NAMESPACE", "Only for undo: delete what a restore created in this namespace" },
    { 0 },
};

static const struct change_command commands[] = {
    { { "restore", "FILE", "Restore the namespaces and objects in a backup", 0, 1, 1, 0, NULL, flags,
        "restore shop.yaml --dry-run\n"
        "restore shop.yaml" }, parse },
    { { 0 }, NULL },
};

#define RESTORE_CALLBACKS .title = title, .needs = needs, .expect = expect_unknown, .shows_hnc_acting = effects_show_hnc_acting

const struct change_type CHANGE_RESTORE = {
    RESTORE_CALLBACKS, .commands = commands, .to_argv = to_argv, .expand = restore_expand, .awaited_status = awaits_only_effects,
};
/* The journal has this one as a creation, so that an undo can tell whether the namespace has been moved since. */
const struct change_type RESTORE_NAMESPACE = {
    RESTORE_CALLBACKS, .traits = CREATES_NAMESPACE, .to_argv = create_to_argv, .plan = plan_tree_object, .awaited_status = awaits_tree_labels,
};
const struct change_type RESTORE_TREE_OBJECT = {
    RESTORE_CALLBACKS, .to_argv = to_argv, .plan = plan_tree_object, .awaited_status = awaits_tree_labels,
};
const struct change_type RESTORE_OBJECT = {
    RESTORE_CALLBACKS, .traits = RESTORES_OBJECT, .to_argv = to_argv, .plan = plan_object, .awaited_status = awaits_only_effects,
};
const struct change_type RESTORE_OWNERS = {
    RESTORE_CALLBACKS, .traits = RESTORES_OBJECT, .to_argv = to_argv, .plan = plan_object, .awaited_status = awaits_only_effects,
};
/* clang-format on */
