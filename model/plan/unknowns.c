/* Warnings about what a plan could not read, or had to assume. */
#include "model/plan/planner.h"

#include "model/hnc/access.h"

static void warn_of_unreadable(struct planner *planner)
{
    const struct forest *live = planner->live;
    g_autoptr(GPtrArray) unread = g_ptr_array_new_with_free_func(g_free);
    EACH_PAIR (gap, live->unreadable_resources)
        if (!same(gap->key, EVENTS.id) && !same(gap->key, HNC_CONFIGS.id))
            g_ptr_array_add(unread, g_strndup(gap->key, strcspn(gap->key, ".")));
    EACH_VALUE (const struct ns, ns, planner->after->nodes)
        if (ns->unreadable)
            g_ptr_array_add(unread, g_strdup_printf("namespace %s", ns->name));
    g_autofree char *list = names_text(unread, 8);
    if (unread->len)
        plan_report(planner->plan, &CODE_UNREAD, NULL, "You cannot read %s, so more may change than is shown.", list);
    if (live->partial)
        plan_report(planner->plan, &CODE_PARTIAL_VIEW, NULL,
                    "You can read only part of the cluster. The server's dry run checks the rest.");
}

static void warn_of_assumed_policy(struct planner *planner)
{
    EACH_ITEM (const struct part, part, planner->plan->parts) {
        for (enum meta meta = 0; meta < META_COUNT; meta++) {
            if (part->change->edits[meta] && !policy_knows_keys(planner->live->policy, meta)) {
                plan_report(planner->plan, &CODE_POLICY_UNKNOWN, NULL, "HNC's flags are unknown, so %s.",
                            planner->live->from_cluster ? "only the server's dry run can tell which keys are managed"
                                                        : "every valid key is assumed to be managed");
                return;
            }
        }
    }
}

static bool moves_objects(const struct plan *plan)
{
    EACH_ITEM (const struct write, write, plan->writes)
        if (write->target->resource != &HIERARCHICAL_QUOTAS)
            return true;
    return false;
}

static void warn_of_unknown_modes(struct planner *planner)
{
    g_autofree char *caveat = moves_objects(planner->plan) ? forest_modes_caveat(planner->live) : NULL;
    if (caveat)
        plan_report(planner->plan, &CODE_MODES_UNKNOWN, NULL, "%s, so this preview may be incomplete.",
                    planner->live->from_cluster ? "You cannot read the HNCConfiguration"
                                                : "The files have no HNCConfiguration");
}

static void warn_of_void_bindings(struct planner *planner)
{
    g_autoptr(GPtrArray) phrases = void_bindings(planner->plan->effects, planner->after);
    EACH_ITEM (const char, phrase, phrases)
        plan_report(planner->plan, &CODE_ROLE_MISSING, NULL, "%s", phrase);
}

static void note_unread_bindings(struct planner *planner)
{
    const struct access_change *first = item_at(planner->plan->access, 0); /* losses come first */
    if (first && !first->gained && !forest_knows_cluster_bindings(planner->live))
        planner_note(planner,
                     "ClusterRoleBindings were not read. One of them may still give the access that is removed here.");
}

void warn_of_unknowns(struct planner *planner)
{
    note_unread_bindings(planner);
    warn_of_unreadable(planner);
    warn_of_assumed_policy(planner);
    warn_of_unknown_modes(planner);
    warn_of_void_bindings(planner);
}
