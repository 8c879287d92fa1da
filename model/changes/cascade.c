#include "model/plan/planner.h"

#include "model/hnc/apply.h"

static void plan_cascade(struct planner *planner, const struct change *change)
{
    const struct ns *ns = planner_namespace(planner, change->namespace);
    if (!ns)
        return;
    struct change *undo = change_new(&CHANGE_CASCADE, ns->name);
    undo->on = ns->hierarchy && ns->hierarchy->cascade;
    planner_undo_with(planner, undo);

    cJSON *patch = cJSON_CreateObject();
    cJSON_AddBoolToObject(json_section(patch, "spec"), "allowCascadingDeletion", change->on);
    if (!planner_write(planner, WRITE_PATCH, &HIERARCHIES, change->namespace, HIERARCHY_NAME, patch))
        return;
    g_autoptr(GPtrArray) along = ns_deleted_along(ns);
    if (!change->on && ns_cascade_source(ns))
        plan_report(planner->plan, &CODE_CASCADING_ANCESTOR, NULL, "it still holds for %s, because %s sets it",
                    ns->name, ns_cascade_source(ns)->name);
    else if (change->on && !undo->on && along->len > 1)
        plan_report(planner->plan, &CODE_CASCADING_DELETION, NULL,
                    "deleting %s will then delete %u subnamespace%s with it", ns->name, along->len - 1,
                    plural(along->len - 1));
}

static char *title(const struct change *change, const char *subject)
{
    return g_strdup_printf("Turn cascading deletion %s for %s", change->on ? "on" : "off", subject);
}

const struct change_type CHANGE_CASCADE = { .title = title, .plan = plan_cascade };
