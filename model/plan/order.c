#include "model/plan/order.h"

#include "model/forest/hierarchy.h"

enum { MOST_PERMUTED = 4 };

static GPtrArray *arrays_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
}

GPtrArray *order_related(const struct change *step, const struct forest *forest)
{

    g_autoptr(GHashTable) by_top = g_hash_table_new(g_str_hash, g_str_equal);
    for (const struct change *part = step; part; part = part->next)
        g_hash_table_insert(by_top, part->namespace, NULL);
    GPtrArray *groups = arrays_new();
    for (const struct change *part = step; part; part = part->next) {
        char *top = part->namespace;
        for (const struct ns *at = forest_namespace(forest, top); at; at = ns_outline_parent(at))
            top = g_hash_table_contains(by_top, at->name) ? (char *)at->name : top;
        if (!g_hash_table_lookup(by_top, top)) {
            g_ptr_array_add(groups, g_ptr_array_new());
            g_hash_table_insert(by_top, top, groups->pdata[groups->len - 1]);
        }
        g_ptr_array_add(g_hash_table_lookup(by_top, top), (void *)part);
    }
    return groups;
}

static int depth_of(const struct change *part, const struct forest *forest)
{
    int depth = 0;
    for (const struct ns *at = forest_namespace(forest, part->namespace); at; at = ns_outline_parent(at))
        depth++;
    return depth;
}

static int highest_first(const void *a, const void *b, void *forest)
{
    return depth_of(*(struct change *const *)a, forest) - depth_of(*(struct change *const *)b, forest);
}

static int deepest_first(const void *a, const void *b, void *forest)
{
    return highest_first(b, a, forest);
}

static void add_permutations(GPtrArray *orders, GPtrArray *order, guint fixed)
{
    if (fixed == order->len)
        g_ptr_array_add(orders, g_ptr_array_copy(order, NULL, NULL));
    for (guint i = fixed; i < order->len; i++) {
        g_autoptr(GPtrArray) next = g_ptr_array_copy(order, NULL, NULL);
        g_ptr_array_insert(next, (int)fixed, g_ptr_array_steal_index(next, i));
        add_permutations(orders, next, fixed + 1);
    }
}

GPtrArray *order_alternatives(const GPtrArray *related, const struct forest *forest)
{
    GPtrArray *orders = arrays_new();
    GCompareDataFunc sorts[] = { deepest_first, highest_first };
    for (size_t i = 0; i < G_N_ELEMENTS(sorts); i++) {
        g_ptr_array_add(orders, g_ptr_array_copy((GPtrArray *)related, NULL, NULL));
        g_ptr_array_sort_with_data(orders->pdata[i], sorts[i], (void *)forest);
    }
    if (related->len <= MOST_PERMUTED)
        add_permutations(orders, orders->pdata[0], 0);
    return orders;
}
