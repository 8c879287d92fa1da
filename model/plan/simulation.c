#include "model/plan/simulation.h"

#include "model/base/names.h"
#include "model/hnc/excerpt.h"
#include "model/hnc/reconcile.h"
#include "model/plan/access_changes.h"
#include "model/plan/effects.h"

static guint identity_hash(const void *key)
{
    const struct object *object = key;
    return g_direct_hash(object->resource) + 31 * g_str_hash(object->name) +
           (object->namespace ? g_str_hash(object->namespace) : 0);
}

static gboolean identity_equal(const void *a, const void *b)
{
    return object_compare(a, b) == 0 &&
           same(((const struct object *)a)->namespace, ((const struct object *)b)->namespace);
}

GHashTable *object_set_new(void)
{
    return g_hash_table_new_full(identity_hash, identity_equal, (GDestroyNotify)object_unref, NULL);
}

void forest_follow(struct forest *forest, const struct forest *leader, const struct object *object)
{
    const struct object *led = forest_get(leader, object->resource, object->namespace, object->name);
    if (!led)
        forest_remove(forest, object->resource, object->namespace, object->name);
    else if (led != forest_get(forest, object->resource, object->namespace, object->name))
        forest_put(forest, object_ref(led));
}

static void note_touch(const struct object *old, const struct object *now, void *data)
{
    struct simulation *simulation = data;
    if (now)
        binding_index_note(simulation->bindings, now);
    for (enum mark mark = 0; mark < MARK_COUNT && !simulation->is_growing; mark++)
        if (simulation->baselines[mark].forest)
            g_hash_table_add(simulation->baselines[mark].touched, object_ref(now ? now : old));
}

static bool needs_all(const GPtrArray *changes)
{
    EACH_ITEM (const struct change, change, changes)
        if (change_has(change, AFFECTS_WHOLE_FOREST))
            return true;
    return false;
}

static void note_keys(struct forest *forest, const GPtrArray *changes)
{
    EACH_ITEM (const struct change, change, changes)
        for (enum meta meta = 0; meta < META_COUNT; meta++)
            EACH_PAIR (edit, change->edits[meta])
                if (edit->value)
                    forest_note_spec_key(forest, meta, edit->key);
}

struct forest *excerpt_for(const struct forest *live, const GPtrArray *changes)
{
    struct forest *excerpt = needs_all(changes) ? forest_clone(live) : forest_new_like(live);
    g_autoptr(GPtrArray) roots = g_ptr_array_new();
    EACH_ITEM (const struct change, change, changes) {
        if (change->namespace)
            g_ptr_array_add(roots, change->namespace);
        if (change->like)
            g_ptr_array_add(roots, change->like);
        excerpt_add_namespace(excerpt, live, change->parent);
    }
    excerpt_add_subtrees(excerpt, live, roots);
    note_keys(excerpt, changes);
    excerpt_infer_unseen(excerpt);
    return excerpt;
}

static struct forest *reconciled_excerpt(struct simulation *simulation, const GPtrArray *changes)
{
    struct forest *excerpt = excerpt_for(simulation->live, changes);
    reconcile(excerpt);
    simulation->has_all |= needs_all(changes);
    EACH_ITEM (const struct change, change, changes) {
        if (change->namespace)
            g_hash_table_add(simulation->subtrees, g_strdup(change->namespace));
        if (change->like)
            g_hash_table_add(simulation->subtrees, g_strdup(change->like));
    }
    return excerpt;
}

struct simulation *simulation_new(const struct forest *live, const GPtrArray *upcoming)
{
    struct simulation *simulation = g_new0(struct simulation, 1);
    simulation->live = live;
    simulation->subtrees = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    simulation->baselines[MARK_START] = (struct baseline){ reconciled_excerpt(simulation, upcoming), object_set_new() };
    simulation->forest = forest_clone(simulation->baselines[MARK_START].forest);
    simulation->bindings = binding_index_new(simulation->forest);
    forest_observe(simulation->forest, note_touch, simulation);
    return simulation;
}

void simulation_free(struct simulation *simulation)
{
    for (enum mark mark = 0; mark < MARK_COUNT; mark++) {
        forest_free(simulation->baselines[mark].forest);
        g_clear_pointer(&simulation->baselines[mark].touched, g_hash_table_unref);
    }
    forest_free(simulation->forest);
    binding_index_free(simulation->bindings);
    g_hash_table_unref(simulation->subtrees);
    g_free(simulation);
}

static bool lacks_subtree(const struct simulation *simulation, const char *name)
{
    return forest_node(simulation->live, name) && !g_hash_table_contains(simulation->subtrees, name);
}

static bool has_reached(const struct simulation *simulation, const GPtrArray *changes)
{
    EACH_ITEM (const struct change, change, simulation->has_all ? NULL : changes)
        if (change_has(change, AFFECTS_WHOLE_FOREST) || lacks_subtree(simulation, change->namespace) ||
            lacks_subtree(simulation, change->like) ||
            (forest_namespace(simulation->live, change->parent) &&
             !forest_namespace(simulation->baselines[MARK_START].forest, change->parent)))
            return false;
    return true;
}

/* No earlier step has changed an object outside the excerpt, so it joins every forest as it is. */
void simulation_reach(struct simulation *simulation, const GPtrArray *changes)
{
    g_autoptr(forest) more = has_reached(simulation, changes) ? NULL : reconciled_excerpt(simulation, changes);
    g_autoptr(GPtrArray) objects = more ? forest_list(more, NULL, NULL) : NULL;
    simulation->is_growing = true;
    for (int i = MARK_COUNT; i >= MARK_START; i--) {
        struct forest *forest = i == MARK_COUNT ? simulation->forest : simulation->baselines[i].forest;
        if (!forest)
            continue;
        note_keys(forest, changes);
        EACH_ITEM (const struct object, object, objects)
            if (!simulation_has_touched(simulation, object))
                forest_follow(forest, more, object);
        EACH_VALUE (const struct ns, ns, more ? more->nodes : NULL)
            forest_set_unreadable(forest, ns->name, ns->unreadable);
    }
    simulation->is_growing = false;
}

GPtrArray *baseline_objects(const struct baseline *baseline)
{
    GPtrArray *objects = g_ptr_array_new_full(g_hash_table_size(baseline->touched), (GDestroyNotify)object_unref);
    GHashTableIter touched;
    void *object = NULL;
    for (g_hash_table_iter_init(&touched, baseline->touched); g_hash_table_iter_next(&touched, &object, NULL);)
        g_ptr_array_add(objects, object_ref(object));
    return objects;
}

struct baseline *simulation_mark(struct simulation *simulation, enum mark mark)
{
    struct baseline *baseline = &simulation->baselines[mark];
    /* An earlier mark that nothing has changed since is the present already. */
    for (enum mark earlier = MARK_START; earlier < mark; earlier++)
        if (simulation->baselines[earlier].forest && !g_hash_table_size(simulation->baselines[earlier].touched))
            return &simulation->baselines[earlier];
    if (!baseline->forest)
        *baseline = (struct baseline){ forest_clone(simulation->forest), object_set_new() };
    GHashTableIter touched;
    void *object = NULL;
    for (g_hash_table_iter_init(&touched, baseline->touched); g_hash_table_iter_next(&touched, &object, NULL);)
        forest_follow(baseline->forest, simulation->forest, object);
    g_hash_table_remove_all(baseline->touched);
    return baseline;
}

void simulation_rewind(struct simulation *simulation, struct baseline *baseline)
{
    g_autoptr(GPtrArray) objects = baseline_objects(baseline);
    EACH_ITEM (const struct object, object, objects)
        forest_follow(simulation->forest, baseline->forest, object);
}

bool simulation_has_touched(const struct simulation *simulation, const struct object *object)
{
    return g_hash_table_contains(simulation->baselines[MARK_START].touched, object);
}

/* For each name of baseline_namespaces, an array of its touched objects. */
static GHashTable *touched_by_namespace(const struct baseline *baseline)
{
    GHashTable *groups = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    GHashTableIter touched;
    void *key = NULL;
    for (g_hash_table_iter_init(&touched, baseline->touched); g_hash_table_iter_next(&touched, &key, NULL);) {
        const struct object *object = key;
        const char *name = object->resource == &NAMESPACES ? object->name : object->namespace;
        if (name && !g_hash_table_contains(groups, name))
            g_hash_table_insert(groups, (char *)name, g_ptr_array_new());
        if (name)
            g_ptr_array_add(g_hash_table_lookup(groups, name), key);
    }
    return groups;
}

GPtrArray *baseline_effects(const struct baseline *baseline, const struct simulation *simulation)
{
    g_autoptr(GHashTable) touched = touched_by_namespace(baseline);
    return effects_of_objects(baseline->forest, simulation->forest, touched);
}

GPtrArray *baseline_access(const struct baseline *baseline, const struct simulation *simulation)
{
    g_autoptr(GHashTable) touched = touched_by_namespace(baseline);
    g_autoptr(GPtrArray) names = baseline_namespaces(baseline);
    return access_changes_of_objects(baseline->forest, simulation->forest, names, touched, simulation->bindings);
}

GPtrArray *baseline_namespaces(const struct baseline *baseline)
{
    GPtrArray *names = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    GHashTableIter touched;
    void *key = NULL;
    for (g_hash_table_iter_init(&touched, baseline->touched); g_hash_table_iter_next(&touched, &key, NULL);) {
        const struct object *object = key;
        const char *name = object->resource == &NAMESPACES ? object->name : object->namespace;
        if (name && g_hash_table_add(seen, (char *)name))
            g_ptr_array_add(names, (char *)name);
    }
    names_sort(names);
    return names;
}
