#include "model/changes/common.h"

void needs_only_tree(const struct change *change G_GNUC_UNUSED, const struct forest *forest G_GNUC_UNUSED,
                     GPtrArray *resources G_GNUC_UNUSED)
{
}

void needs_named_resource(const struct change *change, const struct forest *forest, GPtrArray *resources)
{
    if (change_resource(change, forest))
        g_ptr_array_add(resources, (void *)change_resource(change, forest));
}

char *awaits_only_effects(const struct change *change G_GNUC_UNUSED, const struct forest *live G_GNUC_UNUSED,
                          struct lookups *lookups G_GNUC_UNUSED)
{
    return NULL;
}

bool always_shows_hnc_acting(const struct change *change G_GNUC_UNUSED, const struct forest *live G_GNUC_UNUSED,
                             const GPtrArray *effects G_GNUC_UNUSED)
{
    return true;
}

/* These three kinds of effect are the written spec itself. */
bool effects_show_hnc_acting(const struct change *change G_GNUC_UNUSED, const struct forest *live G_GNUC_UNUSED,
                             const GPtrArray *effects)
{
    EACH_ITEM (const struct effect, effect, effects)
        if (effect->kind != EFFECT_CASCADE && effect->kind != EFFECT_EXCEPTION && effect->kind != EFFECT_QUOTA)
            return true;
    return false;
}

cJSON *patch_annotation(const char *key, const char *value)
{
    cJSON *patch = cJSON_CreateObject();
    json_add_text_or_null(json_section(json_section(patch, "metadata"), "annotations"), key, value);
    return patch;
}

cJSON *ordinary_metadata(const struct object *object)
{
    cJSON *patch = cJSON_CreateObject();
    for (enum meta meta = 0; meta < META_COUNT; meta++)
        if (object->meta[meta])
            cJSON_AddItemToObject(json_section(patch, "metadata"), meta_field(meta), pairs_to_map(object->meta[meta]));
    return patch;
}

char *metadata_keys_text(const cJSON *metadata)
{
    g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func(g_free);
    for (enum meta meta = 0; meta < META_COUNT; meta++) {
        const cJSON *item;
        cJSON_ArrayForEach (item, json_get(metadata, meta_field(meta)))
            g_ptr_array_add(keys, g_strdup_printf("the %s %s", meta_noun(meta), item->string));
    }
    if (json_get(metadata, "ownerReferences"))
        g_ptr_array_add(keys, g_strdup("its owners"));
    return keys->len ? names_text(keys, G_MAXUINT) : NULL;
}
