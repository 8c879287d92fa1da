/* What an informer's items do to the forest. */
#include "client/watch/informer.h"

#include "model/forest/object_json.h"

/* Secrets are read as Table rows, the one form that gives their type without their data. */
void informer_store(struct informer *informer, const cJSON *item, bool deleted)
{
    const cJSON *cells = json_get(item, "cells");
    const cJSON *json = cells ? json_get(item, "object") : item;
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
    const struct object *held =
        informer->has_loaded ? forest_get(forest, read->resource, read->namespace, read->name) : NULL;
    bool unchanged = held && held->resource_version && same(held->resource_version, read->resource_version);
    if (informer->listed)
        g_hash_table_add(informer->listed, unchanged ? (void *)held : read);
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
    if (known && known->len)
        informer->listed = g_hash_table_new(NULL, NULL);
}

static void drop_all_but(struct informer *informer, GHashTable *kept)
{
    g_autoptr(GPtrArray) known = informer->spec.unstored ? NULL : known_objects(informer);
    EACH_ITEM (const struct object, held, known)
        if (!kept || !g_hash_table_contains(kept, held))
            forest_remove(informer->informer_set->forest, held->resource, held->namespace, held->name);
}

void informer_end_list(struct informer *informer)
{
    if (informer->listed)
        drop_all_but(informer, informer->listed);
    g_clear_pointer(&informer->listed, g_hash_table_unref);
}

void informer_forget(struct informer *informer)
{
    drop_all_but(informer, NULL);
}

void informer_set_forget_unseen(struct informer_set *informer_set)
{
    for (; informer_set->out_of_sight;
         informer_set->out_of_sight = g_slist_delete_link(informer_set->out_of_sight, informer_set->out_of_sight))
        informer_forget(informer_set->out_of_sight->data);
}
