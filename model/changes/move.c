/* Gives a namespace another parent. */
#include "model/changes/common.h"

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

static bool write_parent(struct planner *planner, const struct ns *ns, const struct change *change)
{
    cJSON *patch = cJSON_CreateObject();
    json_add_text_or_null(json_section(patch, "spec"), "parent", change->parent);
    /* An illegal parent and an illegal key each block the other's fix, so both can go in one write. */
    patch_spec_meta(patch, ns->hierarchy, change->edits);
    if (!planner_write(planner, WRITE_PATCH, &HIERARCHIES, change->namespace, HIERARCHY_NAME, patch))
        return false;
    planner_warn_overridden(planner, change);
    for (enum meta meta = 0; meta < META_COUNT; meta++)
        EACH_PAIR (edit, change->edits[meta])
            if (!edit->value)
                planner_note(planner, "the same write removes the %s %s from its spec", meta_noun(meta), edit->key);
    return true;
}

static void plan_move(struct planner *planner, const struct change *change)
{
    const struct ns *ns = planner_namespace(planner, change->namespace);
    if (!ns)
        return;
    struct change *undo = inverse(ns, change);
    bool stays = same(change->parent, ns_parent_name(ns));
    bool edits = change->edits[META_LABEL] || change->edits[META_ANNOTATION];
    if (stays && (change->reanchor || (edits && ns_anchor(ns)))) {
        /* The values go on the anchor, since HNC would undo an edit of the hierarchy. */
        if (planner_make_sub(planner, change->namespace) && edits)
            CHANGE_META.plan(planner, change);
    } else if (!change->reanchor) {
        write_parent(planner, ns, change);
    } else if (planner_make_full(planner, change->namespace) && write_parent(planner, ns, change)) {
        /* Overwriting subnamespace-of would be one step, but HNC would then check nothing about the move. */
        planner_make_sub(planner, change->namespace);
    }
    planner_undo_with(planner, undo);
}

static char *title(const struct change *change, const char *subject)
{
    if (!change->parent)
        return g_strdup_printf("Move %s to the top", subject);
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
