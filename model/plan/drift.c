#include "model/plan/drift.h"

#include "model/forest/hierarchy.h"
#include "model/hnc/excerpt.h"
#include "model/hnc/reconcile.h"
#include "model/plan/effects.h"

enum { NAMESPACES_PER_CHECK = 25 }; /* a key may have to wait for one check */

struct lag {
    gint64 since;
    char *difference;
};

struct drift {
    GHashTable *changed; /* names whose subtrees are due */
    bool all_changed;
    GPtrArray *queue; /* names, of the round under way */
    GHashTable *lags; /* name → struct lag */
};

static void lag_free(void *data)
{
    g_free(((struct lag *)data)->difference);
    g_free(data);
}

struct drift *drift_new(void)
{
    struct drift *drift = g_new0(struct drift, 1);
    drift->changed = g_hash_table_new_full(g_str_hash, g_str_equal, (GDestroyNotify)interned_unref, NULL);
    drift->queue = g_ptr_array_new_with_free_func((GDestroyNotify)interned_unref);
    drift->lags = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, lag_free);
    return drift;
}

void drift_free(struct drift *drift)
{
    if (!drift)
        return;
    g_hash_table_unref(drift->changed);
    g_ptr_array_unref(drift->queue);
    g_hash_table_unref(drift->lags);
    g_free(drift);
}

void drift_notice_all(struct drift *drift)
{
    drift->all_changed = true;
}

void drift_notice(struct drift *drift, const struct object *object)
{
    bool names_namespace = object->resource == &NAMESPACES || object->resource == &ANCHORS;
    if (object->resource == &HNC_CONFIGS)
        drift_notice_all(drift);
    else if (!drift->all_changed && object->resource != &EVENTS && object->resource != &HIERARCHICAL_QUOTAS)
        g_hash_table_add(drift->changed, (char *)interned_ref(names_namespace ? object->name : object->namespace));
}

static void begin_round(struct drift *drift, const struct forest *forest)
{
    EACH_VALUE (const struct ns, ns, drift->all_changed ? forest->nodes : NULL)
        g_hash_table_add(drift->changed, (char *)interned_ref(ns->name));
    GHashTableIter names;
    void *name = NULL;
    for (g_hash_table_iter_init(&names, drift->changed); g_hash_table_iter_next(&names, &name, NULL);)
        g_ptr_array_add(drift->queue, (char *)interned_ref(name));
    EACH_ITEM (const char, queued, drift->all_changed ? NULL : drift->queue) {
        const struct ns *ns = forest_node(forest, queued);
        EACH_VALUE (const struct ns, child, ns ? ns->children : NULL)
            if (g_hash_table_add(drift->changed, (char *)interned_ref(child->name)))
                g_ptr_array_add(drift->queue, (char *)interned_ref(child->name));
    }
    g_hash_table_remove_all(drift->changed);
    drift->all_changed = false;
}

/* A deletion is slow by nature, and a write that HNC has reported as failed is not a delay. */
static bool is_excused(const struct effect *effect, const struct forest *forest)
{
    const struct ns *ns = forest_namespace(forest, effect->namespace);
    EACH_VALUE (const struct object, object, ns && effect->subject ? ns->objects : NULL)
        if (object->resource == &EVENTS && same(strchr(object->concerns, '/') + 1, effect->subject->name))
            return true;
    return (ns && ns->self->deleting) || !effect_is_observable(effect, forest);
}

static void record(struct drift *drift, const char *name, const struct effect *difference, gint64 now)
{
    if (!difference) {
        g_hash_table_remove(drift->lags, name);
    } else if (!g_hash_table_contains(drift->lags, name)) {
        struct lag *lag = g_new(struct lag, 1);
        g_autofree char *text = effect_text(difference);
        *lag = (struct lag){ now, g_strdup_printf("%s: %s", difference->namespace, text) };
        g_hash_table_insert(drift->lags, g_strdup(name), lag);
    }
}

bool drift_check_some(struct drift *drift, const struct forest *forest, gint64 now)
{
    if (!drift->queue->len)
        begin_round(drift, forest);
    guint first = drift->queue->len - MIN(drift->queue->len, NAMESPACES_PER_CHECK);
    g_autoptr(forest) seen = forest_new_like(forest);
    for (guint i = first; i < drift->queue->len; i++)
        excerpt_add_namespace(seen, forest, drift->queue->pdata[i]);
    excerpt_infer_unseen(seen);
    g_autoptr(forest) due = forest_clone(seen);
    reconcile(due);

    g_autoptr(GPtrArray) effects = effects_between(seen, due);
    g_autoptr(GHashTable) differences = g_hash_table_new(g_str_hash, g_str_equal);
    EACH_ITEM (struct effect, effect, effects)
        if (!is_excused(effect, forest))
            g_hash_table_insert(differences, effect->kind == EFFECT_ANCHOR ? effect->key : effect->namespace, effect);
    for (guint i = first; i < drift->queue->len; i++)
        record(drift, drift->queue->pdata[i], g_hash_table_lookup(differences, drift->queue->pdata[i]), now);
    g_ptr_array_set_size(drift->queue, (int)first);
    return first > 0;
}

guint drift_count(const struct drift *drift, gint64 since_before, const char **example)
{
    guint count = 0;
    GHashTableIter lags;
    void *value = NULL;
    for (g_hash_table_iter_init(&lags, drift->lags); g_hash_table_iter_next(&lags, NULL, &value);) {
        const struct lag *lag = value;
        if (lag->since < since_before && count++ == 0)
            *example = lag->difference;
    }
    return count;
}
