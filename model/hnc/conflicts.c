#include "model/hnc/conflicts.h"

#include "model/base/names.h"
#include "model/forest/hierarchy.h"
#include "model/hnc/inheritance.h"
#include "model/hnc/propagation.h"

struct held_source {
    const struct forest *forest;
    const struct object *source;
};

static const char *lookup_own_label(const char *key, void *data)
{
    const struct held_source *held = data;
    return held_source_label(held->forest, held->source, key);
}

const struct object *own_object_named_like(const struct ns *ns, const struct object *other)
{
    const struct object *object = ns->objects ? g_tree_lookup(ns->objects, other) : NULL;
    return object && !object->inherited_from ? object : NULL;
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

/* HNC tests each selector against the source's own labels here, not against the namespace that would receive it. */
GArray *conflicts_of_move(const struct ns *ns, const struct ns *parent)
{
    GArray *conflicts = g_array_new(false, false, sizeof(struct conflict));
    g_autoptr(GPtrArray) ancestry = ns_ancestry(parent);
    g_autoptr(GTree) sources = g_tree_new(object_compare);
    EACH_ITEM (const struct ns, ancestor, ancestry) {
        EACH_VALUE (struct object, object, ancestor->self && !ancestor->unmanaged ? ancestor->objects : NULL) {
            g_autoptr(copy_rule) rule =
                is_propagating_source(ns->forest, object) ? copy_rule_new(ns->forest, object) : NULL;
            if (rule && copy_rule_alarms_webhook(rule, lookup_own_label, &(struct held_source){ ns->forest, object }))
                g_tree_insert(sources, object, object);
        }
    }
    g_autoptr(GPtrArray) subtree = g_tree_nnodes(sources) ? ns_subtree(ns) : NULL;
    EACH_ITEM (const struct ns, member, subtree) {
        EACH_VALUE (const struct object, own, member->objects) {
            const struct object *source = own->inherited_from ? NULL : g_tree_lookup(sources, own);
            if (!source)
                continue;
            g_autoptr(copy_rule) rule = copy_rule_new(ns->forest, source);
            struct arrival arrival = { member, ns, parent, "" };
            bool is_real = !member->self || copy_rule_selects(rule, lookup_label_on_arrival, &arrival);
            g_array_append_val(conflicts, ((struct conflict){ source, own, is_real }));
        }
    }
    return conflicts;
}

GArray *conflicts_of_mode(const struct forest *forest, const struct object *config, const struct resource *resource)
{
    GArray *conflicts = g_array_new(false, false, sizeof(struct conflict));
    g_autoptr(forest) configured = forest_new_like(forest);
    forest_put(configured, object_ref(config));
    g_autoptr(GPtrArray) objects = forest_list(forest, resource, NULL);
    EACH_ITEM (const struct object, own, objects) {
        const struct ns *ns = own->inherited_from ? NULL : forest_namespace(forest, own->namespace);
        const struct ns *halted_by = ns_halted_by(ns);
        /* HNC searches down from the namespaces that have no parent, so it never gets into a cycle. */
        for (const struct ns *at = ns && !(halted_by && halted_by->in_cycle) ? ns_inherits_from(ns) : NULL; at;
             at = ns_inherits_from(at)) {
            const struct object *source = own_object_named_like(at, own);
            g_autoptr(copy_rule) rule = source ? copy_rule_new(configured, source) : NULL;
            if (rule && copy_rule_alarms_webhook(rule, ns_labels_lookup, &(struct ns_labels){ .ns = ns }))
                g_array_append_val(conflicts, ((struct conflict){ source, own, true }));
        }
    }
    return conflicts;
}

/* The command that adds only these namespaces to what the source's exception excludes. For a move it also names the
 * source's own namespace. That leaves its reach as it is, but stops it matching the source's own labels. */
static char *narrowest_exception(const struct object *source, const GPtrArray *excluded, bool is_move)
{
    const char *present = NULL;
    enum exception exception = object_exception(source, &present);
    const char *suffix = exception == EXCEPTION_SELECT ? TREE_LABEL_SUFFIX : "";
    g_autoptr(GString) selector = g_string_new(NULL);
    if (is_move)
        g_string_append_printf(selector, ",%s%s", source->namespace, suffix);
    if (exception == EXCEPTION_SELECT || exception == EXCEPTION_TREE_SELECT)
        g_string_append_printf(selector, ",%s", present);
    EACH_ITEM (const char, name, excluded)
        g_string_append_printf(selector, ",!%s%s", name, suffix);
    g_autofree char *quoted = g_shell_quote(selector->str + 1);
    return g_strdup_printf("propagate %s/%s -n %s --%s %s", source->resource->name, source->name, source->namespace,
                           *suffix ? "select" : "tree-select", quoted);
}

static void refuse_source(GPtrArray *refusals, const struct forest *forest, const GPtrArray *conflicts,
                          const char *parent)
{
    const struct object *source = ((const struct conflict *)conflicts->pdata[0])->source;
    g_autoptr(GPtrArray) reached = g_ptr_array_new();
    g_autoptr(GPtrArray) unreached = g_ptr_array_new();
    EACH_ITEM (const struct conflict, conflict, conflicts)
        g_ptr_array_add(conflict->is_real ? reached : unreached, (char *)conflict->own->namespace);
    g_autoptr(copy_rule) rule = copy_rule_new(forest, source);
    const char *barrier = parent ? rule->barrier : NULL;
    g_autofree char *names = names_text(reached->len ? reached : unreached, G_MAXUINT);
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%s %s from %s would ", source->resource->kind, source->name, source->namespace);
    if (reached->len)
        g_string_append_printf(text, "overwrite the one in %s. Rename or delete one of them%s.", names,
                               parent ? ", or use forester move with --replace-conflicts" : "");
    else
        g_string_append_printf(
            text, "not reach the one in %s (%s), but HNC's webhook refuses all the same. Rename or delete one of them.",
            names, barrier ? barrier : "it has an exception");
    if (!barrier && object_exception_count(source) <= 1) {
        g_autofree char *command = narrowest_exception(source, reached, parent != NULL);
        g_string_append_printf(text,
                               " To keep both, first %s (HNC then refuses edits of the source while both exist): %s",
                               reached->len ? "add an exception" : "reword the exception", command);
    }
    diagnostics_report(refusals, &CODE_CONFLICT, parent, "%s", text->str);
}

void refuse_conflicts(GPtrArray *refusals, const struct forest *forest, const GArray *conflicts, const char *parent)
{
    g_autoptr(GHashTable) by_source = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < conflicts->len; i++) {
        struct conflict *conflict = &g_array_index(conflicts, struct conflict, i);
        GPtrArray *group = g_hash_table_lookup(by_source, conflict->source);
        if (!group) {
            g_ptr_array_add(groups, group = g_ptr_array_new());
            g_hash_table_insert(by_source, (void *)conflict->source, group);
        }
        g_ptr_array_add(group, conflict);
    }
    EACH_ITEM (const GPtrArray, group, groups)
        refuse_source(refusals, forest, group, parent);
}
