#include "model/admission.h"

#include "model/names.h"
#include "model/planner.h"
#include "model/quota.h"

static const char *lookup_pair(const char *key, void *pairs)
{
    return pairs_get(pairs, key);
}

static const struct object *source_named_like(const struct ns *ns, const struct object *other)
{
    const struct object *held = ns->objects ? g_tree_lookup(ns->objects, other) : NULL;
    return held && !held->origin ? held : NULL;
}

/* HNC tests each selector against the source's own labels here, not against the namespace that would receive it. */
static char *conflict_under(const struct ns *ns, const struct ns *parent)
{
    g_autoptr(GPtrArray) ancestry = ns_ancestry(parent);
    g_autoptr(GTree) threats = g_tree_new(object_compare);
    EACH_ITEM (const struct ns, ancestor, ancestry) {
        EACH_VALUE (struct object, held, ancestor->self && !ancestor->unmanaged ? ancestor->objects : NULL) {
            g_autoptr(offer) offered = is_propagating_source(ns->forest, held) ? offer_new(ns->forest, held) : NULL;
            if (offered && offer_alarms_webhook(offered, lookup_pair, held->meta[META_LABEL]))
                g_tree_insert(threats, held, held);
        }
    }
    g_autoptr(GPtrArray) subtree = g_tree_nnodes(threats) ? ns_subtree(ns) : NULL;
    EACH_ITEM (const struct ns, member, subtree) {
        EACH_VALUE (const struct object, held, member->objects) {
            const struct object *threat = held->origin ? NULL : g_tree_lookup(threats, held);
            if (threat)
                return g_strdup_printf("%s %s from %s would overwrite the one in %s", held->resource->kind, held->name,
                                       threat->namespace, member->name);
        }
    }
    return NULL;
}

struct refusal refusal_of_parent(const struct ns *ns, const char *parent)
{
    const struct ns *node = forest_namespace(ns->forest, parent);
    const char *unmanaged = parent ? forest_why_unmanaged(ns->forest, parent) : NULL;
    if (unmanaged)
        return (struct refusal){ ILLEGAL_PARENT, g_strdup_printf("the parent %s is %s", parent, unmanaged) };
    if (parent && ns_external_manager(ns))
        return (struct refusal){ "External", g_strdup_printf("%s is managed by %s, so it can have no parent here",
                                                             ns->name, ns_external_manager(ns)) };
    if (!parent || same(parent, ns_parent_name(ns)) || (!node && ns->forest->partial))
        return (struct refusal){ 0 };
    if (!node)
        return (struct refusal){ PARENT_MISSING, g_strdup_printf("there is no namespace \"%s\"", parent) };
    if (node == ns)
        return (struct refusal){ IN_CYCLE, g_strdup_printf("%s cannot be its own parent: that is a cycle", parent) };
    if (ns_is_within(node, ns))
        return (struct refusal){ IN_CYCLE,
                                 g_strdup_printf("%s is below %s: that would make a cycle", parent, ns->name) };
    char *conflict = conflict_under(ns, node);
    return (struct refusal){ conflict ? "Conflict" : NULL, conflict };
}

static char *allowed_keys_text(const struct forest *forest, enum meta meta)
{
    const GPtrArray *patterns = policy_key_patterns(forest->policy, meta);
    if (!patterns)
        return g_strdup("");
    g_autofree char *list = names_text(patterns, 6);
    return patterns->len ? g_strdup_printf(" (managed: %s)", list) : g_strdup(" (it manages none)");
}

/* Every entry is checked, even one that was there before. */
static void admit_keys(struct planner *planner, const struct object *old, const struct object *spec)
{
    for (enum meta meta = 0; meta < META_COUNT; meta++) {
        EACH_PAIR (pair, spec->own[meta]) {
            const char *noun = meta_noun(meta);
            bool was_there = old && same(pairs_get(old->own[meta], pair->key), pair->value);
            g_autofree char *advice =
                was_there ? g_strdup_printf("; it is already in the spec for %s, and must be removed first%s",
                                            spec->resource == &ANCHORS ? spec->name : spec->namespace,
                                            old == spec ? " (with kubectl edit subns, if the anchor is bad)" : "")
                          : allowed_keys_text(planner->after, meta);
            if (key_fault(pair->key))
                plan_refuse(planner->plan, "InvalidKey", pair->key, "the %s key \"%s\" %s%s", noun, pair->key,
                            key_fault(pair->key), was_there ? advice : "");
            else if (!forest_manages_key(planner->after, meta, pair->key))
                plan_refuse(planner->plan, meta == META_LABEL ? ILLEGAL_LABEL : ILLEGAL_ANNOTATION, pair->key,
                            "%s is not a managed %s%s", pair->key, noun, advice);
            else if (meta == META_LABEL && label_value_fault(pair->value))
                plan_refuse(planner->plan, "InvalidValue", pair->key, "the value of %s %s", pair->key,
                            label_value_fault(pair->value));
        }
    }
}

static bool admit_managed(struct planner *planner, const char *name)
{
    const char *why = forest_why_unmanaged(planner->after, name);
    if (why)
        plan_refuse(planner->plan, "Unmanaged", name, "%s is %s", name, why);
    return !why;
}

static void admit_hierarchy(struct planner *planner, const struct object *old, const struct object *hierarchy)
{
    const struct ns *ns = forest_namespace(planner->after, hierarchy->namespace);
    if (!admit_managed(planner, ns->name))
        return;
    const struct ns *halted_by = ns_halted_by(ns);
    bool moves = !same(hierarchy->parent, ns_parent_name(ns));
    if (halted_by && (halted_by != ns || same(ns_own_halt(ns), ANCESTOR_HALTED))) {
        plan_refuse(planner->plan, ANCESTOR_HALTED, NULL,
                    "%s is halted by its ancestor %s, which must be repaired first", ns->name,
                    halted_by != ns ? halted_by->name : ns_parent_name(ns));
    } else if (moves && ns_subnamespace_of(ns)) {
        plan_refuse(planner->plan, "Subnamespace", NULL,
                    "%s is a subnamespace of %s, and cannot be moved unless it is re-anchored or made full", ns->name,
                    ns_subnamespace_of(ns));
    } else {
        struct refusal refusal = refusal_of_parent(ns, hierarchy->parent);
        if (refusal.code)
            plan_refuse(planner->plan, refusal.code, hierarchy->parent, "%s%s", refusal.message,
                        moves ? "" : "; move the namespace first");
        g_free(refusal.message);
    }
    admit_keys(planner, old, hierarchy);
}

static bool admit_new_name(struct planner *planner, const char *name)
{
    if (namespace_name_fault(name))
        plan_refuse(planner->plan, "InvalidName", name, "the name \"%s\" %s", name, namespace_name_fault(name));
    return !namespace_name_fault(name) && admit_managed(planner, name);
}

static void admit_new_anchor(struct planner *planner, const struct object *old, const struct object *anchor)
{
    const struct ns *existing = forest_namespace(planner->after, anchor->name);
    if (!admit_managed(planner, anchor->namespace) || !admit_new_name(planner, anchor->name))
        return;
    if (old)
        plan_refuse(planner->plan, "AlreadyExists", anchor->name, "%s already has an anchor %s", anchor->namespace,
                    anchor->name);
    else if (existing && !same(ns_subnamespace_of(existing), anchor->namespace))
        plan_refuse(planner->plan, "AlreadyExists", anchor->name, "the namespace %s already exists", anchor->name);
}

static void admit_anchor_deletion(struct planner *planner, const struct object *anchor)
{
    const struct ns *ns = forest_namespace(planner->after, anchor->name);
    if (same(anchor_state(planner->after, anchor), STATE_OK) && ns->children && !ns_cascade_source(ns) &&
        !planner->live->partial)
        plan_refuse(
            planner->plan, "CascadeOff", NULL,
            "%s has children and cascading deletion is off; remove them, or turn it on (cascade; C in the tree)",
            ns->name);
    admit_keys(planner, anchor, anchor);
}

static void admit_namespace_deletion(struct planner *planner, const struct ns *ns)
{
    EACH_VALUE (const struct ns, child, ns_cascade_source(ns) || planner->live->partial ? NULL : ns->children)
        if (ns_subnamespace_of(child) && !child->self->deleting)
            plan_refuse(planner->plan, "CascadeOff", NULL,
                        "%s has subnamespaces and cascading deletion is off; remove them, or turn it on (cascade; C in "
                        "the tree)",
                        ns->name);
}

static void admit_quota(struct planner *planner, const struct object *quota)
{
    if (object_name_fault(quota->name))
        plan_refuse(planner->plan, "InvalidName", quota->name, "the name \"%s\" %s", quota->name,
                    object_name_fault(quota->name));
    EACH_PAIR (limit, quota->hard) {
        g_autofree char *fault = quota_limit_fault(limit->key, limit->value);
        if (fault)
            plan_refuse(planner->plan, "InvalidLimit", limit->key, "%s", fault);
    }
}

/* HNC tests the selector against the source's own namespace here, not against the one that would receive it. */
static void admit_source(struct planner *planner, const struct object *source)
{
    const struct ns *ns = forest_namespace(planner->after, source->namespace);
    const char *typed = NULL;
    object_exception(source, &typed);
    g_autoptr(offer) offered = offer_new(planner->after, source);
    if (offered->fault)
        plan_refuse(planner->plan, "InvalidSelector", typed, "%s", offered->fault);
    if (!offer_alarms_webhook(offered, ns_labels_lookup, &(struct ns_labels){ .ns = ns }))
        return;
    g_autoptr(GPtrArray) subtree = ns_subtree(ns);
    EACH_ITEM (const struct ns, member, subtree)
        if (member != ns && source_named_like(member, source))
            plan_refuse(planner->plan, "Conflict", typed, "HNC refuses this because %s has its own %s %s", member->name,
                        source->resource->kind, source->name);
}

static void admit_first_propagation(struct planner *planner, const struct object *config,
                                    const struct resource *resource)
{
    g_autoptr(forest) configured = forest_new_like(planner->after);
    forest_put(configured, object_ref(config));
    g_autoptr(GPtrArray) objects = forest_list(planner->after, resource, NULL);
    EACH_ITEM (const struct object, held, objects) {
        const struct ns *ns = held->origin ? NULL : forest_namespace(planner->after, held->namespace);
        const struct ns *halted_by = ns_halted_by(ns);
        /* HNC searches down from the namespaces that have no parent, so it never gets into a cycle. */
        for (const struct ns *at = ns && !(halted_by && halted_by->in_cycle) ? ns_inherits_from(ns) : NULL; at;
             at = ns_inherits_from(at)) {
            const struct object *above = source_named_like(at, held);
            g_autoptr(offer) offered = above ? offer_new(configured, above) : NULL;
            if (offered && offer_alarms_webhook(offered, ns_labels_lookup, &(struct ns_labels){ .ns = ns }))
                plan_refuse(planner->plan, "Conflict", NULL, "%s %s from %s would overwrite the one in %s",
                            resource->kind, held->name, at->name, ns->name);
        }
    }
}

static void admit_config(struct planner *planner, const struct object *config)
{
    EACH_PAIR (entry, config->modes) {
        const struct resource *resource = catalog_find(planner->after->catalog, entry->key);
        if (resource && mode_propagates(entry->value) && !mode_propagates(forest_mode(planner->after, resource)))
            admit_first_propagation(planner, config, resource);
    }
}

static void admit_creation_in(struct planner *planner, const char *namespace)
{
    const struct ns *ns = forest_namespace(planner->after, namespace);
    if (ns && ns->self->deleting)
        plan_refuse(planner->plan, "Terminating", NULL, "%s is being deleted, so nothing can be created in it",
                    namespace);
}

bool admit(struct planner *planner, const struct write *write)
{
    const struct resource *resource = write->target->resource;
    const struct object *old = write_find(write, planner->after);
    g_autoptr(object) proposed = write_outcome(write, write->verb == WRITE_CREATE ? NULL : old);
    if (!old && proposed)
        admit_creation_in(planner, proposed->namespace);

    if (!proposed) {
        if (old && resource == &ANCHORS)
            admit_anchor_deletion(planner, old);
        else if (old && resource == &NAMESPACES)
            admit_namespace_deletion(planner, forest_namespace(planner->after, old->name));
    } else if (resource == &HIERARCHIES) {
        admit_hierarchy(planner, old, proposed);
    } else if (resource == &ANCHORS) {
        if (write->verb == WRITE_CREATE)
            admit_new_anchor(planner, old, proposed);
        admit_keys(planner, write->verb == WRITE_CREATE ? NULL : old, proposed);
    } else if (resource == &NAMESPACES) {
        if (write->verb == WRITE_CREATE && admit_new_name(planner, proposed->name) && old)
            plan_refuse(planner->plan, "AlreadyExists", old->name, "the namespace %s already exists", old->name);
    } else if (resource == &HNC_CONFIGS) {
        admit_config(planner, proposed);
    } else if (resource == &HIERARCHICAL_QUOTAS) {
        admit_quota(planner, proposed);
    } else {
        admit_source(planner, proposed);
    }
    return plan_allowed(planner->plan);
}
