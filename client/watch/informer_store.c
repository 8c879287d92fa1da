/* What an informer's items do to the forest. */
#include "client/watch/informer.h"

#include "model/forest/object_json.h"

static int compare_names(const void *a, const void *b, void *data G_GNUC_UNUSED)
{
    return strcmp(a, b);
}

static void keep_whole(struct informer *informer, const cJSON *json, bool deleted)
{
    const char *name = json_text(json_get(json, "metadata"), "name");
    GTree **kept = informer->watching ? &informer->kept : &informer->kept_by_list;
    if (name && !deleted && informer->spec.keeps(json)) {
        if (!*kept)
            *kept = g_tree_new_full(compare_names, NULL, g_free, (GDestroyNotify)cJSON_Delete);
        g_tree_replace(*kept, g_strdup(name), cJSON_Duplicate(json, true));
    } else if (!name || !*kept || !g_tree_remove(*kept, name)) {
        return;
    }
    informer->changes++;
    informer->informer_set->changed(informer->informer_set->data);
}

/* Secrets are read as Table rows, the one form that gives their type without their data. */
void informer_store(struct informer *informer, const cJSON *item, bool deleted)
{
    const cJSON *cells = json_get(item, "cells");
    const cJSON *json = cells ? json_get(item, "object") : item;
    if (informer->spec.keeps)
        keep_whole(informer, json, deleted);
    if (informer->spec.inspect)
        informer->spec.inspect(deleted ? NULL : json, informer->spec.data);
    g_autoptr(object) read = informer->spec.unstored ? NULL : object_from_json(informer->spec.resource, json);
    if (!read)
        return;
    if (cells && !read->secret_type)
        read->secret_type = intern(cJSON_GetStringValue(cJSON_GetArrayItem(cells, 1)));
    struct forest *forest = informer->informer_set->forest;
    forest->read_at = g_get_real_time() / G_USEC_PER_SEC;
    if (deleted) {
        forest_remove(forest, read->resource, read->namespace, read->name);
        return;
    }
    const struct object *object =
        informer->has_loaded ? forest_get(forest, read->resource, read->namespace, read->name) : NULL;
    bool unchanged = object && object->resource_version && same(object->resource_version, read->resource_version);
    if (informer->listed)
        g_hash_table_add(informer->listed, unchanged ? (void *)object : read);
    if (unchanged)
        return;
    object_share_lists(read);
    forest_put(forest, g_steal_pointer(&read));
}

static GPtrArray *known_objects(const struct informer *informer)
{
    return forest_list(informer->informer_set->forest, informer->spec.resource,
                       informer->spec.name ? informer->spec.name : informer->spec.namespace);
}

void informer_begin_list(struct informer *informer)
{
    g_autoptr(GPtrArray) known = informer->spec.unstored ? NULL : known_objects(informer);
    g_clear_pointer(&informer->listed, g_hash_table_unref);
    g_clear_pointer(&informer->kept_by_list, g_tree_unref);
    if (known && known->len)
        informer->listed = g_hash_table_new(NULL, NULL);
}

static void drop_all_but(struct informer *informer, GHashTable *kept)
{
    g_autoptr(GPtrArray) known = informer->spec.unstored ? NULL : known_objects(informer);
    EACH_ITEM (const struct object, object, known)
        if (!kept || !g_hash_table_contains(kept, object))
            forest_remove(informer->informer_set->forest, object->resource, object->namespace, object->name);
}

void informer_end_list(struct informer *informer)
{
    if (informer->listed)
        drop_all_but(informer, informer->listed);
    g_clear_pointer(&informer->listed, g_hash_table_unref);
    g_clear_pointer(&informer->kept, g_tree_unref);
    informer->kept = g_steal_pointer(&informer->kept_by_list);
}

void informer_forget(struct informer *informer)
{
    drop_all_but(informer, NULL);
    g_clear_pointer(&informer->kept, g_tree_unref);
}

void informer_set_forget_unseen(struct informer_set *informer_set)
{
    for (; informer_set->out_of_sight;
         informer_set->out_of_sight = g_slist_delete_link(informer_set->out_of_sight, informer_set->out_of_sight))
        informer_forget(informer_set->out_of_sight->data);
}
