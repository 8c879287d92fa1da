#include "present/row_labels.h"

#include "model/forest/hierarchy.h"
#include "model/hnc/inheritance.h"

static gint64 *depths_below(const GArray *rows, const char *key)
{
    g_autofree char *ancestor = g_strndup(key, strlen(key) - strlen(TREE_LABEL_SUFFIX));
    const struct ns *top = forest_node(g_array_index(rows, struct row, 0).ns->forest, ancestor);
    gint64 *depths = g_new(gint64, rows->len);
    for (guint i = 0; i < rows->len; i++) {
        const struct row *row = &g_array_index(rows, struct row, i);
        /* A namespace that is halted for its own reason takes no labels from its parent. */
        if (row->parent < 0 || row->is_deleted || row->ns == top ||
            (row->severity == SEVERITY_ERROR && ns_own_halt(row->ns))) {
            struct ns_labels own = { .ns = row->ns };
            const char *value = ns_labels_lookup_any(key, &own);
            depths[i] = value ? CLAMP(g_ascii_strtoll(value, NULL, 10), 0, G_MAXINT) : -1;
        } else {
            depths[i] = depths[row->parent] + (depths[row->parent] >= 0);
        }
    }
    return depths;
}

const char *row_labels_lookup(const char *key, void *data)
{
    struct row_labels *labels = data;
    if (!g_str_has_suffix(key, TREE_LABEL_SUFFIX))
        return ns_labels_lookup_any(
            key, &(struct ns_labels){ .ns = g_array_index(labels->rows, struct row, labels->index).ns });
    if (!labels->depths)
        labels->depths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    gint64 *depths = g_hash_table_lookup(labels->depths, key);
    if (!depths) {
        depths = depths_below(labels->rows, key);
        g_hash_table_insert(labels->depths, g_strdup(key), depths);
    }
    if (depths[labels->index] < 0)
        return NULL;
    g_snprintf(labels->number, sizeof labels->number, "%" G_GINT64_FORMAT, depths[labels->index]);
    return labels->number;
}

void row_labels_clear(struct row_labels *labels)
{
    g_clear_pointer(&labels->depths, g_hash_table_unref);
}
