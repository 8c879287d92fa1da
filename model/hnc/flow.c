#include "model/hnc/flow.h"

#include "model/forest/hierarchy.h"

enum { MOST_TRIALS = 20000 };

static void withheld_free(void *data)
{
    g_free(((struct withheld *)data)->rule);
    g_free(data);
}

/* Leaves out HNC's own kinds, the ResourceQuotas that it generates, and resources that it is not configured for. */
static bool is_of_interest(const struct forest *forest, const struct object *source)
{
    const struct resource *resource = source->resource;
    if (source->inherited_from || !resource_may_propagate(resource) ||
        (resource == &RESOURCE_QUOTAS && g_str_has_prefix(source->name, USAGE_QUOTA_NAME)))
        return false;
    return resource_always_propagates(resource) || forest_mode_entry(forest, resource) ||
           forest_why_unreadable(forest, &HNC_CONFIGS);
}

const struct copy_failure *flow_failure(const struct flow *flow, const struct object *object)
{
    return copy_failures_find(flow->all_failures, flow->ns, object);
}

static void find_failures(struct flow *flow)
{
    EACH_ITEM (const struct ns, member, flow->subtree)
        EACH_VALUE (const struct object, event, member->has_had_event ? member->objects : NULL)
            if (event->resource == &EVENTS)
                copy_failures_add(flow->all_failures, member->forest, event);
    EACH_VALUE (struct copy_failure, failure, flow->all_failures) {
        if (!g_hash_table_contains(flow->failures, failure->source))
            g_hash_table_insert(flow->failures, (void *)failure->source, g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(flow->failures, failure->source), failure);
    }
}

static void find_withheld(struct flow *flow, const struct ns *ns, const struct ns *ancestor)
{
    EACH_VALUE (const struct object, source, ancestor->objects) {
        const struct object *object = forest_get(ns->forest, source->resource, ns->name, source->name);
        if (!is_of_interest(ns->forest, source) || (object && same(object->inherited_from, ancestor->name)))
            continue;
        g_autoptr(copy_rule) rule = copy_rule_new(ns->forest, source);
        if (rule->barrier && object && !object->inherited_from)
            continue; /* every namespace has its own, such as kube-root-ca.crt */
        struct withheld *withheld = g_new(struct withheld, 1);
        const struct copy_failure *failure = flow_failure(flow, source);
        bool has_failed = failure && failure->source == source;
        char *obstacle = has_failed ? copy_failure_reason(failure) : copy_rule_obstacle(rule, ns);
        *withheld =
            (struct withheld){ source, obstacle ? obstacle : g_strdup("HNC has not copied it yet"), has_failed };
        g_ptr_array_add(flow->withheld, withheld);
    }
}

struct flow *flow_new(const struct ns *ns)
{
    struct flow *flow = g_new(struct flow, 1);
    *flow = (struct flow){ .ns = ns,
                           .sources = g_ptr_array_new(),
                           .copies = g_ptr_array_new(),
                           .events = g_ptr_array_new(),
                           .withheld = g_ptr_array_new_with_free_func(withheld_free),
                           .subtree = ns_subtree(ns),
                           .failures = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref),
                           .all_failures = copy_failures_new() };
    find_failures(flow);
    EACH_VALUE (struct object, object, ns->unmanaged ? NULL : ns->objects) {
        if (object->resource == &EVENTS && event_is_current(ns->forest, object))
            g_ptr_array_add(flow->events, object);
        else if (object->resource == &EVENTS)
            continue;
        else if (object->inherited_from)
            g_ptr_array_add(flow->copies, object);
        else if (is_of_interest(ns->forest, object))
            g_ptr_array_add(flow->sources, object);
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
    g_ptr_array_unref(flow->subtree);
    g_hash_table_unref(flow->failures);
    g_tree_unref(flow->all_failures);
    g_free(flow);
}

static void find_undelivered(struct delivery *delivery, const struct flow *flow, const struct object *source)
{
    g_autoptr(copy_rule) rule = copy_rule_new(flow->ns->forest, source);
    delivery->excluded = g_ptr_array_new();
    delivery->pending = g_ptr_array_new();
    EACH_ITEM (const struct ns, ns, flow->subtree) {
        const struct object *object = forest_get(ns->forest, source->resource, ns->name, source->name);
        if (ns == flow->ns || ns->unreadable || ns->self->deleting ||
            (object && same(object->inherited_from, source->namespace)) ||
            copy_failures_find(flow->all_failures, ns, source))
            continue;
        g_autofree char *obstacle = copy_rule_obstacle(rule, ns);
        g_ptr_array_add(obstacle ? delivery->excluded : delivery->pending, (char *)ns->name);
    }
}

struct delivery delivery_of(const struct flow *flow, const struct object *source)
{
    const struct forest *forest = flow->ns->forest;
    struct delivery delivery = { g_ptr_array_new(), .failures = g_hash_table_lookup(flow->failures, source) };
    g_autoptr(GPtrArray) targets = source_copy_targets(forest, source);
    EACH_ITEM (char, name, targets)
        if (!delivery.failures || !copy_failures_find(flow->all_failures, forest_node(forest, name), source))
            g_ptr_array_add(delivery.delivered, name);
    if ((guint64)flow->sources->len * flow->subtree->len <= MOST_TRIALS)
        find_undelivered(&delivery, flow, source);
    return delivery;
}

void delivery_clear(struct delivery *delivery)
{
    g_clear_pointer(&delivery->delivered, g_ptr_array_unref);
    g_clear_pointer(&delivery->excluded, g_ptr_array_unref);
    g_clear_pointer(&delivery->pending, g_ptr_array_unref);
}
