#include "present/spec_edits.h"

#include "model/base/json.h"
#include "model/forest/hierarchy.h"
#include "model/hnc/inheritance.h"

static void add_if_unseen(GPtrArray *edits, const struct plan *plan, const struct ns *ns, enum meta meta,
                          const char *key, const char *after)
{
    const struct effect *edit =
        &(struct effect){ (char *)ns->name, meta == META_LABEL ? EFFECT_LABEL : EFFECT_ANNOTATION,
                          (char *)key,      (char *)pairs_get(ns_spec_meta(ns, meta), key),
                          (char *)after,    NULL };
    if (!same(edit->before, after) &&
        !(plan->effects->len && bsearch(&edit, plan->effects->pdata, plan->effects->len, sizeof(void *), effect_order)))
        g_ptr_array_add(edits, g_memdup2(edit, sizeof *edit));
}

/* By namespace, the last version that the plan gives to the object that has its own values. */
static GTree *last_versions(const struct plan *plan, const struct forest *forest)
{
    GTree *versions = g_tree_new((GCompareFunc)strcmp);
    EACH_ITEM (const struct write, write, plan->writes) {
        const struct resource *resource = write->target->resource;
        const struct ns *ns = resource == &ANCHORS || resource == &HIERARCHIES
                                  ? forest_namespace(forest, object_subject(write->target))
                                  : NULL;
        const cJSON *spec = json_get(write->patch, "spec");
        const struct part *part = item_at(plan->parts, write->part);
        if (ns && ns->self && write->result && (resource == &ANCHORS) == (ns_anchor(ns) != NULL) &&
            !(part && part->is_conversion) &&
            (json_get(spec, meta_field(META_LABEL)) || json_get(spec, meta_field(META_ANNOTATION))))
            g_tree_insert(versions, (char *)ns->name, write->result);
    }
    EACH_ITEM (char, name, plan->deleted)
        g_tree_remove(versions, name);
    return versions;
}

GPtrArray *plan_spec_only_edits(const struct plan *plan, const struct forest *forest)
{
    GPtrArray *edits = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GTree) versions = last_versions(plan, forest);
    EACH_VALUE (const struct object, holder, versions) {
        const struct ns *ns = forest_namespace(forest, object_subject(holder));
        for (enum meta meta = 0; meta < META_COUNT; meta++) {
            EACH_PAIR (pair, holder->own[meta])
                add_if_unseen(edits, plan, ns, meta, pair->key, pair->value);
            EACH_PAIR (pair, ns_spec_meta(ns, meta))
                if (!pairs_find(holder->own[meta], pair->key))
                    add_if_unseen(edits, plan, ns, meta, pair->key, NULL);
        }
    }
    return edits;
}

static bool is_ordinary(const struct forest *forest, enum meta meta, const char *key)
{
    return !forest_manages_key(forest, meta, key) && !strstr(key, HNC_GROUP "/") &&
           !g_str_has_prefix(key, "forester/") && !g_str_has_prefix(key, "kubectl.kubernetes.io/");
}

GPtrArray *plan_ordinary_edits(const struct plan *plan, const struct forest *forest)
{
    GPtrArray *edits = g_ptr_array_new_with_free_func(g_free);
    EACH_ITEM (const struct write, write, plan->writes) {
        bool patches_namespace = write->target->resource == &NAMESPACES && write->verb == WRITE_PATCH;
        const struct ns *ns = patches_namespace ? forest_namespace(forest, write->target->name) : NULL;
        for (enum meta meta = 0; ns && meta < META_COUNT; meta++) {
            const cJSON *item;
            cJSON_ArrayForEach (item, json_get(json_get(write->patch, "metadata"), meta_field(meta))) {
                struct effect edit = { (char *)ns->name,
                                       meta == META_LABEL ? EFFECT_LABEL : EFFECT_ANNOTATION,
                                       item->string,
                                       (char *)pairs_get(ns->self->meta[meta], item->string),
                                       cJSON_GetStringValue(item),
                                       NULL };
                if (is_ordinary(forest, meta, edit.key) && !same(edit.before, edit.after))
                    g_ptr_array_add(edits, g_memdup2(&edit, sizeof edit));
            }
        }
    }
    return edits;
}
