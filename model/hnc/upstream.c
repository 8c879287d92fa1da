#include "model/hnc/upstream.h"

struct upstream {
    GPtrArray *rules;    /* highest first */
    GArray *active;      /* indexes of those to try on every namespace from here down */
    GHashTable *waiting; /* indexes of the others, by KEY or KEY=VALUE */
    GPtrArray *entries;  /* for each rule, the lists in `waiting` that end with it */
    bool waits_for_labels, waits_for_names;
};

struct upstream *upstream_new(void)
{
    struct upstream *self = g_new(struct upstream, 1);
    *self = (struct upstream){
        .rules = g_ptr_array_new_with_free_func((GDestroyNotify)copy_rule_free),
        .active = g_array_new(false, false, sizeof(guint)),
        .waiting = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref),
        .entries = g_ptr_array_new_with_free_func((GDestroyNotify)g_slist_free),
    };
    return self;
}

void upstream_free(struct upstream *self)
{
    g_ptr_array_unref(self->rules);
    g_array_unref(self->active);
    g_hash_table_unref(self->waiting);
    g_ptr_array_unref(self->entries);
    g_free(self);
}

static void wait_for(struct upstream *self, guint index, const char *key, const char *value)
{
    g_autofree char *label = g_strjoin("=", key, value, NULL);
    GArray *indexes = g_hash_table_lookup(self->waiting, label);
    if (!indexes) {
        indexes = g_array_new(false, false, sizeof(guint));
        g_hash_table_insert(self->waiting, g_steal_pointer(&label), indexes);
    }
    g_array_append_val(indexes, index);
    self->entries->pdata[index] = g_slist_prepend(self->entries->pdata[index], indexes);
}

void upstream_add(struct upstream *self, struct copy_rule *rule, struct ns_labels *holder)
{
    guint index = self->rules->len;
    g_ptr_array_add(self->rules, rule);
    g_ptr_array_add(self->entries, NULL);
    const struct selector *selector = rule->tree_select ? rule->tree_select : rule->select;
    const GPtrArray *values = NULL;
    const char *key = selector && holder ? selector_needed_label(selector, &values) : NULL;
    bool is_tree_label = key && g_str_has_suffix(key, TREE_LABEL_SUFFIX);
    if (!key || same(key, INCLUDED_NAMESPACE) || (is_tree_label && ns_labels_lookup(key, holder))) {
        g_array_append_val(self->active, index);
        return;
    }
    *(is_tree_label ? &self->waits_for_names : &self->waits_for_labels) = true;
    if (is_tree_label || !values->len)
        wait_for(self, index, key, NULL);
    EACH_ITEM (const char, value, is_tree_label ? NULL : values)
        wait_for(self, index, key, value);
}

/* A namespace's tree label is on all that lies below it. */
void upstream_enter(struct upstream *self, const struct ns *ns)
{
    g_autofree char *key = self->waits_for_names ? g_strconcat(ns->name, TREE_LABEL_SUFFIX, NULL) : NULL;
    const GArray *woken = key ? g_hash_table_lookup(self->waiting, key) : NULL;
    if (woken)
        g_array_append_vals(self->active, woken->data, woken->len);
}

struct upstream_mark upstream_mark(const struct upstream *self)
{
    return (struct upstream_mark){ self->rules->len, self->active->len };
}

void upstream_rewind(struct upstream *self, struct upstream_mark mark)
{
    for (guint i = mark.rules; i < self->rules->len; i++)
        for (const GSList *entry = self->entries->pdata[i]; entry; entry = entry->next)
            g_array_set_size(entry->data, ((GArray *)entry->data)->len - 1);
    g_ptr_array_set_size(self->entries, (int)mark.rules);
    g_ptr_array_set_size(self->rules, (int)mark.rules);
    g_array_set_size(self->active, mark.active);
}

static void add_waiting(GArray *candidates, const struct upstream *self, const char *key, const char *value)
{
    g_autofree char *label = g_strconcat(key, "=", value, NULL);
    const GArray *lists[] = { g_hash_table_lookup(self->waiting, key), g_hash_table_lookup(self->waiting, label) };
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        if (lists[i])
            g_array_append_vals(candidates, lists[i]->data, lists[i]->len);
}

static int lowest_first(const void *a, const void *b)
{
    return (*(const guint *)a < *(const guint *)b) - (*(const guint *)a > *(const guint *)b);
}

GTree *upstream_due(const struct upstream *self, struct ns_labels *labels)
{
    g_autoptr(GArray) candidates = g_array_copy(self->active);
    if (self->waits_for_labels) {
        add_waiting(candidates, self, NAME_LABEL, labels->ns->name);
        EACH_PAIR (label, labels->ns->self->meta[META_LABEL])
            if (!g_str_has_suffix(label->key, TREE_LABEL_SUFFIX))
                add_waiting(candidates, self, label->key, label->value);
    }
    g_array_sort(candidates, lowest_first);
    GTree *due = g_tree_new(object_compare);
    for (guint i = 0; i < candidates->len; i++) {
        const struct copy_rule *rule = self->rules->pdata[g_array_index(candidates, guint, i)];
        if (copy_rule_selects(rule, ns_labels_lookup, labels))
            g_tree_replace(due, rule->source, rule->source);
    }
    return due;
}
