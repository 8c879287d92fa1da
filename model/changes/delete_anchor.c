/* Deletes a SubnamespaceAnchor that is not Ok, and leaves any namespace of its name alone. */
#include "model/changes/common.h"

#include "model/forest/hierarchy.h"

static void plan_delete_anchor(struct planner *planner, const struct change *change)
{
    const struct object *anchor = planner_real(planner, &ANCHORS, change->parent, change->namespace);
    bool is_real = anchor == forest_get(planner->live, &ANCHORS, change->parent, change->namespace);
    if (!anchor && planner->is_resumable)
        planner_note(planner, "%s has no anchor %s, so its deletion counts as done.", change->parent,
                     change->namespace);
    else if (!anchor)
        plan_report(planner->plan, &CODE_NOT_FOUND, NULL, "%s has no SubnamespaceAnchor \"%s\".", change->parent,
                    change->namespace);
    else if ((is_real && anchor_holds_namespace(planner->live, anchor)) ||
             anchor_holds_namespace(planner->after, forest_get(planner->after, &ANCHORS, change->parent, anchor->name)))
        plan_report(planner->plan, &CODE_ANCHOR_IS_OK, NULL,
                    "The SubnamespaceAnchor %s in %s is Ok, so deleting it would delete the namespace.", anchor->name,
                    change->parent);
    else if (planner_write(planner, WRITE_DELETE_BAD_ANCHOR, &ANCHORS, change->parent, change->namespace, NULL))
        planner_note_loss(planner, "anchor %s in %s", change->namespace, change->parent);
}

static char *title(const struct change *change, const char *subject)
{
    return g_strdup_printf("Delete anchor %s in %s", subject, change->parent);
}

static void expect(struct expectations *all, const struct change *change)
{
    expect_fact(all, change->namespace, g_strconcat("anchor ", change->parent, NULL),
                !forest_get(expectations_forest(all), &ANCHORS, change->parent, change->namespace));
}

static void to_argv(struct argv *argv, const struct change *change)
{
    argv_begin(argv, "delete", change);
    argv_add_flag(argv, "--anchor-in", change->parent);
}

const struct change_type CHANGE_DELETE_ANCHOR = {
    .traits = DELETES_ANCHOR,
    .title = title,
    .to_argv = to_argv,
    .needs = needs_only_tree,
    .plan = plan_delete_anchor,
    .expect = expect,
    .awaited_status = awaits_only_effects,
    .shows_hnc_acting = effects_show_hnc_acting,
};
