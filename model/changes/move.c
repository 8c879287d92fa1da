/* Gives a namespace another parent. */
#include "model/changes/common.h"
#include "model/forest/object_json.h"
#include "model/hnc/admission.h"
#include "model/hnc/conflicts.h"

enum { OTHER_CONFLICTS_NAMED = 10 };

static struct change *inverse(const struct ns *ns, const struct change *change)
{
    struct change *undo = change_new(&CHANGE_MOVE, ns->name);
    undo->parent = g_strdup(ns_parent_name(ns));
    undo->reanchor = change->reanchor && ns_subnamespace_of(ns);
    undo_spec_meta(undo, ns_meta_holder(ns), change->edits);
    if (!change->reanchor || undo->reanchor)
        return undo;
    struct change *make_full = change_new(&CHANGE_CONVERT, ns->name);
    make_full->full = true;
    return change_join(make_full, undo);
}

static cJSON *parent_patch(const struct ns *ns, const struct change *change)
{
    cJSON *patch = cJSON_CreateObject();
    json_add_text_or_null(json_section(patch, "spec"), "parent", change->parent);
    /* An illegal parent and an illegal key each block the other's fix, so both can go in one write. */
    patch_spec_meta(patch, ns->hierarchy, change->edits);
    return patch;
}

static bool write_parent(struct planner *planner, const struct ns *ns, const struct change *change)
{
    if (!planner_patch(planner, &HIERARCHIES, change->namespace, HIERARCHY_NAME, parent_patch(ns, change)))
        return false;
    planner_warn_overridden(planner, change);
    for (enum meta meta = 0; meta < META_COUNT; meta++)
        EACH_PAIR (edit, change->edits[meta])
            if (!edit->value)
                planner_note(planner, "The same write removes the %s %s from its spec.", meta_noun(meta), edit->key);
    return true;
}

/* HNC refuses a move with conflicts before it looks at the user's permissions, so they are checked here instead. */
static bool may_move(struct planner *planner, const struct ns *ns, const struct ns *parent)
{
    g_autoptr(GPtrArray) above = ns_ancestry(ns);
    const struct ns *common = NULL;
    const struct ns *root = ns;
    EACH_ITEM (const struct ns, ancestor, above) {
        root = ns_is_within(root, ancestor) && ancestor->self ? ancestor : root;
        if (ancestor != ns && ns_is_within(parent, ancestor) && (!common || ns_is_within(ancestor, common)))
            common = ancestor;
    }
    const char *needed[] = { ns->name, common ? common->name : root->name, common ? common->name : parent->name };
    for (size_t i = 0; i < G_N_ELEMENTS(needed); i++)
        if (forest_namespace(planner->live, needed[i]) && !planner_may(planner, "update", &HIERARCHIES, needed[i]))
            plan_report(planner->plan, &CODE_DENIED, NULL,
                        "HNC would refuse the move, because you cannot update the HierarchyConfiguration of %s.",
                        needed[i]);
    return !planner_has_refused(planner);
}

static bool may_reanchor(struct planner *planner, const struct ns *ns, const struct ns *parent)
{
    const char *lacking = NULL;
    if (!planner_may(planner, "patch", &NAMESPACES, ns->name))
        lacking = "patch the Namespace";
    else if (ns_anchor(ns) && !planner_may(planner, "delete", &ANCHORS, ns->parent->name))
        lacking = "delete its SubnamespaceAnchor";
    else if (!planner_may(planner, "create", &ANCHORS, parent->name))
        lacking = "create its new SubnamespaceAnchor";
    if (lacking)
        plan_report(planner->plan, &CODE_DENIED, NULL, "You cannot re-anchor %s, because you may not %s.", ns->name,
                    lacking);
    /* HNC refuses any move of a subnamespace before it looks for conflicts, so a dry run does not list them. */
    else if (ns_subnamespace_of(ns) && forest_why_unreadable(planner->live, &HNC_CONFIGS))
        plan_report(planner->plan, &CODE_CONFLICT, parent->name,
                    "You cannot read the HNCConfiguration, so forester may have missed a conflict. HNC reports "
                    "conflicts only for a full namespace, so first run: forester convert %s --full",
                    ns->name);
    return !planner_has_refused(planner);
}

/* Why the server would refuse the move as things are, or NULL. */
static const char *dry_run_refusal(struct planner *planner, const struct ns *ns, const struct change *change)
{
    const struct object *current = forest_get(planner->live, &HIERARCHIES, ns->name, HIERARCHY_NAME);
    g_autoptr(object) blank = object_new(&HIERARCHIES, ns->name, HIERARCHY_NAME);
    g_autoptr(cJSON) patch = parent_patch(ns, change);
    g_autoptr(cJSON) manifest = object_to_manifest(blank);
    json_merge(manifest, patch);
    g_autofree char *body = json_print(current ? patch : manifest);
    return lookups_get(planner->lookups, (struct query){ &HIERARCHIES, ns->name, current ? HIERARCHY_NAME : NULL,
                                                         .is_polled = true, .body = body })
        ->why_not;
}

/* The objects in HNC's list of conflicts that are not among those to delete, in HNC's words. */
static GPtrArray *other_conflicts(const char *refusal, const GPtrArray *to_delete)
{
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    EACH_ITEM (const struct object, own, to_delete)
        g_hash_table_add(known, g_strdup_printf("Namespace \"%s\": %s (%s/%s, Kind=%s)", own->namespace, own->name,
                                                own->resource->group, own->resource->version, own->resource->kind));
    GPtrArray *others = g_ptr_array_new_with_free_func(g_free);
    g_auto(GStrv) lines = g_strsplit(refusal, "\n", -1);
    for (char **line = lines; *line; line++)
        if (g_str_has_prefix(g_strstrip(*line), "* ") && !g_hash_table_contains(known, *line + strlen("* ")))
            g_ptr_array_add(others, g_strdup(*line + strlen("* ")));
    return others;
}

/* If earlier writes could change the answer, the run sends the dry run later, just before the first deletion. */
static bool can_dry_run_now(const struct planner *planner, const struct ns *ns)
{
    if (planner->is_recheck && planner->is_resumed)
        return false;
    if (!planner->plan->writes->len)
        return true;
    if (planner->plan->is_draft)
        return false;
    /* The earlier writes move other namespaces, which matters only if that takes one out of this subtree. */
    g_autoptr(GPtrArray) now = ns_subtree(forest_node(planner->live, ns->name));
    g_autoptr(GPtrArray) then = ns_subtree(ns);
    return now->len == then->len;
}

/* The objects are deleted first, so the server must have no other objection to the move. */
static bool server_allows_the_rest(struct planner *planner, const struct ns *ns, const struct change *change,
                                   const GPtrArray *to_delete)
{
    const char *refusal = can_dry_run_now(planner, ns) ? dry_run_refusal(planner, ns, change) : NULL;
    if (!refusal || (change->reanchor && strstr(refusal, "because it's a subnamespace of")))
        return true;
    if (!strstr(refusal, "would overwrite the following object")) {
        plan_report(planner->plan, &CODE_REFUSED, NULL, "The server refuses the move: %s", refusal);
        return false;
    }
    g_autoptr(GPtrArray) others = other_conflicts(refusal, to_delete);
    g_autofree char *names = names_text(others, OTHER_CONFLICTS_NAMED);
    if (others->len)
        plan_report(planner->plan, &CODE_CONFLICT, change->parent,
                    "HNC would still refuse the move, because it finds conflicts that forester cannot see: %s. Rename "
                    "or delete those objects first.",
                    names);
    return !others->len;
}

static bool delete_conflicting_objects(struct planner *planner, const struct ns *ns, const struct change *change)
{
    const char *new_parent = change->parent;
    const struct ns *parent = forest_namespace(planner->after, new_parent);
    g_autoptr(GArray) conflicts = parent && !ns_is_within(parent, ns) ? conflicts_of_move(ns, parent) : NULL;
    g_autoptr(GPtrArray) objects = g_ptr_array_new_with_free_func((GDestroyNotify)object_unref);
    for (guint i = 0; conflicts && i < conflicts->len; i++) {
        const struct conflict *conflict = &g_array_index(conflicts, struct conflict, i);
        const struct object *own = conflict->own;
        if (!conflict->is_real)
            continue;
        if (own->has_finalizers)
            plan_report(planner->plan, &CODE_CONFLICT, new_parent,
                        "%s %s in %s has a finalizer, so it may not go away in time. Delete it first.",
                        own->resource->kind, own->name, own->namespace);
        plan_report(planner->plan, &CODE_OVERWRITE, NULL, "%s %s/%s will be deleted, and replaced by the one in %s.",
                    own->resource->kind, own->namespace, own->name, conflict->source->namespace);
        planner_note_loss(planner, "%s's own %s %s", own->namespace, own->resource->kind, own->name);
        planner->plan->overwrites++;
        g_ptr_array_add(objects, object_ref(own));
    }
    if (parent && objects->len &&
        !(may_move(planner, ns, parent) && (!change->reanchor || may_reanchor(planner, ns, parent)) &&
          server_allows_the_rest(planner, ns, change, objects)))
        return false;
    EACH_ITEM (const struct object, own, objects)
        if (!planner_write(planner, WRITE_DELETE, own->resource, own->namespace, own->name, NULL))
            return false;
    return true;
}

static void note_if_no_way_back(struct planner *planner, const char *name, const char *former_parent)
{
    g_autoptr(GPtrArray) refusals = refusals_of_parent(forest_namespace(planner->after, name), former_parent);
    const struct diagnostic *refusal = item_at(refusals, 0);
    planner->part->is_final = refusal != NULL;
    if (refusal)
        planner_note_loss(planner, "%s as the parent of %s, which HNC would refuse (%s)", former_parent, name,
                          refusal->code->name);
}

static void plan_move(struct planner *planner, const struct change *change)
{
    const struct ns *ns = planner_namespace(planner, change->namespace);
    if (!ns)
        return;
    bool stays = same(change->parent, ns_parent_name(ns));
    if (change->replace_conflicts && !stays && !delete_conflicting_objects(planner, ns, change))
        return;
    struct change *undo = inverse(ns, change);
    g_autofree char *former_parent = g_strdup(ns_parent_name(ns));
    bool was_halted = ns_own_halt(ns) != NULL;
    bool edits = change->edits[META_LABEL] || change->edits[META_ANNOTATION];
    if (stays && (change->reanchor || (edits && ns_anchor(ns)))) {
        /* The values go on the anchor, since HNC would undo an edit of the hierarchy. */
        if (planner_make_sub(planner, change->namespace) && edits)
            CHANGE_META.plan(planner, change);
    } else if (!change->reanchor) {
        write_parent(planner, ns, change);
    } else if (planner_make_full(planner, change->namespace, true) && write_parent(planner, ns, change)) {
        /* Overwriting subnamespace-of would be one step, but HNC would then check nothing about the move. */
        planner_make_sub(planner, change->namespace);
    }
    planner_undo_with(planner, undo);
    /* Drafts skip the search for conflicts, which would double the time that each move takes to plan. */
    if (planner->part_has_writes && !stays && (was_halted || !planner->plan->is_draft))
        note_if_no_way_back(planner, change->namespace, former_parent);
}

static char *title(const struct change *change, const char *subject)
{
    if (!change->parent)
        return g_strdup_printf("Make %s a root", subject);
    return g_strdup_printf("%s %s under %s", change->reanchor ? "Re-anchor" : "Move", subject, change->parent);
}

static void expect(struct expectations *all, const struct change *change)
{
    expect_parent(all, change->namespace, change->parent);
    if (change->reanchor)
        expect_kind(all, change->namespace, false);
    expect_edits(all, change);
}

static bool has_its_tree_labels(const struct ns *ns)
{
    const struct ns *parent = ns_inherits_from(ns);
    guint64 own = tree_label_hash(ns->name, strlen(ns->name), 0);
    if (ns->unreadable || ns->unmanaged || ns->self->deleting || ns_external_manager(ns))
        return true;
    if (ns_own_halt(ns) || !ns->parent)
        return ns->self->tree_labels == own || ns_is_out_of_sight(ns->parent);
    if (!parent || parent->unreadable)
        return same(ns->self->labelled_parent, ns->parent->name);
    return ns->self->tree_labels == parent->self->tree_labels * TREE_LEVEL_FACTOR + own;
}

char *awaits_tree_labels(const struct change *change, const struct forest *live, struct lookups *lookups)
{
    char *edits = awaits_edits(change, live, lookups);
    const struct ns *top = edits ? NULL : ns_with_status(live, change->namespace);
    g_autoptr(GPtrArray) subtree = top ? ns_subtree(top) : NULL;
    EACH_ITEM (const struct ns, ns, subtree)
        if (!has_its_tree_labels(ns))
            return g_strdup_printf("the tree labels of %s", ns->name);
    return edits;
}

static struct change *parse(const struct arguments *arguments, GError **error)
{
    g_autoptr(change) move = change_new(&CHANGE_MOVE, NULL);
    move->reanchor = argument_is_set(arguments, "reanchor");
    move->replace_conflicts = argument_is_set(arguments, "replace-conflicts");
    if (!arguments_read_parent(arguments, move, move->reanchor, error) ||
        !arguments_read_edits(arguments, move, true, error))
        return NULL;
    return change_for_each(move, (const char *const *)arguments->words);
}

static void to_argv(struct argv *argv, const struct change *change)
{
    argv_begin(argv, "move", change);
    argv_add_parent(argv, change);
    argv_add_switch(argv, "--reanchor", change->reanchor);
    argv_add_switch(argv, "--replace-conflicts", change->replace_conflicts);
    argv_add_edit_flags(argv, change);
}

/* clang-format off */
static const struct change_flag flags[] = {
    PARENT_FLAGS,
    { "reanchor", NULL, "Also make it a subnamespace of the new parent; a subnamespace moves only this way" },
    { "replace-conflicts", NULL, "First delete its own objects that conflict with the ones it will inherit" },
    EDIT_FLAGS,
    { 0 },
};

static const struct change_command commands[] = {
    { { "move", "NAMESPACE... --parent P | --root", "Move (reparent) namespaces", 0, 1, -1, -1, NULL, flags,
        "move shop --parent globex\n"
        "move web --parent data --reanchor\n"
        "move legacy --root" }, parse },
    { { 0 }, NULL },
};
/* clang-format on */

const struct change_type CHANGE_MOVE = {
    .traits = TAKES_MANY_NAMESPACES | SETS_PARENT,
    .commands = commands,
    .title = title,
    .to_argv = to_argv,
    .needs = needs_only_tree,
    .plan = plan_move,
    .expect = expect,
    .awaited_status = awaits_tree_labels,
    .shows_hnc_acting = always_shows_hnc_acting,
};
