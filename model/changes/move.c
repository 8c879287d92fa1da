#include "model/plan/planner.h"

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

const struct change_type CHANGE_MOVE = { .title = title, .plan = plan_move };
