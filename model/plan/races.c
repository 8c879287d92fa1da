/* HNC updates a namespace's labels and its copies separately, in either order. While both change, a selector can be
 * tested against the old labels under the new ancestors, or the new labels under the old ones. */
#include "model/plan/planner.h"

enum { RACES_NAMED = 5 };

static bool moves_or_wakes(const struct ns *was, const struct ns *is)
{
    for (; was && is && same(was->name, is->name); was = ns_inherits_from(was), is = ns_inherits_from(is))
        if (!ns_own_halt(was) != !ns_own_halt(is))
            return true;
    return was || is;
}

/* The highest source of that name above `placed` that selects a namespace with the labels of `labelled`. */
static const struct object *threat_to(const struct object *own, const struct ns *placed, const struct ns *labelled,
                                      bool tree_labels_lag)
{
    const struct object *threat = NULL;
    for (const struct ns *at = ns_inherits_from(placed); at; at = ns_inherits_from(at)) {
        const struct object *source = at->objects ? g_tree_lookup(at->objects, own) : NULL;
        g_autoptr(copy_rule) rule = source && !source->origin ? copy_rule_new(at->forest, source) : NULL;
        if (rule && (rule->select || (rule->tree_select && tree_labels_lag)) && copy_rule_reaches(rule, labelled))
            threat = source;
    }
    return threat && !ns_halted_by(placed) ? threat : NULL;
}

void warn_of_races(struct planner *planner, const struct forest *before, const GPtrArray *names)
{
    struct plan *plan = planner->plan;
    EACH_ITEM (const char, name, names) {
        const struct ns *was = forest_namespace(before, name);
        const struct ns *is = forest_namespace(planner->after, name);
        EACH_VALUE (const struct object, own, was && is ? is->objects : NULL) {
            if (!is_propagating_source(planner->after, own) || !forest_get(before, own->resource, name, own->name))
                continue;
            /* A namespace that is itself moved gets its new parent and its new tree labels at once. */
            const struct object *threat = threat_to(own, is, was, same(ns_parent_name(was), ns_parent_name(is)));
            threat = threat ? threat : threat_to(own, was, is, false);
            if (!threat || !moves_or_wakes(was, is))
                continue;
            g_ptr_array_add(plan->endangered, object_ref(own));
            if (++plan->possible_overwrites <= RACES_NAMED)
                plan_warn(plan, MAY_OVERWRITE, NULL,
                          "%s's own %s %s MAY be overwritten and then removed: the one in %s selects it while HNC is "
                          "changing its labels. Save it first, or hold that one back",
                          name, own->resource->kind, own->name, threat->namespace);
            else
                plan_warn(plan, MAY_OVERWRITE, NULL, "more objects MAY be overwritten in the same way");
        }
    }
}
