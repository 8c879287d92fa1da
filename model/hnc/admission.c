#include "model/hnc/admission.h"

#include "model/base/names.h"
#include "model/forest/hierarchy.h"
#include "model/forest/release.h"
#include "model/hnc/inheritance.h"
#include "model/hnc/propagation.h"
#include "model/hnc/quota.h"

#define CASCADE_ADVICE "remove them, or turn it on first: cascade %s on (C in the tree)"

struct review {
    const struct forest *forest;
    GPtrArray *refusals;
};

struct held_source {
    const struct forest *forest;
    const struct object *source;
};

static const char *lookup_own_label(const char *key, void *data)
{
    const struct held_source *held = data;
    return held_source_label(held->forest, held->source, key);
}

static const struct object *source_named_like(const struct ns *ns, const struct object *other)
{
    const struct object *held = ns->objects ? g_tree_lookup(ns->objects, other) : NULL;
    return held && !held->inherited_from ? held : NULL;
}

static void refuse_conflict(GPtrArray *refusals, const char *subject, const struct object *source,
                            const char *namespace)
{
    diagnostics_report(refusals, &CODE_CONFLICT, subject,
                       "%s %s from %s would overwrite the one in %s; rename or delete one, or hold it back: propagate "
                       "%s/%s -n %s --none",
                       source->resource->kind, source->name, source->namespace, namespace, source->resource->name,
                       source->name, source->namespace);
}

/* A member of the subtree of `top`, once that is under `parent`. */
struct arrival {
    const struct ns *member, *top, *parent;
    char depth[16];
};

static const char *lookup_label_on_arrival(const char *key, void *data)
{
    struct arrival *arrival = data;
    bool is_of_tree = g_str_has_suffix(key, TREE_LABEL_SUFFIX);
    if (!is_of_tree && !forest_manages_key(arrival->member->forest, META_LABEL, key))
        return pairs_get(arrival->member->self->meta[META_LABEL], key);
    const char *own = NULL;
    int distance = 0;
    for (const struct ns *at = arrival->member;; at = at->parent, distance++) {
        if (is_of_tree && g_str_has_prefix(key, at->name) && same(key + strlen(at->name), TREE_LABEL_SUFFIX)) {
            g_snprintf(arrival->depth, sizeof arrival->depth, "%d", distance);
            return arrival->depth;
        }
        const char *value = pairs_get(ns_spec_meta(at, META_LABEL), key);
        own = value ? value : own;
        if (at == arrival->top)
            break;
    }
    struct ns_labels labels = { .ns = arrival->parent };
    const char *above = ns_labels_lookup(key, &labels);
    if (!is_of_tree)
        return above ? above : own;
    if (above)
        g_snprintf(arrival->depth, sizeof arrival->depth, "%d", (int)g_ascii_strtoll(above, NULL, 10) + distance + 1);
    return above ? arrival->depth : NULL;
}

/* Naming the source's own namespace in its selector leaves its reach as it is, but no longer matches its own labels. */
static void refuse_false_conflict(GPtrArray *refusals, const char *subject, const struct copy_rule *rule,
                                  const char *namespace)
{
    const struct object *source = rule->source;
    const char *value = NULL;
    bool is_of_tree = object_exception(source, &value) == EXCEPTION_TREE_SELECT;
    g_autofree char *selector = g_strconcat(source->namespace, is_of_tree ? "" : TREE_LABEL_SUFFIX, ",", value, NULL);
    g_autofree char *quoted = g_shell_quote(selector);
    g_autofree char *way_out =
        !rule->barrier && object_exception_count(source) == 1
            ? g_strdup_printf(", or first reword the exception, after which HNC refuses edits of the source while both "
                              "exist: propagate %s/%s -n %s --%s %s",
                              source->resource->name, source->name, source->namespace,
                              is_of_tree ? "tree-select" : "select", quoted)
            : g_strdup("");
    diagnostics_report(
        refusals, &CODE_CONFLICT, subject,
        "%s %s from %s would not reach the one in %s, but HNC's webhook refuses %s%s; rename or delete one%s",
        source->resource->kind, source->name, source->namespace, namespace,
        rule->barrier ? "although " : "in spite of the exception", rule->barrier ? rule->barrier : "", way_out);
}

/* HNC tests each selector against the source's own labels here, not against the namespace that would receive it. */
static void refuse_conflicts_under(GPtrArray *refusals, const struct ns *ns, const struct ns *parent)
{
    g_autoptr(GPtrArray) ancestry = ns_ancestry(parent);
    g_autoptr(GTree) threats = g_tree_new(object_compare);
    EACH_ITEM (const struct ns, ancestor, ancestry) {
        EACH_VALUE (struct object, held, ancestor->self && !ancestor->unmanaged ? ancestor->objects : NULL) {
            g_autoptr(copy_rule) rule =
                is_propagating_source(ns->forest, held) ? copy_rule_new(ns->forest, held) : NULL;
            if (rule && copy_rule_alarms_webhook(rule, lookup_own_label, &(struct held_source){ ns->forest, held }))
                g_tree_insert(threats, held, held);
        }
    }
    g_autoptr(GPtrArray) subtree = g_tree_nnodes(threats) ? ns_subtree(ns) : NULL;
    EACH_ITEM (const struct ns, member, subtree) {
        EACH_VALUE (const struct object, held, member->objects) {
            const struct object *threat = held->inherited_from ? NULL : g_tree_lookup(threats, held);
            g_autoptr(copy_rule) rule = threat ? copy_rule_new(ns->forest, threat) : NULL;
            struct arrival arrival = { member, ns, parent, "" };
            if (rule && member->self && !copy_rule_selects(rule, lookup_label_on_arrival, &arrival))
                refuse_false_conflict(refusals, parent->name, rule, member->name);
            else if (rule)
                refuse_conflict(refusals, parent->name, threat, member->name);
        }
    }
}

char *refusal_if_unmanaged(const struct forest *forest, const char *name)
{
    const char *why = forest_why_unmanaged(forest, name);
    return why ? g_strdup_printf(
                     "%s is %s; its manager's --excluded-namespace and --included-namespace-regex decide that", name,
                     why)
               : NULL;
}

GPtrArray *refusals_of_parent(const struct ns *ns, const char *parent)
{
    GPtrArray *refusals = diagnostics_new();
    const struct ns *node = forest_namespace(ns->forest, parent);
    g_autofree char *unmanaged = parent ? refusal_if_unmanaged(ns->forest, parent) : NULL;
    if (parent && ns_external_manager(ns))
        diagnostics_report(refusals, &CODE_EXTERNAL, parent,
                           "%s is managed by %s, so it can have no parent here; move it there", ns->name,
                           ns_external_manager(ns));
    if (unmanaged)
        diagnostics_report(refusals, &CODE_ILLEGAL_PARENT, parent, "the parent %s", unmanaged);
    else if (!parent || same(parent, ns_parent_name(ns)) || (!node && ns->forest->partial))
        return refusals;
    else if (!node)
        diagnostics_report(refusals, &CODE_PARENT_MISSING, parent, "there is no namespace \"%s\"; create it first",
                           parent);
    else if (node == ns)
        diagnostics_report(refusals, &CODE_IN_CYCLE, parent, "%s cannot be its own parent: that is a cycle", parent);
    else if (ns_is_within(node, ns))
        diagnostics_report(refusals, &CODE_IN_CYCLE, parent,
                           "%s is below %s: that would make a cycle; move %s out first", parent, ns->name, parent);
    else
        refuse_conflicts_under(refusals, ns, node);
    return refusals;
}

static char *allowed_keys_text(const struct forest *forest, enum meta meta)
{
    const GPtrArray *patterns = policy_key_patterns(forest->policy, meta);
    if (!patterns)
        return g_strdup("");
    g_autofree char *list = names_text(patterns, 6);
    return g_strdup_printf(
        " (%s%s); HNC's manager needs --managed-namespace-%s for it%s", patterns->len ? "managed: " : "it manages none",
        list, meta_noun(meta),
        forest->typed_policy && policy_manager(forest->policy) ? ", and the flags typed here do not count" : "");
}

/* Every entry is checked, even one that was there before. */
static void admit_keys(struct review *review, const struct object *old, const struct object *spec)
{
    for (enum meta meta = 0; meta < META_COUNT; meta++) {
        EACH_PAIR (pair, spec->own[meta]) {
            const char *noun = meta_noun(meta);
            bool was_there = old && same(pairs_get(old->own[meta], pair->key), pair->value);
            g_autofree char *advice =
                was_there ? g_strdup_printf("; it is already in the spec for %s, and must be removed first%s",
                                            spec->resource == &ANCHORS ? spec->name : spec->namespace,
                                            old == spec ? " (with kubectl edit subns, if the anchor is bad)" : "")
                          : allowed_keys_text(review->forest, meta);
            if (key_error(pair->key))
                diagnostics_report(review->refusals, &CODE_INVALID_KEY, pair->key, "the %s key \"%s\" %s%s", noun,
                                   pair->key, key_error(pair->key), was_there ? advice : "");
            else if (!forest_manages_key(review->forest, meta, pair->key))
                diagnostics_report(review->refusals,
                                   meta == META_LABEL ? &CODE_ILLEGAL_MANAGED_LABEL : &CODE_ILLEGAL_MANAGED_ANNOTATION,
                                   pair->key, "%s is not a managed %s%s", pair->key, noun, advice);
            else if (meta == META_LABEL && label_value_error(pair->value))
                diagnostics_report(review->refusals, &CODE_INVALID_VALUE, pair->key, "the value of %s %s", pair->key,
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
                           "%s is halted by its ancestor %s, which must be repaired first; check names the fix",
                           ns->name, halted_by != ns ? halted_by->name : ns_parent_name(ns));
    if (moves && ns_subnamespace_of(ns))
        diagnostics_report(
            review->refusals, &CODE_SUBNAMESPACE, NULL,
            "%s is a subnamespace of %s, and cannot be moved unless it is re-anchored (--reanchor) or made "
            "full (convert %s full)",
            ns->name, ns_subnamespace_of(ns), ns->name);
    g_autoptr(GPtrArray) refusals = refusals_of_parent(ns, hierarchy->parent);
    EACH_ITEM (const struct diagnostic, refusal, refusals)
        diagnostics_report(review->refusals, refusal->code, refusal->subject, "%s%s", refusal->message,
                           moves ? "" : "; move the namespace first");
    admit_keys(review, old, hierarchy);
}

static bool admit_new_name(struct review *review, const char *name)
{
    if (namespace_name_error(name))
        diagnostics_report(review->refusals, &CODE_INVALID_NAME, name, "the name \"%s\" %s", name,
                           namespace_name_error(name));
    return !namespace_name_error(name) && admit_managed(review, name);
}

static void admit_new_anchor(struct review *review, const struct object *old, const struct object *anchor)
{
    const struct ns *existing = forest_namespace(review->forest, anchor->name);
    admit_managed(review, anchor->namespace);
    if (!admit_new_name(review, anchor->name))
        return;
    if (old)
        diagnostics_report(review->refusals, &CODE_ALREADY_EXISTS, anchor->name, "%s already has an anchor %s",
                           anchor->namespace, anchor->name);
    else if (existing && !same(ns_subnamespace_of(existing), anchor->namespace))
        diagnostics_report(
            review->refusals, &CODE_ALREADY_EXISTS, anchor->name,
            "the namespace %s already exists; choose another name, or bring it here with move --reanchor",
            anchor->name);
}

static void admit_anchor_deletion(struct review *review, const struct object *anchor)
{
    const struct ns *ns = forest_namespace(review->forest, anchor->name);
    if (same(anchor_state(review->forest, anchor), STATE_OK) && ns->children && !ns_cascade_source(ns) &&
        !review->forest->partial)
        diagnostics_report(review->refusals, &CODE_CASCADE_OFF, NULL,
                           "%s has children and cascading deletion is off; " CASCADE_ADVICE, ns->name, ns->name);
    admit_keys(review, anchor, anchor);
}

static void admit_namespace_deletion(struct review *review, const struct ns *ns)
{
    EACH_VALUE (const struct ns, child, ns_cascade_source(ns) || review->forest->partial ? NULL : ns->children)
        if (ns_subnamespace_of(child) && !child->self->deleting)
            diagnostics_report(review->refusals, &CODE_CASCADE_OFF, NULL,
                               "%s has subnamespaces and cascading deletion is off; " CASCADE_ADVICE, ns->name,
                               ns->name);
}

static void admit_quota(struct review *review, const struct object *quota)
{
    if (object_name_error(quota->name))
        diagnostics_report(review->refusals, &CODE_INVALID_NAME, quota->name, "the name \"%s\" %s", quota->name,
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
            diagnostics_report(review->refusals, &CODE_UNSUPPORTED, NULL,
                               "HNC v1.0 has no exception \"all\", and copies whatever has none: use --default");
        else
            diagnostics_report(review->refusals, &CODE_INVALID_SELECTOR, NULL,
                               "HNC refuses every edit of %s %s while it has the annotation %s; remove that first",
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
        if (member != ns && source_named_like(member, source))
            diagnostics_report(review->refusals, &CODE_CONFLICT, typed,
                               "HNC refuses this because %s has its own %s %s; rename or delete that first",
                               member->name, source->resource->kind, source->name);
}

static void admit_first_propagation(struct review *review, const struct object *config, const struct resource *resource)
{
    g_autoptr(forest) configured = forest_new_like(review->forest);
    forest_put(configured, object_ref(config));
    g_autoptr(GPtrArray) objects = forest_list(review->forest, resource, NULL);
    EACH_ITEM (const struct object, held, objects) {
        const struct ns *ns = held->inherited_from ? NULL : forest_namespace(review->forest, held->namespace);
        const struct ns *halted_by = ns_halted_by(ns);
        /* HNC searches down from the namespaces that have no parent, so it never gets into a cycle. */
        for (const struct ns *at = ns && !(halted_by && halted_by->in_cycle) ? ns_inherits_from(ns) : NULL; at;
             at = ns_inherits_from(at)) {
            const struct object *above = source_named_like(at, held);
            g_autoptr(copy_rule) rule = above ? copy_rule_new(configured, above) : NULL;
            if (rule && copy_rule_alarms_webhook(rule, ns_labels_lookup, &(struct ns_labels){ .ns = ns }))
                refuse_conflict(review->refusals, NULL, above, ns->name);
        }
    }
}

static void admit_config(struct review *review, const struct object *config)
{
    EACH_PAIR (entry, config->modes) {
        const struct resource *resource = rest_mapper_configured(review->forest->rest_mapper, entry->key);
        if (same(entry->value, MODE_ALLOW) && forest_runs_v1_0(review->forest))
            diagnostics_report(
                review->refusals, &CODE_UNSUPPORTED, MODE_ALLOW,
                "HNC v1.0 has no AllowPropagate mode: upgrade to v1.1, or use Propagate and hold sources "
                "back with propagate --none");
        else if (resource && mode_propagates(entry->value) && !mode_propagates(forest_mode(review->forest, resource)))
            admit_first_propagation(review, config, resource);
    }
}

static void admit_creation_in(struct review *review, const char *namespace)
{
    const struct ns *ns = forest_namespace(review->forest, namespace);
    if (ns && ns->self->deleting)
        diagnostics_report(review->refusals, &CODE_TERMINATING, NULL,
                           "%s is being deleted, so nothing can be created in it", namespace);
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
            diagnostics_report(review->refusals, &CODE_ALREADY_EXISTS, old->name, "the namespace %s already exists",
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
