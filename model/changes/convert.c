/* Converts between a full namespace and a subnamespace. A write is planned only if its result is missing, so running
 * an interrupted conversion again finishes it. */
#include "model/changes/common.h"

static cJSON *patch_all_meta(const struct object *source)
{
    cJSON *patch = cJSON_CreateObject();
    for (enum meta meta = 0; meta < META_COUNT; meta++)
        cJSON_AddItemToObject(json_section(patch, "spec"), meta_field(meta),
                              source && source->own[meta] ? pairs_to_list(source->own[meta]) : cJSON_CreateNull());
    return patch;
}

/* HNC copies a subnamespace's parent and values to its hierarchy, where they stay when it becomes full. If HNC is
 * behind with that, they would be lost. */
static bool secure_hierarchy(struct planner *planner, const struct ns *ns)
{
    const struct object *real = planner_real(planner, &HIERARCHIES, ns->name, HIERARCHY_NAME);
    bool current = real && same(real->parent, ns->parent->name);
    for (enum meta meta = 0; current && meta < META_COUNT; meta++)
        current = pairs_equal(real->own[meta], ns_spec_meta(ns, meta));
    if (current)
        return true;
    cJSON *patch = patch_all_meta(ns_meta_holder(ns));
    json_add_text(json_section(patch, "spec"), "parent", ns->parent->name);
    return planner_write(planner, WRITE_PATCH, &HIERARCHIES, ns->name, HIERARCHY_NAME, patch);
}

static bool parent_is_readable(struct planner *planner, const struct ns *ns)
{
    if (ns_is_out_of_sight(ns->parent))
        plan_report(planner->plan, &CODE_UNREADABLE, NULL,
                    "The SubnamespaceAnchor of %s belongs in %s, which you cannot read.", ns->name, ns->parent->name);
    return !ns_is_out_of_sight(ns->parent);
}

static void warn_of_values_left_on(struct planner *planner, const struct object *anchor, const struct ns *ns)
{
    for (enum meta meta = 0; meta < META_COUNT && !anchor->deleting; meta++)
        EACH_PAIR (pair, anchor->own[meta])
            if (!same(pairs_get(ns_spec_meta(ns, meta), pair->key), pairs_get(anchor->own[meta], pair->key)))
                plan_report(planner->plan, &CODE_LABELS_WIPED, NULL,
                            "The %s %s=%s is only on the old anchor of %s, and is deleted with it.", meta_noun(meta),
                            pair->key, pair->value, ns->name);
}

static cJSON *unmarking_patch(const struct object *anchor_to_keep)
{
    cJSON *patch = patch_annotation(SUBNAMESPACE_OF, NULL);
    g_autoptr(cJSON) kept = anchor_to_keep ? ordinary_metadata(anchor_to_keep) : NULL;
    g_autofree char *text = kept && kept->child ? json_print(kept->child) : NULL;
    json_add_text(json_get(json_get(patch, "metadata"), "annotations"), PENDING_ANCHOR, text);
    return patch;
}

static bool forget_old_anchor(struct planner *planner, const char *name)
{
    return !ns_annotation(forest_namespace(planner->after, name), PENDING_ANCHOR) ||
           planner_write(planner, WRITE_PATCH, &NAMESPACES, NULL, name, patch_annotation(PENDING_ANCHOR, NULL));
}

bool planner_make_full(struct planner *planner, const char *name, bool keeps_metadata)
{
    const struct ns *ns = forest_namespace(planner->after, name);
    planner->part->is_conversion = true;
    if (ns_subnamespace_of(ns)) {
        if (!parent_is_readable(planner, ns) || !secure_hierarchy(planner, ns) ||
            !planner_write(planner, WRITE_PATCH, &NAMESPACES, NULL, name,
                           unmarking_patch(keeps_metadata ? ns_anchor(ns) : NULL)))
            return false;
    }
    const struct object *anchor = ns->parent ? forest_get(planner->after, &ANCHORS, ns->parent->name, name) : NULL;
    if (!anchor)
        return true;
    warn_of_values_left_on(planner, anchor, ns);

    return planner_write(planner, WRITE_DELETE_BAD_ANCHOR, &ANCHORS, ns->parent->name, name, NULL);
}

/* Argo CD prunes what has its tracking label and is not in Git, and deleting an anchor deletes its namespace. */
static void drop_tracking_labels(struct planner *planner, cJSON *metadata)
{
    static const char *const keys[] = { "app.kubernetes.io/instance", "argocd.argoproj.io/instance" };
    const char *options = json_text(json_get(metadata, "annotations"), "argocd.argoproj.io/sync-options");
    for (size_t i = 0; i < G_N_ELEMENTS(keys) && !(options && strstr(options, "Prune=false")); i++) {
        g_autoptr(cJSON) label = cJSON_DetachItemFromObjectCaseSensitive(json_get(metadata, "labels"), keys[i]);
        if (label && !planner->part->change->undoes)
            planner_note(planner, "The new anchor does not get the label %s, which could make Argo CD prune it.",
                         keys[i]);
    }
}

/* It has the namespace's managed values, and the labels and annotations of the anchor that it replaces. */
static cJSON *new_anchor(struct planner *planner, const struct ns *ns)
{
    g_autoptr(cJSON) kept = cJSON_Parse(ns_annotation(ns, PENDING_ANCHOR));
    cJSON *patch = cJSON_CreateObject();
    for (enum meta meta = 0; meta < META_COUNT; meta++)
        if (cJSON_IsObject(json_get(kept, meta_field(meta))))
            cJSON_AddItemToObject(json_section(patch, "metadata"), meta_field(meta),
                                  cJSON_DetachItemFromObjectCaseSensitive(kept, meta_field(meta)));
    drop_tracking_labels(planner, json_get(patch, "metadata"));
    g_autoptr(cJSON) values = patch_all_meta(ns->hierarchy);
    cJSON_AddItemToObject(patch, "spec", cJSON_DetachItemFromObjectCaseSensitive(values, "spec"));
    return patch;
}

bool planner_make_sub(struct planner *planner, const char *name)
{
    const struct ns *ns = forest_namespace(planner->after, name);
    planner->part->is_conversion = true;
    if (!ns->parent || ns->in_cycle) {
        plan_report(planner->plan, &CODE_NO_PARENT, NULL,
                    "%s cannot become a subnamespace, because it has no parent or is in a cycle.", name);
        return false;
    }
    if (!parent_is_readable(planner, ns) || !planner_namespace(planner, ns->parent->name))
        return false;
    const struct object *anchor = forest_get(planner->after, &ANCHORS, ns->parent->name, name);
    if (anchor && anchor->deleting) {
        plan_report(planner->plan, &CODE_TERMINATING, NULL,
                    "The anchor %s in %s is being deleted, and would delete the namespace too. Wait until it is gone.",
                    name, ns->parent->name);
        return false;
    }
    if (ns_anchor(ns))
        return forget_old_anchor(planner, name);
    g_autofree char *parent = g_strdup(ns->parent->name);
    /* An anchor's values replace the namespace's own, so one that is there already must get them first. */
    bool has_anchor = anchor != NULL;
    if (has_anchor && !planner_write(planner, WRITE_PATCH, &ANCHORS, parent, name, patch_all_meta(ns->hierarchy)))
        return false;
    if (!planner_write(planner, WRITE_PATCH, &NAMESPACES, NULL, name, patch_annotation(SUBNAMESPACE_OF, parent)))
        return false;
    return (has_anchor || planner_write(planner, WRITE_CREATE, &ANCHORS, parent, name, new_anchor(planner, ns))) &&
           forget_old_anchor(planner, name);
}

static void plan_convert(struct planner *planner, const struct change *change)
{
    const struct ns *ns = planner_managed_namespace(planner, change->namespace);
    if (!ns)
        return;
    struct change *undo = change_new(&CHANGE_CONVERT, ns->name);
    undo->full = !ns_subnamespace_of(ns);
    planner_undo_with(planner, undo);
    if (change->full && planner_make_full(planner, change->namespace, false))
        forget_old_anchor(planner, change->namespace);
    else if (!change->full && planner_make_sub(planner, change->namespace) && undo->full)
        planner_note(planner, "After this, deleting its SubnamespaceAnchor or its parent deletes %s.",
                     change->namespace);
}

static char *title(const struct change *change, const char *subject)
{
    return g_strdup_printf("Make %s a %snamespace", subject, change->full ? "full " : "sub");
}

void expect_kind(struct expectations *all, const char *name, bool full)
{
    const struct ns *ns = forest_namespace(expectations_forest(all), name);
    bool keeps_anchor = ns && ns->parent && forest_get(ns->forest, &ANCHORS, ns->parent->name, name);
    expect_fact(all, name, g_strdup("kind"),
                ns && !ns_annotation(ns, PENDING_ANCHOR) &&
                    (full ? !ns_subnamespace_of(ns) && !keeps_anchor : ns_anchor(ns) != NULL));
}

static void expect(struct expectations *all, const struct change *change)
{
    expect_kind(all, change->namespace, change->full);
}

static struct change *parse(const struct arguments *arguments, GError **error)
{
    g_autoptr(change) convert = change_new(&CHANGE_CONVERT, arguments->words[0]);
    return choice_read(&convert->full, arguments->words[1], "full", "sub", error) ? g_steal_pointer(&convert) : NULL;
}

static void to_argv(struct argv *argv, const struct change *change)
{
    argv_begin(argv, "convert", change);
    argv_add_word(argv, change->full ? "full" : "sub");
}

/* clang-format off */
static const struct change_command commands[] = {
    { { "convert", "NAMESPACE full|sub", "Make a namespace a full namespace, or a subnamespace of its parent", 0, 2, 2, 1, "full|sub", NULL,
        "convert web full\n"
        "convert shop sub" }, parse },
    { { 0 }, NULL },
};
/* clang-format on */

const struct change_type CHANGE_CONVERT = {
    .commands = commands,
    .title = title,
    .to_argv = to_argv,
    .needs = needs_only_tree,
    .plan = plan_convert,
    .expect = expect,
    .awaited_status = awaits_only_effects,
    .shows_hnc_acting = effects_show_hnc_acting,
};
