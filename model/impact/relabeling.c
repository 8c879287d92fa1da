#include "model/impact/relabeling.h"

#include "model/base/json.h"
#include "model/base/names.h"
#include "model/forest/hierarchy.h"
#include "model/hnc/inheritance.h"
#include "model/hnc/selector.h"

static void names_free(void *names)
{
    if (names)
        g_ptr_array_unref(names);
}

GPtrArray *sorted_keys(GHashTable *set)
{
    GPtrArray *keys = g_ptr_array_sized_new(g_hash_table_size(set));
    GHashTableIter all;
    void *key = NULL;
    for (g_hash_table_iter_init(&all, set); g_hash_table_iter_next(&all, &key, NULL);)
        g_ptr_array_add(keys, key);
    names_sort(keys);
    return keys;
}

static void rematch_free(void *data)
{
    struct rematch *rematch = data;
    g_free(rematch->entering);
    g_free(rematch->leaving);
    g_free(rematch);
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

static bool has_external(const struct forest *forest)
{
    EACH_VALUE (const struct ns, ns, forest->nodes)
        if (ns_external_manager(ns))
            return true;
    return false;
}

struct relabeling *relabeling_new(const struct forest *before, const struct forest *after, const GPtrArray *names)
{
    struct relabeling *self = g_new(struct relabeling, 1);
    *self = (struct relabeling){ before, after,
                                 .by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, names_free),
                                 .compared = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, rematch_free) };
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
    self->namespaces = sorted_keys(listed);
    self->has_external = has_external(before) || has_external(after);
    return self;
}

void relabeling_free(struct relabeling *self)
{
    if (!self)
        return;
    g_ptr_array_unref(self->namespaces);
    g_hash_table_unref(self->by_key);
    g_clear_pointer(&self->holders, g_hash_table_unref);
    g_hash_table_unref(self->compared);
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

/* Takes the label. */
static void add_holder(struct relabeling *self, char *label, const char *name)
{
    GPtrArray *names = g_hash_table_lookup(self->holders, label);
    names = names ? g_ptr_array_ref(names) : g_ptr_array_new();
    if (item_at(names, names->len - 1) != name)
        g_ptr_array_add(names, (char *)name);
    g_hash_table_insert(self->holders, label, names);
}

static void index_labels(struct relabeling *self)
{
    self->holders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, names_free);
    const struct forest *const forests[] = { self->before, self->after };
    EACH_ITEM (const char, name, self->namespaces) {
        add_holder(self, g_strconcat(NAME_LABEL "=", name, NULL), name);
        for (size_t i = 0; i < G_N_ELEMENTS(forests); i++) {
            EACH_PAIR (label, forest_namespace(forests[i], name)->self->meta[META_LABEL]) {
                add_holder(self, g_strdup(label->key), name);
                add_holder(self, g_strconcat(label->key, "=", label->value, NULL), name);
            }
        }
    }
}

static void index_tree_label(struct relabeling *self, const char *key)
{
    g_autofree char *ancestor = g_strndup(key, strlen(key) - strlen(TREE_LABEL_SUFFIX));
    const struct forest *const forests[] = { self->before, self->after };
    for (size_t i = 0; i < G_N_ELEMENTS(forests); i++) {
        const struct ns *top = forest_namespace(forests[i], ancestor);
        g_autoptr(GPtrArray) subtree = top ? ns_subtree(top) : NULL;
        EACH_ITEM (const struct ns, ns, subtree)
            if (forest_namespace(self->before, ns->name) && forest_namespace(self->after, ns->name))
                add_holder(self, g_strdup(key), ns->name);
    }
}

/* Adds lists that together have every relabeled namespace with that label. False if the index cannot tell. */
static bool add_holders(struct relabeling *self, const char *key, const GPtrArray *values, GPtrArray *lists)
{
    bool is_of_tree = g_str_has_suffix(key, TREE_LABEL_SUFFIX);
    if (same(key, INCLUDED_NAMESPACE) || (same(key, NAME_LABEL) && !values->len) || (is_of_tree && self->has_external))
        return false;
    if (is_of_tree && !g_hash_table_contains(self->holders, key))
        index_tree_label(self, key);
    for (guint i = 0; i < (is_of_tree ? 1 : MAX(values->len, 1)); i++) {
        g_autofree char *label = g_strjoin("=", key, is_of_tree ? NULL : item_at(values, i), NULL);
        if (g_hash_table_contains(self->holders, label))
            g_ptr_array_add(lists, g_hash_table_lookup(self->holders, label));
    }
    return true;
}

static guint64 total_length(const GPtrArray *lists)
{
    guint64 total = 0;
    EACH_ITEM (const GPtrArray, list, lists)
        total += list->len;
    return total;
}

/* Lists that have every namespace for which the selector's answer may change. Those are among the namespaces where one
 * of its labels differs, and also among those that have a label that it needs, so the shortest choice is taken. */
static GPtrArray *candidates_of(struct relabeling *self, const struct selector *selector)
{
    GPtrArray *shortest = g_ptr_array_new();
    const GPtrArray *needed = NULL;
    const char *key = NULL;
    for (guint i = 0; (key = selector_key_at(selector, i, &needed)); i++)
        if (where_label_differs(self, key))
            g_ptr_array_add(shortest, (void *)where_label_differs(self, key));
    if (shortest->len && !self->holders)
        index_labels(self);
    for (guint i = 0; shortest->len && (key = selector_key_at(selector, i, &needed)); i++) {
        g_autoptr(GPtrArray) lists = g_ptr_array_new();
        if (needed && add_holders(self, key, needed, lists) && total_length(lists) < total_length(shortest)) {
            g_ptr_array_unref(shortest);
            shortest = g_steal_pointer(&lists);
        }
    }
    return shortest;
}

static void compare_group(struct relabeling *self, const cJSON *group, GHashTable *entering, GHashTable *leaving)
{
    g_autoptr(GPtrArray) selectors = g_ptr_array_new_with_free_func((GDestroyNotify)selector_free);
    g_autoptr(GPtrArray) lists = g_ptr_array_new();
    const cJSON *json;
    cJSON_ArrayForEach (json, group) {
        struct selector *selector = selector_from_json(json);
        if (!selector)
            continue;
        g_ptr_array_add(selectors, selector);
        g_ptr_array_extend_and_steal(lists, candidates_of(self, selector));
    }
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    EACH_ITEM (GPtrArray, names, lists) {
        if (!g_hash_table_add(seen, names))
            continue;
        EACH_ITEM (char, name, names) {
            bool matches = any_matches(selectors, self->after, name);
            if (matches != any_matches(selectors, self->before, name))
                g_hash_table_add(matches ? entering : leaving, name);
        }
    }
}

static char *list_of(GHashTable *set)
{
    g_autoptr(GPtrArray) names = sorted_keys(set);
    return names->len ? names_text(names, MOST_NAMES_IN_A_WARNING) : NULL;
}

const struct rematch *relabeling_compare(struct relabeling *self, const cJSON *groups)
{
    g_autofree char *text = json_print(groups);
    struct rematch *rematch = g_hash_table_lookup(self->compared, text);
    if (rematch)
        return rematch;
    g_autoptr(GHashTable) entering = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) leaving = g_hash_table_new(g_str_hash, g_str_equal);
    const cJSON *group;
    cJSON_ArrayForEach (group, groups)
        compare_group(self, group, entering, leaving);
    rematch = g_memdup2(&(struct rematch){ list_of(entering), list_of(leaving) }, sizeof *rematch);
    g_hash_table_insert(self->compared, g_steal_pointer(&text), rematch);
    return rematch;
}
