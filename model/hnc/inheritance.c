#include "model/hnc/inheritance.h"

#include "model/forest/hierarchy.h"
#include "model/hnc/selector.h"

const struct object *ns_meta_holder(const struct ns *ns)
{
    const struct object *anchor = ns_anchor(ns);
    return anchor ? anchor : ns->hierarchy;
}

const struct pair *ns_spec_meta(const struct ns *ns, enum meta meta)
{
    const struct object *holder = ns_meta_holder(ns);
    return holder && !ns->unmanaged ? holder->own[meta] : NULL;
}

static void add_managed(struct pair **managed, const struct ns *ns, enum meta meta, const struct pair *pairs)
{
    EACH_PAIR (pair, pairs)
        if (forest_manages_key(ns->forest, meta, pair->key))
            pairs_set(managed, pair->key, pair->value);
}

struct pair *ns_own_meta(const struct ns *ns, enum meta meta)
{
    struct pair *own = NULL;
    add_managed(&own, ns, meta, ns_spec_meta(ns, meta));
    if (ns_external_manager(ns))
        add_managed(&own, ns, meta, ns->self->meta[meta]);
    return own;
}

const char *ns_illegal_key(const struct ns *ns, enum meta meta)
{
    const char *illegal = NULL;
    EACH_PAIR (pair, ns_spec_meta(ns, meta))
        if (!forest_manages_key(ns->forest, meta, pair->key))
            illegal = pair->key;
    return illegal;
}

struct pair *ns_applied_meta(const struct ns *ns, enum meta meta)
{
    struct pair *applied = NULL;
    if (ns->self && !ns->unmanaged)
        add_managed(&applied, ns, meta, ns->self->meta[meta]);
    return applied;
}

bool key_is_bookkeeping(const char *key)
{
    return g_str_has_suffix(key, TREE_LABEL_SUFFIX) || g_str_has_prefix(key, HNC_GROUP "/");
}

struct pair *ns_plain_meta(const struct ns *ns, enum meta meta)
{
    struct pair *plain = NULL;
    EACH_PAIR (pair, ns->self->meta[meta])
        if (!key_is_bookkeeping(pair->key))
            pairs_append(&plain, pair->key, pair->value);
    return plain;
}

struct inherited ns_inherit(const struct ns *ns, enum meta meta, const struct inherited *above)
{
    struct inherited here = { ns_own_meta(ns, meta), NULL };
    EACH_PAIR (pair, here.values)
        pairs_append(&here.sources, pair->key, ns->name);
    if (above) { /* the highest ancestor's value wins */
        pairs_edit(&here.values, above->values);
        pairs_edit(&here.sources, above->sources);
    }
    return here;
}

struct inherited ns_in_force(const struct ns *ns, enum meta meta)
{
    g_autoptr(GPtrArray) chain = g_ptr_array_new();
    for (const struct ns *at = ns; at; at = ns_inherits_from(at))
        g_ptr_array_add(chain, (void *)at);
    struct inherited in_force = { 0 };
    for (guint i = chain->len; i-- > 0;) {
        g_auto(inherited) above = in_force;
        in_force = ns_inherit(chain->pdata[i], meta, &above);
    }
    return in_force;
}

void inherited_clear(struct inherited *handed)
{
    g_clear_pointer(&handed->values, pairs_free);
    g_clear_pointer(&handed->sources, pairs_free);
}

GArray *ns_managed_values(const struct ns *ns, enum meta meta)
{
    g_autoptr(GTree) keys = g_tree_new((GCompareFunc)strcmp);
    EACH_PAIR (pair, ns->unmanaged ? NULL : ns->self->meta[meta])
        if (forest_manages_key(ns->forest, meta, pair->key))
            g_tree_insert(keys, (char *)pair->key, (char *)pair->key);
    for (const struct ns *at = ns; at; at = ns_inherits_from(at))
        EACH_PAIR (pair, ns_spec_meta(at, meta))
            if (at == ns || forest_manages_key(ns->forest, meta, pair->key))
                g_tree_insert(keys, (char *)pair->key, (char *)pair->key);

    GArray *values = g_array_new(false, false, sizeof(struct managed_value));
    g_auto(inherited) in_force = ns_in_force(ns, meta);
    EACH_VALUE (const char, key, keys) {
        struct managed_value value = { .key = key, .own = pairs_get(ns_spec_meta(ns, meta), key) };
        value.source = forest_node(ns->forest, pairs_get(in_force.sources, key));
        value.value = pairs_get(in_force.values, key); /* the source keeps the text alive */
        const char *applied = pairs_get(ns->self->meta[meta], key);
        if (ns->forest->partial && applied && !same(applied, value.value))
            value = (struct managed_value){ key, applied, NULL, value.own };
        if (value.value || value.own)
            g_array_append_val(values, value);
    }
    return values;
}

static gint64 tree_depth(const struct ns_labels *labels, const char *key)
{
    g_autofree char *ancestor = g_strndup(key, strlen(key) - strlen(TREE_LABEL_SUFFIX));
    void *level = NULL;
    if (labels->levels && g_hash_table_lookup_extended(labels->levels, ancestor, NULL, &level))
        return labels->level - GPOINTER_TO_UINT(level);
    gint64 depth = labels->level;
    for (const struct ns *at = labels->top ? labels->top : labels->ns; at; at = ns_inherits_from(at), depth++) {
        if (same(at->name, ancestor))
            return depth;
        const char *above = at->parent || !ns_external_manager(at) ? NULL : pairs_get(at->self->meta[META_LABEL], key);
        if (above)
            return depth + CLAMP(g_ascii_strtoll(above, NULL, 10), 0, G_MAXINT);
    }
    return -1;
}

const char *ns_labels_lookup(const char *key, void *ns_labels)
{
    struct ns_labels *labels = ns_labels;
    if (same(key, NAME_LABEL))
        return labels->ns->name;
    if (same(key, INCLUDED_NAMESPACE))
        return "true";
    if (!g_str_has_suffix(key, TREE_LABEL_SUFFIX))
        return pairs_get(labels->ns->self->meta[META_LABEL], key);
    gint64 depth = tree_depth(labels, key);
    g_snprintf(labels->depth, sizeof labels->depth, "%" G_GINT64_FORMAT, depth);
    return depth < 0 ? NULL : labels->depth;
}

const char *ns_labels_lookup_any(const char *key, void *ns_labels)
{
    const struct ns *ns = ((struct ns_labels *)ns_labels)->ns;
    return ns->unmanaged && !same(key, NAME_LABEL) ? pairs_get(ns->self->meta[META_LABEL], key)
                                                   : ns_labels_lookup(key, ns_labels);
}
