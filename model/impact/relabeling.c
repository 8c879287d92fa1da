#include "model/impact/relabeling.h"

#include "model/base/names.h"
#include "model/forest/hierarchy.h"
#include "model/hnc/inheritance.h"
#include "model/hnc/selector.h"

static void names_free(void *names)
{
    if (names)
        g_ptr_array_unref(names);
}

static void add_key(struct relabeling *self, char *key)
{
    g_hash_table_insert(self->by_key, key, NULL);
}

static bool add_differing_labels(struct relabeling *self, const struct ns *one, const struct ns *other)
{
    bool differs = false;
    EACH_PAIR (label, one->self == other->self ? NULL : one->self->meta[META_LABEL]) {
        if (!same(label->value, pairs_get(other->self->meta[META_LABEL], label->key))) {
            add_key(self, g_strdup(label->key));
            differs = true;
        }
    }
    return differs;
}

/* An external namespace also hands down the tree labels that it was given. */
static void add_ancestors_labels(struct relabeling *self, const struct ns *ns, GHashTable *seen)
{
    for (const struct ns *at = ns; at && g_hash_table_add(seen, (void *)at); at = ns_inherits_from(at)) {
        add_key(self, g_strconcat(at->name, TREE_LABEL_SUFFIX, NULL));
        EACH_PAIR (label, ns_external_manager(at) ? at->self->meta[META_LABEL] : NULL)
            add_key(self, g_strdup(label->key));
    }
}

static const char *name_above(const struct ns *ns)
{
    return ns_inherits_from(ns) ? ns->parent->name : NULL;
}

struct relabeling *relabeling_new(const struct forest *before, const struct forest *after, const GPtrArray *names)
{
    struct relabeling *self = g_new(struct relabeling, 1);
    *self = (struct relabeling){ before, after, g_ptr_array_new(),
                                 g_hash_table_new_full(g_str_hash, g_str_equal, g_free, names_free) };
    g_autoptr(GHashTable) ancestors = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) listed = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) moved = g_ptr_array_new();
    EACH_ITEM (const char, name, names) {
        const struct ns *was = forest_namespace(before, name);
        const struct ns *is = forest_namespace(after, name);
        if (!was || !is)
            continue;
        bool loses = add_differing_labels(self, was, is);
        bool gains = add_differing_labels(self, is, was);
        if (!same(name_above(was), name_above(is)) || ((loses || gains) && ns_external_manager(is))) {
            add_ancestors_labels(self, was, ancestors);
            add_ancestors_labels(self, is, ancestors);
            g_ptr_array_add(moved, (void *)is);
        }
        if (loses || gains)
            g_hash_table_add(listed, (char *)is->name);
    }
    g_autoptr(GHashTable) visited = g_hash_table_new(NULL, NULL);
    EACH_ITEM (struct ns, ns, moved) {
        if (!g_hash_table_add(visited, ns))
            continue;
        if (ns->self && forest_namespace(before, ns->name))
            g_hash_table_add(listed, (char *)ns->name);
        EACH_VALUE (struct ns, child, ns->children)
            g_ptr_array_add(moved, child);
    }
    g_autoptr(GList) all = g_hash_table_get_keys(listed);
    for (const GList *at = all; at; at = at->next)
        g_ptr_array_add(self->namespaces, at->data);
    names_sort(self->namespaces);
    return self;
}

void relabeling_free(struct relabeling *self)
{
    if (!self)
        return;
    g_ptr_array_unref(self->namespaces);
    g_hash_table_unref(self->by_key);
    g_free(self);
}

/* NULL if it differs nowhere, which for nearly all keys takes no search. */
static const GPtrArray *where_label_differs(struct relabeling *self, const char *key)
{
    void *known = NULL;
    if (!g_hash_table_lookup_extended(self->by_key, key, NULL, &known) || known)
        return known;
    GPtrArray *names = g_ptr_array_new();
    EACH_ITEM (char, name, self->namespaces) {
        struct ns_labels was = { .ns = forest_namespace(self->before, name) };
        struct ns_labels is = { .ns = forest_namespace(self->after, name) };
        if (!same(ns_labels_lookup_any(key, &was), ns_labels_lookup_any(key, &is)))
            g_ptr_array_add(names, name);
    }
    g_hash_table_insert(self->by_key, g_strdup(key), names);
    return names;
}

static bool any_matches(const GPtrArray *selectors, const struct forest *forest, const char *name)
{
    struct ns_labels labels = { .ns = forest_namespace(forest, name) };
    EACH_ITEM (const struct selector, selector, selectors)
        if (selector_matches(selector, ns_labels_lookup_any, &labels))
            return true;
    return false;
}

void relabeling_compare(struct relabeling *self, const cJSON *list, GHashTable *entering, GHashTable *leaving)
{
    g_autoptr(GPtrArray) selectors = g_ptr_array_new_with_free_func((GDestroyNotify)selector_free);
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    const cJSON *json;
    cJSON_ArrayForEach (json, list) {
        struct selector *selector = selector_from_json(json);
        if (!selector)
            continue;
        g_ptr_array_add(selectors, selector);
        selector_add_keys(selector, keys);
    }
    EACH_ITEM (const char, key, keys) {
        const GPtrArray *names = where_label_differs(self, key);
        EACH_ITEM (char, name, names) {
            bool matches = any_matches(selectors, self->after, name);
            if (matches != any_matches(selectors, self->before, name))
                g_hash_table_add(matches ? entering : leaving, name);
        }
    }
}
