/* HNC updates a namespace's labels and its copies separately, in either order. While both change, a selector can be
 * tested against the old labels under the new ancestors, or the new labels under the old ones. */
#include "model/plan/planner.h"

enum { RACES_NAMED = 50 };

static bool moves_or_resumes(const struct ns *was, const struct ns *is)
{
    for (; was && is && same(was->name, is->name); was = ns_inherits_from(was), is = ns_inherits_from(is))
        if (!ns_own_halt(was) != !ns_own_halt(is))
            return true;
    return was || is;
}

static bool has_selector(const struct object *object)
{
    return object && !object->inherited_from && object_exception(object, NULL) <= EXCEPTION_TREE_SELECT;
}

/* The sources with a selector in and above the namespaces named, of which the first is the highest. */
static GTree *selective_sources(const struct forest *before, const struct forest *after, const GPtrArray *names)
{
    g_autoptr(GPtrArray) holders = ns_ancestry(forest_node(before, names->pdata[0]));
    g_ptr_array_extend_and_steal(holders, ns_ancestry(forest_node(after, names->pdata[0])));
    EACH_ITEM (const char, name, names)
        if (forest_node(before, name))
            g_ptr_array_add(holders, (void *)forest_node(before, name));
    GTree *sources = g_tree_new(object_compare);
    EACH_ITEM (const struct ns, holder, holders)
        EACH_VALUE (struct object, object, holder->children ? holder->objects : NULL)
            if (has_selector(object))
                g_tree_insert(sources, object, object);
    return sources;
}

/* The highest source of that name above `placed` that selects a namespace with the labels of `labelled`. */
static const struct object *threat_to(const struct object *own, const struct ns *placed, const struct ns *labelled,
                                      bool tree_labels_lag)
{
    const struct object *threat = NULL;
    for (const struct ns *at = ns_inherits_from(placed); at; at = ns_inherits_from(at)) {
        const struct object *source = at->objects ? g_tree_lookup(at->objects, own) : NULL;
        g_autoptr(copy_rule) rule = has_selector(source) ? copy_rule_new(at->forest, source) : NULL;
        if (rule && (rule->select || (rule->tree_select && tree_labels_lag)) && copy_rule_reaches(rule, labelled))
            threat = source;
    }
    return threat && !ns_halted_by(placed) ? threat : NULL;
}

/* A source that is above it all along has been tried against both sets of labels, unless it was or will be halted. */
static const struct object *find_threat(const struct object *own, const struct ns *was, const struct ns *is,
                                        const char *top)
{
    const struct ns *old_top = forest_namespace(was->forest, top);
    const struct ns *new_top = forest_namespace(is->forest, top);
    bool stays_awake =
        old_top && new_top && !ns_condition(was, ACTIVITIES_HALTED) && !ns_condition(is, ACTIVITIES_HALTED);
    /* A namespace that is itself moved gets its new parent and its new tree labels at once. */
    const struct object *threat =
        threat_to(own, stays_awake ? new_top : is, was, same(ns_parent_name(was), ns_parent_name(is)));
    threat = threat ? threat : threat_to(own, stays_awake ? old_top : was, is, false);
    return threat && moves_or_resumes(was, is) ? threat : NULL;
}

static void warn_of_race(struct plan *plan, const struct object *own, const struct object *threat)
{
    g_ptr_array_add(plan->endangered, object_ref(own));
    if (++plan->possible_overwrites <= RACES_NAMED)
        plan_report(plan, &CODE_MAY_OVERWRITE, NULL,
                    "%s %s/%s may be overwritten and then removed, because the one in %s selects this namespace while "
                    "HNC is changing its labels. Save it first, or add an exception to that source.",
                    own->resource->kind, own->namespace, own->name, threat->namespace);
    else
        plan_report(plan, &CODE_MAY_OVERWRITE, NULL, "More objects may be overwritten in the same way.");
}

void warn_of_races(struct planner *planner, const struct forest *before, const GPtrArray *names)
{
    g_autoptr(GTree) selective = selective_sources(before, planner->after, names);
    EACH_ITEM (const char, name, g_tree_nnodes(selective) ? names : NULL) {
        const struct ns *was = forest_namespace(before, name);
        const struct ns *is = forest_namespace(planner->after, name);
        EACH_VALUE (const struct object, own, was && is ? is->objects : NULL) {
            if (!is_propagating_source(planner->after, own) || !g_tree_lookup(selective, own) ||
                !forest_get(before, own->resource, name, own->name))
                continue;
            const struct object *threat = find_threat(own, was, is, names->pdata[0]);
            if (threat)
                warn_of_race(planner->plan, own, threat);
        }
    }
}
