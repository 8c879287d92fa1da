#include "client/recovery/inventory.h"

#include "model/forest/names.h"

#define DATA_AT_RISK "(data)"
#define UNLISTED "(unlisted)"

enum { MOST_NAMED = 5 };

struct inventory {
    GHashTable *entries; /* "NAMESPACE SORT NAME", where the sort is a resource or one of the above */
};

struct inventory *inventory_new(void)
{
    struct inventory *inventory = g_new(struct inventory, 1);
    inventory->entries = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return inventory;
}

void inventory_free(struct inventory *inventory)
{
    if (inventory)
        g_hash_table_unref(inventory->entries);
    g_free(inventory);
}

void inventory_add_object(struct inventory *inventory, const char *namespace, const char *resource, const char *name)
{
    if (namespace && resource && name)
        g_hash_table_add(inventory->entries, g_strjoin(" ", namespace, resource, name, NULL));
}

void inventory_add_data_at_risk(struct inventory *inventory, const char *namespace, const char *claim)
{
    inventory_add_object(inventory, namespace, DATA_AT_RISK, claim);
}

void inventory_add_unlisted(struct inventory *inventory, const char *namespace, const char *what)
{
    inventory_add_object(inventory, namespace, UNLISTED, what);
}

static bool has(const struct inventory *inventory, const char *namespace, const char *sort, const char *name)
{
    g_autofree char *entry = g_strjoin(" ", namespace, sort, name, NULL);
    return g_hash_table_contains(inventory->entries, entry);
}

static bool risks_data(const struct holding *holding, const struct held *held)
{
    return same(holding->resource->id, CLAIMS) && (held->fate == DATA_DELETED || held->fate == DATA_UNKNOWN);
}

struct inventory *inventory_of(const struct contents *contents)
{
    struct inventory *inventory = inventory_new();
    EACH_ITEM (const struct holding, holding, contents->holdings) {
        EACH_ITEM (const struct held, held, holding->objects) {
            inventory_add_object(inventory, holding->namespace, holding->resource->id, held->name);
            if (risks_data(holding, held))
                inventory_add_data_at_risk(inventory, holding->namespace, held->name);
        }
    }
    EACH_ITEM (const struct unlisted, unlisted, contents->unlisted)
        EACH_ITEM (const char, namespace, unlisted->namespaces)
            inventory_add_unlisted(inventory, namespace, unlisted->what);
    return inventory;
}

/* A controller may make a claim again, but not its data. */
static void add_new_objects(GPtrArray *excess, const struct inventory *inventory, const struct holding *holding,
                            unsigned counted)
{
    const char *namespace = holding->namespace;
    EACH_ITEM (const struct held, held, holding->objects) {
        bool counts = !held->is_controlled || (counted & COUNT_CONTROLLED);
        if (counts && !has(inventory, namespace, holding->resource->id, held->name))
            g_ptr_array_add(excess, g_strdup_printf("%s %s/%s", holding->resource->kind, namespace, held->name));
        else if (risks_data(holding, held) && !has(inventory, namespace, DATA_AT_RISK, held->name))
            g_ptr_array_add(excess, g_strdup_printf("the data of the claim %s/%s", namespace, held->name));
    }
}

static void add_newly_unlisted(GPtrArray *excess, const struct inventory *inventory, const struct unlisted *unlisted)
{
    const char *what = same(unlisted->what, "*") ? "objects" : unlisted->what;
    EACH_ITEM (const char, namespace, unlisted->namespaces)
        if (!has(inventory, namespace, UNLISTED, unlisted->what) && !has(inventory, namespace, UNLISTED, "*"))
            g_ptr_array_add(excess, g_strdup_printf("unknown %s in %s (%s)", what, namespace, unlisted->why));
}

char *inventory_excess(const struct inventory *inventory, const struct contents *contents, unsigned counted)
{
    g_autoptr(GPtrArray) excess = g_ptr_array_new_with_free_func(g_free);
    EACH_ITEM (const struct holding, holding, contents->holdings)
        add_new_objects(excess, inventory, holding, counted);
    EACH_ITEM (const struct unlisted, unlisted, (counted & COUNT_UNLISTED) ? contents->unlisted : NULL)
        add_newly_unlisted(excess, inventory, unlisted);
    return excess->len ? names_text(excess, MOST_NAMED) : NULL;
}
