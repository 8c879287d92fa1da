#include "model/plan/dependencies.h"

#include "model/forest/hierarchy.h"

struct dependencies {
    GHashTable *last_change; /* name → one more than the index of the last part that changed it */
    GHashTable *within; /* name → GArray of the parts that matter only to changes of a subtree that contains it */
};

struct dependencies *dependencies_new(void)
{
    struct dependencies *dependencies = g_new(struct dependencies, 1);
    dependencies->last_change = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    dependencies->within = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    return dependencies;
}

void dependencies_free(struct dependencies *dependencies)
{
    g_hash_table_unref(dependencies->last_change);
    g_hash_table_unref(dependencies->within);
    g_free(dependencies);
}

struct search {
    const struct dependencies *dependencies;
    struct part *part;
    guint index;
    GHashTable *found;
};

static void depend_on(struct search *search, guint earlier)
{
    if (earlier < search->index && g_hash_table_add(search->found, GUINT_TO_POINTER(earlier)))
        g_array_append_val(search->part->depends_on, earlier);
}

static void look_at(struct search *search, const char *name, bool is_in_subtree)
{
    guint last = GPOINTER_TO_UINT(g_hash_table_lookup(search->dependencies->last_change, name));
    if (last)
        depend_on(search, last - 1);
    const GArray *parts = is_in_subtree ? g_hash_table_lookup(search->dependencies->within, name) : NULL;
    for (guint i = 0; parts && i < parts->len; i++)
        depend_on(search, g_array_index(parts, guint, i));
}

void dependencies_find(const struct dependencies *dependencies, struct part *part, guint index,
                       const struct forest *forest)
{
    const struct change *change = part->change;
    g_autoptr(GHashTable) found = g_hash_table_new(NULL, NULL);
    struct search search = { dependencies, part, index, found };
    guint since = GPOINTER_TO_UINT(g_hash_table_lookup(dependencies->last_change, ""));
    for (guint earlier = since ? since - 1 : 0; change_has(change, AFFECTS_WHOLE_FOREST) && earlier < index; earlier++)
        depend_on(&search, earlier);
    if (!change->namespace || index == 0)
        return;
    const struct ns *ns = forest_node(forest, change->namespace);
    g_autoptr(GPtrArray) subtree = ns ? ns_subtree(ns) : NULL;
    g_autoptr(GPtrArray) above = ns_ancestry(ns);
    g_ptr_array_extend_and_steal(above, ns_ancestry(forest_node(forest, change->parent)));
    look_at(&search, "", false);
    look_at(&search, change->namespace, true);
    EACH_ITEM (const struct ns, member, subtree)
        look_at(&search, member->name, true);
    EACH_ITEM (const struct ns, ancestor, above)
        look_at(&search, ancestor->name, false);
}

void dependencies_note_subject(struct dependencies *dependencies, guint index, const char *name)
{
    g_hash_table_insert(dependencies->last_change, g_strdup(name), GUINT_TO_POINTER(index + 1));
}

static void note_within(struct dependencies *dependencies, guint index, const char *name)
{
    if (!g_hash_table_contains(dependencies->within, name))
        g_hash_table_insert(dependencies->within, g_strdup(name), g_array_new(false, false, sizeof(guint)));
    g_array_append_val((GArray *)g_hash_table_lookup(dependencies->within, name), index);
}

void dependencies_note_write(struct dependencies *dependencies, guint index, const struct write *write,
                             const struct baseline *before, const GPtrArray *effects)
{
    if (write->target->resource == &HIERARCHICAL_QUOTAS) { /* no later write depends on a quota above it */
        /* This part waits for all that was listed, so it can stand for them. */
        g_hash_table_remove(dependencies->within, write->target->namespace);
        note_within(dependencies, index, write->target->namespace);
        return;
    }
    const char *subject = object_subject(write->target);
    dependencies_note_subject(dependencies, index, subject);
    EACH_ITEM (const struct effect, effect, effects)
        dependencies_note_subject(dependencies, index, effect->kind == EFFECT_ANCHOR ? effect->key : effect->namespace);
    /* What leaves a subtree is no longer found in it. */
    const struct ns *was = forest_node(before->forest, subject);
    if (was && was->parent)
        note_within(dependencies, index, was->parent->name);
    if (write->target->resource == &ANCHORS)
        note_within(dependencies, index, write->target->namespace);
}
