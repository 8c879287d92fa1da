#include "present/future_rows.h"

#include "model/forest/hierarchy.h"

static const struct {
    const char *mark, *own, *below;
    enum role role;
} looks[] = {
    [FATE_CHANGED] = { "~", "changed", "changes below", ROLE_KEY },
    [FATE_MOVED] = { "~", "moved", "moves below", ROLE_KEY },
    [FATE_NEW] = { "+", "new", "new below", ROLE_OK },
    [FATE_REPLACED] = { "-", "DELETED, then made again", "DELETIONS below", ROLE_ERROR },
    [FATE_DELETED] = { "-", "DELETED", "DELETIONS below", ROLE_ERROR },
};

/* A parent's name, empty for none → the deleted namespaces that are in it now. */
static GHashTable *deleted_by_parent(const struct future *future)
{
    GHashTable *table = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    EACH_ITEM (const char, name, future->deleted) {
        const struct ns *ns = forest_namespace(future->live, name);
        if (!ns || forest_namespace(future->forest, name))
            continue;
        char *parent = ns_outline_parent(ns) ? ns_outline_parent(ns)->name : "";
        if (!g_hash_table_contains(table, parent))
            g_hash_table_insert(table, parent, g_ptr_array_new());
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

GArray *rows_with_deleted(GArray *rows, const struct future *future)
{
    if (!future->deleted->len)
        return rows;
    g_autoptr(GHashTable) deleted = deleted_by_parent(future);
    g_autofree int *positions = g_new(int, rows->len);
    GArray *all = g_array_sized_new(false, false, sizeof(struct row), rows->len + future->deleted->len);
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

static struct fate fate_of(const struct row *row, const struct future *future)
{
    struct fate fate = future && !row->anchor ? future_fate(future, row->name) : (struct fate){ FATE_NONE, FATE_NONE };
    fate.gravest_below = row->folded ? fate.gravest_below : FATE_NONE;
    return fate;
}

const char *fate_mark(const struct row *row, const struct future *future, enum role *role)
{
    struct fate fate = fate_of(row, future);
    *role = looks[MAX(fate.kind, fate.gravest_below)].role;
    return !fate.kind && fate.gravest_below ? looks[FATE_CHANGED].mark : looks[fate.kind].mark;
}

char *fate_words(const struct row *row, const struct future *future)
{
    struct fate fate = fate_of(row, future);
    if (!fate.kind)
        return g_strdup(looks[fate.gravest_below].below);
    const struct ns *now = fate.kind == FATE_MOVED ? forest_namespace(future->live, row->name) : NULL;
    const char *from = now ? ns_parent_name(now) : NULL;
    bool hides_deletion = fate.gravest_below >= FATE_REPLACED && fate.kind < FATE_REPLACED;
    return g_strconcat(hides_deletion ? looks[fate.gravest_below].below : "", hides_deletion ? ", " : "",
                       looks[fate.kind].own, from ? " from " : NULL, from, NULL);
}
