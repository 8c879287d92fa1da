#include "model/plan/preview.h"

#include "model/forest/hierarchy.h"
#include "model/hnc/excerpt.h"
#include "model/plan/simulation.h"

static void follow_live(const struct object *old, const struct object *now, void *data)
{
    struct preview *preview = data;
    preview->followed++;
    if (!g_hash_table_contains(preview->planned, now ? now : old))
        forest_follow(preview->forest, preview->live, now ? now : old);
}

static void start_afresh(struct preview *preview)
{
    static guint generations;
    forest_free(preview->forest);
    preview->forest = forest_clone(preview->live);
    preview->generation = ++generations;
    preview->followed = preview->live->revision;
    g_hash_table_remove_all(preview->planned);
}

struct preview *preview_new(struct forest *live)
{
    struct preview *preview = g_new0(struct preview, 1);
    preview->live = live;
    preview->planned = object_set_new();
    preview->markers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    preview->deleted = g_ptr_array_new_with_free_func(g_free);
    start_afresh(preview);
    forest_observe(live, follow_live, preview);
    return preview;
}

void preview_free(struct preview *preview)
{
    if (!preview)
        return;
    forest_unobserve(preview->live, preview);
    forest_free(preview->forest);
    g_hash_table_unref(preview->planned);
    g_hash_table_unref(preview->markers);
    g_ptr_array_unref(preview->deleted);
    g_free(preview);
}

static struct change_marker *marker_slot(struct preview *preview, const char *name)
{
    struct change_marker *marker = g_hash_table_lookup(preview->markers, name);
    if (!marker) {
        marker = g_new0(struct change_marker, 1);
        g_hash_table_insert(preview->markers, g_strdup(name), marker);
    }
    return marker;
}

/* Where it is shown: a namespace that is gone stays below the parent that it has now. */
static const char *shown_parent(const struct preview *preview, const char *name)
{
    const struct ns *ns = forest_namespace(preview->forest, name);
    ns = ns ? ns : forest_namespace(preview->live, name);
    return ns && ns_outline_parent(ns) ? ns_outline_parent(ns)->name : NULL;
}

static void note_marker(struct preview *preview, const char *name, enum marker_kind kind)
{
    struct change_marker *marker = marker_slot(preview, name);
    if (marker->kind >= kind)
        return;
    marker->kind = kind;
    if (kind == MARKER_DELETED)
        g_ptr_array_add(preview->deleted, g_strdup(name));
    for (name = shown_parent(preview, name); name && marker_slot(preview, name)->gravest_below < kind;
         name = shown_parent(preview, name))
        marker_slot(preview, name)->gravest_below = kind;
}

static enum marker_kind marker_by(const struct preview *preview, const struct effect *effect)
{
    bool exists = forest_namespace(preview->live, effect->namespace) != NULL;
    if (!forest_namespace(preview->forest, effect->namespace))
        return exists ? MARKER_DELETED : MARKER_NONE;
    if (!exists)
        return MARKER_NEW;
    return effect->kind == EFFECT_PARENT ? MARKER_MOVED : MARKER_CHANGED;
}

static void find_markers(struct preview *preview, const struct plan *plan)
{
    g_autoptr(GPtrArray) names = baseline_namespaces(&(struct baseline){ .touched = preview->planned });
    /* A refused plan keeps no effects, though its first steps have some. */
    g_autoptr(GPtrArray) effects =
        plan_allowed(plan) ? g_ptr_array_ref(plan->effects) : effects_among(preview->live, preview->forest, names);
    EACH_ITEM (const struct effect, effect, effects)
        note_marker(preview, effect->namespace, marker_by(preview, effect));
    EACH_ITEM (const char, name, plan->deleted)
        if (forest_namespace(preview->live, name) && forest_namespace(preview->forest, name))
            note_marker(preview, name, MARKER_REPLACED);
    names_sort(preview->deleted);
}

void preview_show(struct preview *preview, const struct plan *plan)
{
    /* The policy, or what can be read, has changed: that comes as no object. */
    if (preview->followed != preview->live->revision ||
        !pairs_equal(preview->forest->unreadable_resources, preview->live->unreadable_resources))
        start_afresh(preview);
    preview->forest->read_at = preview->live->read_at;
    g_autoptr(GPtrArray) former = baseline_objects(&(struct baseline){ .touched = preview->planned });
    g_hash_table_remove_all(preview->planned);
    EACH_ITEM (const struct object, object, plan ? plan->touched : NULL) {
        g_hash_table_add(preview->planned, object_ref(object));
        forest_follow(preview->forest, plan->preview, object);
    }
    EACH_ITEM (const struct object, object, former)
        if (!g_hash_table_contains(preview->planned, object))
            forest_follow(preview->forest, preview->live, object);
    g_hash_table_remove_all(preview->markers);
    g_ptr_array_set_size(preview->deleted, 0);
    if (plan)
        find_markers(preview, plan);
}

struct change_marker preview_marker(const struct preview *preview, const char *namespace)
{
    const struct change_marker *marker = g_hash_table_lookup(preview->markers, namespace);
    return marker ? *marker : (struct change_marker){ MARKER_NONE, MARKER_NONE };
}
