#include "client/apply/reviewed_items.h"

#include "model/base/names.h"

#define DATA_AT_RISK "(data)"
#define UNLISTED "(unlisted)"

enum { MOST_NAMED = 5 };

struct reviewed_items {
    GHashTable *entries; /* "NAMESPACE SORT NAME", where the sort is a resource or one of the above */
};

struct reviewed_items *reviewed_items_new(void)
{
    struct reviewed_items *reviewed_items = g_new(struct reviewed_items, 1);
    reviewed_items->entries = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return reviewed_items;
}

void reviewed_items_free(struct reviewed_items *reviewed_items)
{
    if (reviewed_items)
        g_hash_table_unref(reviewed_items->entries);
    g_free(reviewed_items);
}

void reviewed_items_add_object(struct reviewed_items *reviewed_items, const char *namespace, const char *resource,
                               const char *name)
{
    if (namespace && resource && name)
        g_hash_table_add(reviewed_items->entries, g_strjoin(" ", namespace, resource, name, NULL));
}

void reviewed_items_add_data_at_risk(struct reviewed_items *reviewed_items, const char *namespace, const char *pvc)
{
    reviewed_items_add_object(reviewed_items, namespace, DATA_AT_RISK, pvc);
}

void reviewed_items_add_unlisted(struct reviewed_items *reviewed_items, const char *namespace, const char *what)
{
    reviewed_items_add_object(reviewed_items, namespace, UNLISTED, what);
}

static bool has(const struct reviewed_items *reviewed_items, const char *namespace, const char *sort, const char *name)
{
    g_autofree char *entry = g_strjoin(" ", namespace, sort, name, NULL);
    return g_hash_table_contains(reviewed_items->entries, entry);
}

static bool risks_data(const struct resource_list *resource_list, const struct item *item)
{
    return resource_stores_data(resource_list->resource) &&
           (item->outcome == DATA_DELETED || item->outcome == DATA_UNKNOWN);
}

struct reviewed_items *reviewed_items_of(const struct inventory *inventory)
{
    struct reviewed_items *reviewed_items = reviewed_items_new();
    EACH_ITEM (const struct resource_list, resource_list, inventory->resource_lists) {
        EACH_ITEM (const struct item, item, resource_list->objects) {
            reviewed_items_add_object(reviewed_items, resource_list->namespace, resource_list->resource->id,
                                      item->name);
            if (risks_data(resource_list, item))
                reviewed_items_add_data_at_risk(reviewed_items, resource_list->namespace, item->name);
        }
    }
    EACH_ITEM (const struct resource_list, copies, inventory->copy_lists) /* a step may abandon them */
        EACH_ITEM (const struct item, item, copies->objects)
            reviewed_items_add_object(reviewed_items, copies->namespace, copies->resource->id, item->name);
    EACH_ITEM (const struct unlisted, unlisted, inventory->unlisted)
        EACH_ITEM (const char, namespace, unlisted->namespaces)
            reviewed_items_add_unlisted(reviewed_items, namespace, unlisted->what);
    return reviewed_items;
}

static void add_new_objects(GPtrArray *excess, const struct reviewed_items *reviewed_items,
                            const struct resource_list *resource_list, unsigned counted)
{
    const char *namespace = resource_list->namespace;
    EACH_ITEM (const struct item, item, resource_list->objects) {
        bool counts = !(counted & IGNORE_NEW_OBJECTS) && (!item->is_derived || (counted & COUNT_CONTROLLED));
        if (counts && !has(reviewed_items, namespace, resource_list->resource->id, item->name))
            g_ptr_array_add(excess, g_strdup_printf("%s %s/%s", resource_list->resource->kind, namespace, item->name));
        else if (risks_data(resource_list, item) && !has(reviewed_items, namespace, DATA_AT_RISK, item->name))
            g_ptr_array_add(
                excess, g_strdup_printf("the data of %s %s/%s", resource_list->resource->kind, namespace, item->name));
    }
}

static void add_newly_unlisted(GPtrArray *excess, const struct reviewed_items *reviewed_items,
                               const struct unlisted *unlisted)
{
    const char *what = same(unlisted->what, "*") ? "objects" : unlisted->what;
    EACH_ITEM (const char, namespace, unlisted->namespaces)
        if (!has(reviewed_items, namespace, UNLISTED, unlisted->what) && !has(reviewed_items, namespace, UNLISTED, "*"))
            g_ptr_array_add(excess, g_strdup_printf("unknown %s in %s (%s)", what, namespace, unlisted->why));
}

char *reviewed_items_excess(const struct reviewed_items *reviewed_items, const struct inventory *inventory,
                            unsigned counted)
{
    g_autoptr(GPtrArray) excess = g_ptr_array_new_with_free_func(g_free);
    EACH_ITEM (const struct resource_list, resource_list, inventory->resource_lists)
        add_new_objects(excess, reviewed_items, resource_list, counted);
    EACH_ITEM (const struct unlisted, unlisted, (counted & COUNT_UNLISTED) ? inventory->unlisted : NULL)
        add_newly_unlisted(excess, reviewed_items, unlisted);
    return excess->len ? names_text(excess, MOST_NAMED) : NULL;
}
