#include "model/hnc/flow.h"

#include "model/forest/hierarchy.h"

static void withheld_free(void *data)
{
    g_free(((struct withheld *)data)->rule);
    g_free(data);
}

/* HNC's own kinds and the quotas that it keeps are no part of propagation, nor is a resource that it never heard of. */
static bool is_of_interest(const struct forest *forest, const struct object *source)
{
    const struct resource *resource = source->resource;
    if (source->inherited_from || !resource_may_propagate(resource) ||
        (resource == &RESOURCE_QUOTAS && g_str_has_prefix(source->name, USAGE_QUOTA_NAME)))
        return false;
    return resource_always_propagates(resource) || forest_mode_entry(forest, resource) ||
           forest_why_unreadable(forest, &HNC_CONFIGS);
}

static void find_withheld(struct flow *flow, const struct ns *ns, const struct ns *ancestor)
{
    EACH_VALUE (const struct object, source, ancestor->objects) {
        const struct object *held = forest_get(ns->forest, source->resource, ns->name, source->name);
        if (!is_of_interest(ns->forest, source) || (held && same(held->inherited_from, ancestor->name)))
            continue;
        g_autoptr(copy_rule) rule = copy_rule_new(ns->forest, source);
        if (rule->barrier && held && !held->inherited_from)
            continue; /* every namespace has its own, such as kube-root-ca.crt */
        struct withheld *withheld = g_new(struct withheld, 1);
        char *obstacle = copy_rule_obstacle(rule, ns);
        *withheld =
            (struct withheld){ source, obstacle ? obstacle : g_strdup("no rule stops it, but HNC has not copied it") };
        g_ptr_array_add(flow->withheld, withheld);
    }
}

struct flow *flow_new(const struct ns *ns)
{
    struct flow *flow = g_new(struct flow, 1);
    *flow = (struct flow){ g_ptr_array_new(), g_ptr_array_new(), g_ptr_array_new(),
                           g_ptr_array_new_with_free_func(withheld_free) };
    EACH_VALUE (struct object, held, ns->unmanaged ? NULL : ns->objects) {
        if (held->resource == &EVENTS)
            g_ptr_array_add(flow->events, held);
        else if (held->inherited_from)
            g_ptr_array_add(flow->copies, held);
        else if (is_of_interest(ns->forest, held))
            g_ptr_array_add(flow->sources, held);
    }
    g_autoptr(GPtrArray) ancestry = ns_ancestry(ns);
    EACH_ITEM (const struct ns, ancestor, ancestry)
        if (ancestor != ns && ancestor->self && !ancestor->unmanaged)
            find_withheld(flow, ns, ancestor);
    return flow;
}

void flow_free(struct flow *flow)
{
    if (!flow)
        return;
    g_ptr_array_unref(flow->sources);
    g_ptr_array_unref(flow->copies);
    g_ptr_array_unref(flow->events);
    g_ptr_array_unref(flow->withheld);
    g_free(flow);
}
