#include "model/hnc/admission.h"

#include "model/base/names.h"
#include "model/forest/hierarchy.h"
#include "model/forest/release.h"
#include "model/hnc/conflicts.h"
#include "model/hnc/inheritance.h"
#include "model/hnc/propagation.h"
#include "model/hnc/quota.h"

#define CASCADE_ADVICE "Delete or move them first, or enable it (C in the tree): cascade %s on"

struct review {
    const struct forest *forest;
    GPtrArray *refusals;
};

char *refusal_if_unmanaged(const struct forest *forest, const char *name)
{
    const char *why = forest_why_unmanaged(forest, name);
    return why ? g_strdup_printf(
                     "%s is %s. HNC's flags --excluded-namespace and --included-namespace-regex decide that.", name,
                     why)
               : NULL;
}

static void refuse_move_conflicts(GPtrArray *refusals, const struct ns *ns, const struct ns *parent)
{
    g_autoptr(GArray) conflicts = conflicts_of_move(ns, parent);
    refuse_conflicts(refusals, ns->forest, conflicts, parent->name);
}

GPtrArray *refusals_of_parent(const struct ns *ns, const char *parent)
{
    GPtrArray *refusals = diagnostics_new();
    const struct ns *node = forest_namespace(ns->forest, parent);
    g_autofree char *unmanaged = parent ? refusal_if_unmanaged(ns->forest, parent) : NULL;
    if (parent && ns_external_manager(ns))
        diagnostics_report(refusals, &CODE_EXTERNAL, parent,
                           "%s is managed by %s, so its parent can only be changed there.", ns->name,
                           ns_external_manager(ns));
    if (unmanaged)
        diagnostics_report(refusals, &CODE_ILLEGAL_PARENT, parent, "The parent %s", unmanaged);
    else if (!parent || same(parent, ns_parent_name(ns)) || (!node && ns->forest->partial))
        return refusals;
    else if (!node)
        diagnostics_report(refusals, &CODE_PARENT_MISSING, parent, "There is no namespace \"%s\".", parent);
    else if (node == ns)
        diagnostics_report(refusals, &CODE_IN_CYCLE, parent, "%s cannot be its own parent: that is a cycle.", parent);
    else if (ns_is_within(node, ns))
        diagnostics_report(refusals, &CODE_IN_CYCLE, parent,
                           "%s is below %s, so that would make a cycle. Move %s out of that subtree first.", parent,
                           ns->name, parent);
    else
        refuse_move_conflicts(refusals, ns, node);
    return refusals;
}

/* A simple regular expression as a wildcard pattern, which is easier to read. */
static char *readable_pattern(const char *pattern)
{
    GString *text = g_string_new(pattern);
    if (g_regex_match_simple("^([\\w/.-]|\\\\\\.)*(\\.\\*)?$", pattern, 0, 0)) {
        g_string_replace(text, ".*", "*", 0);
        g_string_replace(text, "\\.", ".", 0);
    }
    return g_string_free(text, false);
}

char *key_patterns_text(const GPtrArray *patterns)
{
    g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func(g_free);
    EACH_ITEM (const char, pattern, patterns)
        g_ptr_array_add(keys, readable_pattern(pattern));
    return names_text(keys, 12);
}

static char *allowed_keys_text(const struct forest *forest, enum meta meta)
{
    const GPtrArray *patterns = policy_key_patterns(forest->policy, meta);
    if (!patterns)
        return g_strdup("");
    g_autofree char *list = key_patterns_text(patterns);
    return g_strdup_printf(" %s%s. To allow another key, give HNC's manager --managed-namespace-%s.%s",
                           patterns->len ? "Allowed keys: " : "HNC manages no keys", list, meta_noun(meta),
                           forest->typed_policy && policy_manager(forest->policy)
                               ? " The flags that you gave forester do not count."
                               : "");
}

/* Every entry is checked, even one that was there before. */
static void admit_keys(struct review *review, const struct object *old, const struct object *spec)
{
    for (enum meta meta = 0; meta < META_COUNT; meta++) {
        EACH_PAIR (pair, spec->own[meta]) {
            const char *noun = meta_noun(meta);
            bool was_there = old && same(pairs_get(old->own[meta], pair->key), pair->value);
            g_autofree char *advice =
                was_there ? g_strdup_printf(" It is already in the spec of %s, and must be removed first%s.",
                                            spec->resource == &ANCHORS ? spec->name : spec->namespace,
                                            old == spec ? " (with kubectl edit subns, if the anchor is not Ok)" : "")
                          : allowed_keys_text(review->forest, meta);
            if (key_error(pair->key))
                diagnostics_report(review->refusals, &CODE_INVALID_KEY, pair->key, "The %s key \"%s\" %s.%s", noun,
                                   pair->key, key_error(pair->key), was_there ? advice : "");
            else if (!forest_manages_key(review->forest, meta, pair->key))
                diagnostics_report(review->refusals,
                                   meta == META_LABEL ? &CODE_ILLEGAL_MANAGED_LABEL : &CODE_ILLEGAL_MANAGED_ANNOTATION,
                                   pair->key, "%s is not a managed %s.%s", pair->key, noun, advice);
            else if (meta == META_LABEL && label_value_error(pair->value))
                diagnostics_report(review->refusals, &CODE_INVALID_VALUE, pair->key, "The value of %s %s.", pair->key,
                                   label_value_error(pair->value));
        }
    }
}

static bool admit_managed(struct review *review, const char *name)
{
    g_autofree char *refusal = refusal_if_unmanaged(review->forest, name);
    if (refusal)
        diagnostics_report(review->refusals, &CODE_UNMANAGED, name, "%s", refusal);
    return !refusal;
}

static void admit_hierarchy(struct review *review, const struct object *old, const struct object *hierarchy)
{
    const struct ns *ns = forest_namespace(review->forest, hierarchy->namespace);
    if (!admit_managed(review, ns->name))
        return;
    const struct ns *halted_by = ns_halted_by(ns);
    bool moves = !same(hierarchy->parent, ns_parent_name(ns));
    if (halted_by && (halted_by != ns || same(ns_own_halt(ns), ANCESTOR_HALTED)))
        diagnostics_report(review->refusals, &CODE_ANCESTOR_HALT_ACTIVITIES, NULL,
                           "%s is halted by its ancestor %s, which must be repaired first. forester check shows how.",
                           ns->name, halted_by != ns ? halted_by->name : ns_parent_name(ns));
    if (moves && ns_subnamespace_of(ns))
        diagnostics_report(review->refusals, &CODE_SUBNAMESPACE, NULL,
                           "%s is a subnamespace of %s. Add --reanchor to make it a subnamespace of the new parent, or "
                           "first make it a full namespace: convert %s full",
                           ns->name, ns_subnamespace_of(ns), ns->name);
    g_autoptr(GPtrArray) refusals = refusals_of_parent(ns, hierarchy->parent);
    EACH_ITEM (const struct diagnostic, refusal, refusals)
        diagnostics_report(review->refusals, refusal->code, refusal->subject, "%s%s", refusal->message,
                           moves ? "" : " Change the namespace's parent first.");
    admit_keys(review, old, hierarchy);
}

static bool admit_new_name(struct review *review, const char *name)
{
    if (namespace_name_error(name))
        diagnostics_report(review->refusals, &CODE_INVALID_NAME, name, "The name \"%s\" %s.", name,
                           namespace_name_error(name));
    return !namespace_name_error(name) && admit_managed(review, name);
}

static void admit_new_anchor(struct review *review, const struct object *old, const struct object *anchor)
{
    const struct ns *existing = forest_namespace(review->forest, anchor->name);
    admit_managed(review, anchor->namespace);
    if (!admit_new_name(review, anchor->name))
        return;
    if (old && old->deleting)
        diagnostics_report(review->refusals, &CODE_ALREADY_EXISTS, anchor->name,
                           "%s is still being deleted. Try again when it is gone.", anchor->name);
    else if (old)
        diagnostics_report(review->refusals, &CODE_ALREADY_EXISTS, anchor->name,
                           "%s already has a SubnamespaceAnchor %s.", anchor->namespace, anchor->name);
    else if (existing && !same(ns_subnamespace_of(existing), anchor->namespace))
        diagnostics_report(
            review->refusals, &CODE_ALREADY_EXISTS, anchor->name,
            "The namespace %s already exists. Choose another name, or move it here with move --reanchor.",
            anchor->name);
}

static void admit_anchor_deletion(struct review *review, const struct object *anchor)
{
    const struct ns *ns = forest_namespace(review->forest, anchor->name);
    if (same(anchor_state(review->forest, anchor), STATE_OK) && ns->children && !ns_cascade_source(ns) &&
        !review->forest->partial)
        diagnostics_report(review->refusals, &CODE_CASCADE_OFF, NULL,
                           "%s has children, and cascading deletion is disabled. " CASCADE_ADVICE, ns->name, ns->name);
    admit_keys(review, anchor, anchor);
}

static void admit_namespace_deletion(struct review *review, const struct ns *ns)
{
    EACH_VALUE (const struct ns, child, ns_cascade_source(ns) || review->forest->partial ? NULL : ns->children)
        if (ns_subnamespace_of(child) && !child->self->deleting)
            diagnostics_report(review->refusals, &CODE_CASCADE_OFF, NULL,
                               "%s has subnamespaces, and cascading deletion is disabled. " CASCADE_ADVICE, ns->name,
                               ns->name);
}

static void admit_quota(struct review *review, const struct object *quota)
{
    if (object_name_error(quota->name))
        diagnostics_report(review->refusals, &CODE_INVALID_NAME, quota->name, "The name \"%s\" %s.", quota->name,
                           object_name_error(quota->name));
    EACH_PAIR (limit, quota->hard) {
        g_autofree char *error_text = quota_limit_error(limit->key, limit->value);
        if (error_text)
            diagnostics_report(review->refusals, &CODE_INVALID_LIMIT, limit->key, "%s", error_text);
    }
}

static void admit_annotations(struct review *review, const struct object *source)
{
    enum exception known = forest_runs_v1_0(review->forest) ? EXCEPTION_ALL : EXCEPTION_DEFAULT;
    EACH_PAIR (annotation, source->meta[META_ANNOTATION]) {
        g_autofree char *prefix = g_strndup(annotation->key, strcspn(annotation->key, "/"));
        enum exception exception = 0;
        while (exception < EXCEPTION_DEFAULT && !same(annotation->key, exception_annotation(exception)))
            exception++;
        if (exception < known || !same(strchr(prefix, '.'), "." HNC_GROUP))
            continue;
        if (exception == EXCEPTION_ALL)
            diagnostics_report(
                review->refusals, &CODE_UNSUPPORTED, NULL,
                "HNC v1.0 has no exception \"all\", and copies every object without an exception. Use --default.");
        else
            diagnostics_report(review->refusals, &CODE_INVALID_SELECTOR, NULL,
                               "HNC refuses every edit of %s %s while it has the annotation %s. Remove that first.",
                               source->resource->kind, source->name, annotation->key);
    }
}

/* HNC tests the selector against the source's own namespace here, not against the one that would receive it. */
static void admit_source(struct review *review, const struct object *source)
{
    const struct ns *ns = forest_namespace(review->forest, source->namespace);
    const char *typed = NULL;
    object_exception(source, &typed);
    if (is_propagating_source(review->forest, source))
        admit_annotations(review, source);
    g_autoptr(copy_rule) rule = copy_rule_as_written(review->forest, source);
    if (rule->error_text)
        diagnostics_report(review->refusals, &CODE_INVALID_SELECTOR, typed, "%s", rule->error_text);
    if (!copy_rule_alarms_webhook(rule, ns_labels_lookup, &(struct ns_labels){ .ns = ns }))
        return;
    g_autoptr(GPtrArray) subtree = ns_subtree(ns);
    EACH_ITEM (const struct ns, member, subtree)
        if (member != ns && own_object_named_like(member, source))
            diagnostics_report(review->refusals, &CODE_CONFLICT, typed,
                               "HNC refuses this because %s has its own %s %s. Rename or delete that first.",
                               member->name, source->resource->kind, source->name);
}

static void admit_first_propagation(struct review *review, const struct object *config, const struct resource *resource)
{
    g_autoptr(GArray) conflicts = conflicts_of_mode(review->forest, config, resource);
    refuse_conflicts(review->refusals, review->forest, conflicts, NULL);
}

static void admit_config(struct review *review, const struct object *config)
{
    EACH_PAIR (entry, config->modes) {
        const struct resource *resource = rest_mapper_configured(review->forest->rest_mapper, entry->key);
        if (same(entry->value, MODE_ALLOW) && forest_runs_v1_0(review->forest))
            diagnostics_report(review->refusals, &CODE_UNSUPPORTED, MODE_ALLOW,
                               "HNC v1.0 has no AllowPropagate mode. Upgrade to v1.1, or use Propagate and exclude "
                               "objects with propagate --none.");
        else if (resource && mode_propagates(entry->value) && !mode_propagates(forest_mode(review->forest, resource)))
            admit_first_propagation(review, config, resource);
    }
}

static void admit_creation_in(struct review *review, const char *namespace)
{
    const struct ns *ns = forest_namespace(review->forest, namespace);
    if (ns && ns->self->deleting)
        diagnostics_report(review->refusals, &CODE_TERMINATING, NULL,
                           "%s is being deleted, so nothing can be created in it.", namespace);
}

static void admit(struct review *review, const struct write *write)
{
    const struct resource *resource = write->target->resource;
    const struct object *old = write_find(write, review->forest);
    g_autoptr(object) proposed = write_outcome(write, write->verb == WRITE_CREATE ? NULL : old);
    if (!old && proposed)
        admit_creation_in(review, proposed->namespace);

    if (!proposed) {
        if (old && resource == &ANCHORS)
            admit_anchor_deletion(review, old);
        else if (old && resource == &NAMESPACES)
            admit_namespace_deletion(review, forest_namespace(review->forest, old->name));
    } else if (resource == &HIERARCHIES) {
        admit_hierarchy(review, old, proposed);
    } else if (resource == &ANCHORS) {
        if (write->verb == WRITE_CREATE)
            admit_new_anchor(review, old, proposed);
        admit_keys(review, write->verb == WRITE_CREATE ? NULL : old, proposed);
    } else if (resource == &NAMESPACES) {
        if (write->verb == WRITE_CREATE && admit_new_name(review, proposed->name) && old)
            diagnostics_report(review->refusals, &CODE_ALREADY_EXISTS, old->name, "The namespace %s already exists.",
                               old->name);
    } else if (resource == &HNC_CONFIGS) {
        admit_config(review, proposed);
    } else if (resource == &HIERARCHICAL_QUOTAS) {
        admit_quota(review, proposed);
    } else {
        admit_source(review, proposed);
    }
}

GPtrArray *refusals_of_write(const struct forest *forest, const struct write *write)
{
    struct review review = { forest, diagnostics_new() };
    admit(&review, write);
    return review.refusals;
}
