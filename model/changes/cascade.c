/* Sets allowCascadingDeletion. */

#include "model/changes/common.h"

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
    if (!planner_patch(planner, &HIERARCHIES, change->namespace, HIERARCHY_NAME, patch))
        return;
    g_autoptr(GPtrArray) along = ns_deleted_along(ns);
    if (!change->on && ns_cascade_source(ns))
        plan_report(planner->plan, &CODE_CASCADING_ANCESTOR, NULL,
                    "Cascading deletion stays enabled for %s, because %s enables it.", ns->name,
                    ns_cascade_source(ns)->name);
    else if (change->on && !undo->on && along->len > 1)
        plan_report(planner->plan, &CODE_CASCADING_DELETION, NULL,
                    "Deleting %s will then also delete %u subnamespace%s.", ns->name, along->len - 1,
                    plural(along->len - 1));
}

static char *title(const struct change *change, const char *subject)
{
    return g_strdup_printf("Turn cascading deletion %s for %s", change->on ? "on" : "off", subject);
}

static void expect(struct expectations *all, const struct change *change)
{
    const struct ns *ns = forest_namespace(expectations_forest(all), change->namespace);
    expect_fact(all, change->namespace, g_strdup("cascade"),
                ns && change->on == (ns->hierarchy && ns->hierarchy->cascade));
}

static struct change *parse(const struct arguments *arguments, GError **error)
{
    g_autoptr(change) cascade = change_new(&CHANGE_CASCADE, arguments->words[0]);
    return choice_read(&cascade->on, arguments->words[1], "on", "off", error) ? g_steal_pointer(&cascade) : NULL;
}

static void to_argv(struct argv *argv, const struct change *change)
{
    argv_begin(argv, "cascade", change);
    argv_add_word(argv, change->on ? "on" : "off");
}

/* clang-format off */
static const struct change_command commands[] = {
    { { "cascade", "NAMESPACE on|off", "Enable or disable cascading deletion", 0, 2, 2, 1, "on|off", NULL,
        "cascade shop on" }, parse },
    { { 0 }, NULL },
};
/* clang-format on */

const struct change_type CHANGE_CASCADE = {
    .commands = commands,
    .title = title,
    .to_argv = to_argv,
    .needs = needs_only_tree,
    .plan = plan_cascade,
    .expect = expect,
    .awaited_status = awaits_only_effects,
    .shows_hnc_acting = effects_show_hnc_acting,
};
