#include "present/preview_rows.h"

#include "model/forest/hierarchy.h"

static const struct {
    const char *mark, *own, *below;
    enum role role;
} looks[] = {
    [MARKER_CHANGED] = { "~", "changed", "changes below", ROLE_CHANGED },
    [MARKER_MOVED] = { "~", "moved", "moves below", ROLE_CHANGED },
    [MARKER_NEW] = { "+", "new", "new below", ROLE_ADDED },
    [MARKER_REPLACED] = { "-", "DELETED, then created again", "DELETIONS below", ROLE_REMOVED },
    [MARKER_DELETED] = { "-", "DELETED", "DELETIONS below", ROLE_REMOVED },
};

/* A parent's name, empty for none → the deleted namespaces that are in it now. */
static GHashTable *deleted_by_parent(const struct preview *preview)
{
    GHashTable *table = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    EACH_ITEM (const char, name, preview->deleted) {
        const struct ns *ns = forest_namespace(preview->live, name);
        if (!ns || forest_namespace(preview->forest, name))
            continue;
        const char *parent = ns_outline_parent(ns) ? ns_outline_parent(ns)->name : "";
        if (!g_hash_table_contains(table, parent))
            g_hash_table_insert(table, (char *)parent, g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(table, parent), (void *)ns);
    }
    return table;
}

static void add_deleted_in(GArray *rows, GHashTable *deleted, int parent)
{
    const struct row above =
        parent < 0 ? (struct row){ .name = "", .depth = -1 } : g_array_index(rows, struct row, parent);
    EACH_ITEM (const struct ns, ns, above.anchor ? NULL : g_hash_table_lookup(deleted, above.name)) {
        struct row row = { .ns = ns, .name = ns->name, .depth = above.depth + 1, .parent = parent, .is_deleted = true };
        row.level = parent < 0 ? 0 : above.level + 1;
        row.quota_percent = -1;
        g_array_append_val(rows, row);
        if (parent >= 0)
            g_array_index(rows, struct row, parent).has_children = true;
        add_deleted_in(rows, deleted, (int)rows->len - 1);
    }
}

GArray *rows_with_deleted(GArray *rows, const struct preview *preview)
{
    if (!preview->deleted->len)
        return rows;
    g_autoptr(GHashTable) deleted = deleted_by_parent(preview);
    g_autofree int *positions = g_new(int, rows->len);
    GArray *all = g_array_sized_new(false, false, sizeof(struct row), rows->len + preview->deleted->len);
    for (guint i = 0; i < rows->len; i++) {
        struct row row = g_array_index(rows, struct row, i);
        row.parent = row.parent < 0 ? -1 : positions[row.parent];
        positions[i] = (int)all->len;
        g_array_append_val(all, row);
        add_deleted_in(all, deleted, positions[i]);
    }
    add_deleted_in(all, deleted, -1);
    g_array_unref(rows);
    return all;
}

static struct change_marker marker_of(const struct row *row, const struct preview *preview)
{
    struct change_marker marker = preview && !row->anchor ? preview_marker(preview, row->name)
                                                          : (struct change_marker){ MARKER_NONE, MARKER_NONE };
    marker.gravest_below = row->folded ? marker.gravest_below : MARKER_NONE;
    return marker;
}

const char *marker_glyph(const struct row *row, const struct preview *preview, enum role *role)
{
    struct change_marker marker = marker_of(row, preview);
    *role = looks[MAX(marker.kind, marker.gravest_below)].role;
    return !marker.kind && marker.gravest_below ? looks[MARKER_CHANGED].mark : looks[marker.kind].mark;
}

char *marker_words(const struct row *row, const struct preview *preview)
{
    struct change_marker marker = marker_of(row, preview);
    if (!marker.kind)
        return g_strdup(looks[marker.gravest_below].below);
    const struct ns *now = marker.kind == MARKER_MOVED ? forest_namespace(preview->live, row->name) : NULL;
    const char *from = now ? ns_parent_name(now) : NULL;
    bool hides_deletion = marker.gravest_below >= MARKER_REPLACED && marker.kind < MARKER_REPLACED;
    return g_strconcat(hides_deletion ? looks[marker.gravest_below].below : "", hides_deletion ? ", " : "",
                       looks[marker.kind].own, from ? " from " : NULL, from, NULL);
}
