/* What a feed's items do to the forest. */
#include "client/watch/feed.h"

#include "model/forest/object_json.h"

/* Secrets are read as Table rows, the one form that gives their type without their data. */
void feed_store(struct feed *feed, const cJSON *item, bool deleted)
{
    const cJSON *cells = json_get(item, "cells");
    const cJSON *json = cells ? json_get(item, "object") : item;
    if (feed->spec.inspect)
        feed->spec.inspect(deleted ? NULL : json, feed->spec.data);
    g_autoptr(object) read = feed->spec.unstored ? NULL : object_from_json(feed->spec.resource, json);
    if (!read)
        return;
    if (cells && !read->secret_type)
        read->secret_type = text_keep(cJSON_GetStringValue(cJSON_GetArrayItem(cells, 1)));
    struct forest *forest = feed->hub->forest;
    forest->read_at = g_get_real_time() / G_USEC_PER_SEC;
    if (deleted) {
        forest_remove(forest, read->resource, read->namespace, read->name);
        return;
    }
    const struct object *held =
        feed->has_loaded ? forest_get(forest, read->resource, read->namespace, read->name) : NULL;
    bool unchanged = held && held->version && same(held->version, read->version);
    if (feed->listed)
        g_hash_table_add(feed->listed, unchanged ? (void *)held : read);
    if (unchanged)
        return;
    object_share_lists(read);
    forest_put(forest, g_steal_pointer(&read));
}

static GPtrArray *known_objects(const struct feed *feed)
{
    return forest_list(feed->hub->forest, feed->spec.resource,
                       feed->spec.name ? feed->spec.name : feed->spec.namespace);
}

void feed_begin_list(struct feed *feed)
{
    g_autoptr(GPtrArray) known = feed->spec.unstored ? NULL : known_objects(feed);
    g_clear_pointer(&feed->listed, g_hash_table_unref);
    if (known && known->len)
        feed->listed = g_hash_table_new(NULL, NULL);
}

static void drop_all_but(struct feed *feed, GHashTable *kept)
{
    g_autoptr(GPtrArray) known = feed->spec.unstored ? NULL : known_objects(feed);
    EACH_ITEM (const struct object, held, known)
        if (!kept || !g_hash_table_contains(kept, held))
            forest_remove(feed->hub->forest, held->resource, held->namespace, held->name);
}

void feed_end_list(struct feed *feed)
{
    if (feed->listed)
        drop_all_but(feed, feed->listed);
    g_clear_pointer(&feed->listed, g_hash_table_unref);
}

void feed_forget(struct feed *feed)
{
    drop_all_but(feed, NULL);
}

void feed_hub_forget_unseen(struct feed_hub *hub)
{
    for (; hub->out_of_sight; hub->out_of_sight = g_slist_delete_link(hub->out_of_sight, hub->out_of_sight))
        feed_forget(hub->out_of_sight->data);
}
