/* Deletes a namespace, with the subnamespaces that are deleted with it. */

#include "model/changes/common.h"

#include "model/forest/manifest_cleaning.h"
#include "model/forest/object_json.h"
#include "model/forest/release.h"
#include "model/hnc/apply.h"

/* The anchors in a namespace are deleted one by one, and HNC's webhook judges each. */
static void review_anchor(struct planner *planner, const struct object *anchor)
{
    const struct ns *child = forest_namespace(planner->after, anchor->name);
    bool owns_child = same(anchor_state(planner->after, anchor), STATE_OK);
    const char *obstacle = NULL;
    if (owns_child && !child) {
        g_ptr_array_add(planner->plan->deleted, g_strdup(anchor->name));
        plan_report(planner->plan, &CODE_UNREAD, NULL,
                    "%s, which you cannot read, will be deleted too, with any subnamespaces of its own.", anchor->name);
    }
    /* Cascading deletion applies all the way down, except into a cycle. */
    if (owns_child && child && child->in_cycle && !ns_cascade_source(child))
        obstacle = "cascading deletion is not inherited in a cycle";
    for (enum meta meta = 0; meta < META_COUNT; meta++)
        EACH_PAIR (pair, anchor->own[meta])
            if (!forest_manages_key(planner->after, meta, pair->key))
                obstacle = "it has a key that HNC does not manage";
    if (obstacle)
        plan_report(planner->plan, &CODE_WILL_STICK, NULL,
                    "%s will stay Terminating: HNC refuses to delete its anchor %s, because %s.", anchor->namespace,
                    anchor->name, obstacle);
}

/* The namespace, with all of HNC's settings in it. */
static struct change *restoration(struct planner *planner, const struct ns *ns, bool is_top)
{
    struct change *parts = change_recreating(ns);
    if (is_top && parts->full && parts->parent && ns_own_halt(ns)) {
        planner_note_loss(planner, "%s as the parent of %s, which HNC would refuse (%s)", parts->parent, ns->name,
                          ns_own_halt(ns));
        g_clear_pointer(&parts->parent, g_free);
    }
    if (ns->hierarchy && ns->hierarchy->cascade) {
        parts->next = change_new(&CHANGE_CASCADE, ns->name);
        parts->next->on = true;
    }
    EACH_VALUE (const struct object, quota, ns->objects) {
        if (quota->resource != &HIERARCHICAL_QUOTAS || !quota->hard ||
            forest_enforces_quotas(ns->forest, NULL) == CERTAINLY_NOT)
            continue;
        struct change *part = change_new(&CHANGE_QUOTA, ns->name);
        part->name = g_strdup(quota->name);
        part->limits = pairs_copy(quota->hard);
        change_join(parts, part);
    }
    return parts;
}

/* HNC creates a subnamespace's Namespace, so an undo has to edit it afterwards. */
static void note_lost_metadata(struct planner *planner, const struct ns *ns)
{
    g_autoptr(cJSON) json = object_to_manifest(ns->self);
    g_autoptr(cJSON) manifest = manifest_clean(&NAMESPACES, json, CLEAN_ASSIGNED, ns->forest);
    cJSON *metadata = json_get(manifest, "metadata");
    cJSON_DeleteItemFromObjectCaseSensitive(json_get(metadata, "annotations"), SUBNAMESPACE_OF);
    g_autofree char *keys = ns_anchor(ns) ? metadata_keys_text(metadata) : NULL;
    if (keys && !planner_may(planner, "patch", &NAMESPACES, NULL))
        planner_note_loss(planner, "%s of %s, as you cannot edit Namespaces", keys, ns->name);
}

static void record_deletion(struct planner *planner, const struct ns *top)
{
    struct plan *plan = planner->plan;
    g_autoptr(GPtrArray) along = ns_deleted_along(top);
    guint deleted_before = plan->deleted->len;
    guint lost_before = plan->losses->len;
    struct change *undo = NULL;
    for (guint i = along->len; i-- > 0;)
        undo = change_join(restoration(planner, along->pdata[i], i == 0), undo);
    planner_undo_with(planner, undo);

    EACH_ITEM (const struct ns, ns, along) {
        g_ptr_array_add(plan->deleted, g_strdup(ns->name));
        note_lost_metadata(planner, ns);
        EACH_VALUE (const struct object, anchor, ns->anchors)
            review_anchor(planner, anchor);
        for (const GSList *claim = ns->claims; claim; claim = claim->next)
            if (same(anchor_state(planner->after, claim->data), STATE_CONFLICT))
                plan_report(plan, &CODE_RECREATED, NULL,
                            "A SubnamespaceAnchor in %s also has the name %s, so HNC will create an empty namespace of "
                            "that name.",
                            ((const struct object *)claim->data)->namespace, ns->name);
    }
    g_autoptr(GPtrArray) frozen = ns_halted_by(top) ? ns_subtree(top) : NULL;
    if (frozen && frozen->len > along->len)
        plan_report(plan, &CODE_MAY_WAKE, NULL,
                    "Propagation may resume in the halted namespaces below %s while it is being deleted. Copies can "
                    "then change, and overwrite their own objects. Repair the tree first to see every effect.",
                    top->name);
    g_autoptr(GPtrArray) deleted = g_ptr_array_new();
    for (guint i = deleted_before; i < plan->deleted->len; i++)
        g_ptr_array_add(deleted, plan->deleted->pdata[i]);
    g_autofree char *names = names_text(deleted, 4);
    g_ptr_array_insert(plan->losses, (int)lost_before, g_strdup_printf("the contents of %s", names));
    if (ns_cascade_source(top) && top->children)
        planner_note(planner, "Cascading deletion is enabled on %s.", ns_cascade_source(top)->name);
}

static void plan_delete(struct planner *planner, const struct change *change)
{

    if (planner->is_resumable && !forest_namespace(planner->after, change->namespace) &&
        !forest_why_unmanaged(planner->after, change->namespace)) {
        planner_note(planner, "There is no namespace %s%s, so its deletion counts as done.", change->namespace,
                     planner->live->partial ? " that you can read" : "");
        return;
    }
    const struct ns *ns = planner_managed_namespace(planner, change->namespace);
    if (!ns)
        return;
    const struct object *anchor = ns_anchor(ns);
    if (!planner_real(planner, &NAMESPACES, NULL, ns->name)) {
        plan_report(planner->plan, &CODE_NOT_FOUND, NULL, "HNC has not created %s yet.", ns->name);
    } else if (ns_going_by(ns)) {
        plan_report(planner->plan, &CODE_TERMINATING_WARNING, ns->name, "%s is already being deleted%s%s", ns->name,
                    ns->self->conditions ? ": " : "", ns->self->conditions ? ns->self->conditions->message : "");
        if (planner->plan->is_draft)
            planner_let_deletion_finish(planner, ns_going_by(ns));
    } else {
        record_deletion(planner, ns);
        if (anchor && same(anchor_state(planner->after, anchor), STATE_OK))
            planner_write(planner, WRITE_DELETE, &ANCHORS, anchor->namespace, change->namespace, NULL);
        else
            planner_write(planner, WRITE_DELETE, &NAMESPACES, NULL, change->namespace, NULL);
    }
}

static char *title(const struct change *change G_GNUC_UNUSED, const char *subject)
{
    return g_strdup_printf("Delete %s", subject);
}

static void expect(struct expectations *all, const struct change *change)
{
    expect_deleted(all, change->namespace);
}

static struct change *parse(const struct arguments *arguments, GError **error G_GNUC_UNUSED)
{
    const char *anchor_in = argument_value(arguments, "anchor-in");
    struct change *deletion = change_new(anchor_in ? &CHANGE_DELETE_ANCHOR : &CHANGE_DELETE, arguments->words[0]);
    deletion->parent = g_strdup(anchor_in);
    return deletion;
}

static void to_argv(struct argv *argv, const struct change *change)
{
    argv_begin(argv, "delete", change);
}

/* clang-format off */
static const struct change_flag flags[] = {
    { "anchor-in", "NAMESPACE", "Delete only the broken SubnamespaceAnchor of that name in this parent" },
    { 0 },
};

static const struct change_command commands[] = {
    { { "delete", "NAMESPACE [--anchor-in P]", "Delete a namespace, or only a broken SubnamespaceAnchor", 0, 1, 1, 1, NULL, flags,
        "delete web --backup web.yaml\n"
        "delete tuning --anchor-in ml" }, parse },
    { { 0 }, NULL },
};
/* clang-format on */

const struct change_type CHANGE_DELETE = {
    .traits = DELETES_NAMESPACE,
    .commands = commands,
    .title = title,
    .to_argv = to_argv,
    .needs = needs_only_tree,
    .plan = plan_delete,
    .expect = expect,
    .awaited_status = awaits_only_effects,
    .shows_hnc_acting = effects_show_hnc_acting,
};
