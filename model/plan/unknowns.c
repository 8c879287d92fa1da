/* What a plan cannot know. */
#include "model/plan/planner.h"

static void warn_of_gaps(struct planner *planner)
{
    const struct forest *live = planner->live;
    g_autoptr(GPtrArray) unread = g_ptr_array_new_with_free_func(g_free);
    EACH_PAIR (gap, live->gaps)
        if (!same(gap->key, EVENTS.id))
            g_ptr_array_add(unread, g_strndup(gap->key, strcspn(gap->key, ".")));
    EACH_VALUE (const struct ns, ns, planner->after->nodes)
        if (ns->unreadable)
            g_ptr_array_add(unread, g_strdup_printf("namespace %s", ns->name));
    g_autofree char *list = names_text(unread, 8);
    if (unread->len)
        plan_warn(planner->plan, "Unread", NULL, "could not read %s: more may change than is shown", list);
    if (live->partial)
        plan_warn(planner->plan, "PartialView", NULL,
                  "you see only part of the cluster: checks that need the rest are left to the server's dry run");
}

static void warn_of_assumed_policy(struct planner *planner)
{
    for (const struct change *part = planner->plan->change; part; part = part->next) {
        for (enum meta meta = 0; meta < META_COUNT; meta++) {
            if (part->edits[meta] && !policy_knows_keys(planner->live->policy, meta)) {
                plan_warn(planner->plan, "PolicyUnknown", NULL, "HNC's policy is not known, so %s",
                          planner->live->from_cluster ? "only the server's dry run can tell which keys are managed"
                                                      : "every valid key is taken to be managed");
                return;
            }
        }
    }
}

void warn_of_unknowns(struct planner *planner)
{
    warn_of_gaps(planner);
    warn_of_assumed_policy(planner);
}
