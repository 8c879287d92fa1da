#include "model/plan/future.h"

#include "model/forest/hierarchy.h"
#include "model/hnc/excerpt.h"
#include "model/plan/simulation.h"

static void follow_live(const struct object *old, const struct object *now, void *data)
{
    struct future *future = data;
    future->followed++;
    if (!g_hash_table_contains(future->planned, now ? now : old))
        forest_follow(future->forest, future->live, now ? now : old);
}

static void start_afresh(struct future *future)
{
    static guint editions;
    forest_free(future->forest);
    future->forest = forest_clone(future->live);
    future->edition = ++editions;
    future->followed = future->live->revision;
    g_hash_table_remove_all(future->planned);
}

struct future *future_new(struct forest *live)
{
    struct future *future = g_new0(struct future, 1);
    future->live = live;
    future->planned = object_set_new();
    future->fates = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    future->deleted = g_ptr_array_new_with_free_func(g_free);
    start_afresh(future);
    forest_observe(live, follow_live, future);
    return future;
}

void future_free(struct future *future)
{
    if (!future)
        return;
    forest_unobserve(future->live, future);
    forest_free(future->forest);
    g_hash_table_unref(future->planned);
    g_hash_table_unref(future->fates);
    g_ptr_array_unref(future->deleted);
    g_free(future);
}

static struct fate *fate_slot(struct future *future, const char *name)
{
    struct fate *fate = g_hash_table_lookup(future->fates, name);
    if (!fate) {
        fate = g_new0(struct fate, 1);
        g_hash_table_insert(future->fates, g_strdup(name), fate);
    }
    return fate;
}

/* Where it is shown: a namespace that is gone stays below the parent that it has now. */
static const char *shown_parent(const struct future *future, const char *name)
{
    const struct ns *ns = forest_namespace(future->forest, name);
    ns = ns ? ns : forest_namespace(future->live, name);
    return ns && ns_outline_parent(ns) ? ns_outline_parent(ns)->name : NULL;
}

static void note_fate(struct future *future, const char *name, enum fate_kind kind)
{
    struct fate *fate = fate_slot(future, name);
    if (fate->kind >= kind)
        return;
    fate->kind = kind;
    if (kind == FATE_DELETED)
        g_ptr_array_add(future->deleted, g_strdup(name));
    for (name = shown_parent(future, name); name && fate_slot(future, name)->gravest_below < kind;
         name = shown_parent(future, name))
        fate_slot(future, name)->gravest_below = kind;
}

static enum fate_kind fate_by(const struct future *future, const struct effect *effect)
{
    bool exists = forest_namespace(future->live, effect->namespace) != NULL;
    if (!forest_namespace(future->forest, effect->namespace))
        return exists ? FATE_DELETED : FATE_NONE;
    if (!exists)
        return FATE_NEW;
    return effect->kind == EFFECT_PARENT ? FATE_MOVED : FATE_CHANGED;
}

static void find_fates(struct future *future, const struct plan *plan)
{
    g_autoptr(GPtrArray) names = baseline_namespaces(&(struct baseline){ .touched = future->planned });
    /* A refused plan keeps no effects, though its first steps have some. */
    g_autoptr(GPtrArray) effects =
        plan_allowed(plan) ? g_ptr_array_ref(plan->effects) : effects_among(future->live, future->forest, names);
    EACH_ITEM (const struct effect, effect, effects)
        note_fate(future, effect->namespace, fate_by(future, effect));
    EACH_ITEM (const char, name, plan->deleted)
        if (forest_namespace(future->live, name) && forest_namespace(future->forest, name))
            note_fate(future, name, FATE_REPLACED);
    names_sort(future->deleted);
}

void future_show(struct future *future, const struct plan *plan)
{
    /* The policy, or what can be read, has changed: that comes as no object. */
    if (future->followed != future->live->revision || !pairs_equal(future->forest->gaps, future->live->gaps))
        start_afresh(future);
    future->forest->read_at = future->live->read_at;
    g_autoptr(GPtrArray) former = baseline_objects(&(struct baseline){ .touched = future->planned });
    g_hash_table_remove_all(future->planned);
    EACH_ITEM (const struct object, object, plan ? plan->touched : NULL) {
        g_hash_table_add(future->planned, object_ref(object));
        forest_follow(future->forest, plan->future, object);
    }
    EACH_ITEM (const struct object, object, former)
        if (!g_hash_table_contains(future->planned, object))
            forest_follow(future->forest, future->live, object);
    g_hash_table_remove_all(future->fates);
    g_ptr_array_set_size(future->deleted, 0);
    if (plan)
        find_fates(future, plan);
}

struct fate future_fate(const struct future *future, const char *namespace)
{
    const struct fate *fate = g_hash_table_lookup(future->fates, namespace);
    return fate ? *fate : (struct fate){ FATE_NONE, FATE_NONE };
}
