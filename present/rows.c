#include "present/rows.h"

#include "model/forest/hierarchy.h"
#include "model/hnc/quota.h"

enum { ROWS_PREFETCHED = 8 };

static void add_bad_anchors(GArray *rows, int holder)
{
    const struct row held_by = g_array_index(rows, struct row, holder);
    EACH_VALUE (const struct object, anchor, held_by.ns->unmanaged ? NULL : held_by.ns->anchors) {
        if (same(anchor->state, STATE_OK) || anchor->deleting ||
            same(anchor_shown_state(held_by.ns->forest, anchor), STATE_OK))
            continue;
        g_array_append_val(rows, ((struct row){ .ns = held_by.ns,
                                                .anchor = anchor,
                                                .name = anchor->name,
                                                .depth = held_by.depth + 1,
                                                .parent = holder }));
    }
}

static int level_of(const struct ns *ns)
{
    int level = 0;
    while ((ns = ns_outline_parent(ns)))
        level++;
    return level;
}

GArray *rows_build(const struct forest *forest, const char *const *roots)
{
    g_autoptr(GArray) outline = forest_outline(forest, roots);
    GArray *rows = g_array_sized_new(false, false, sizeof(struct row), outline->len + 16);
    int parent = -1;
    for (guint i = 0; i < outline->len; i++) {
        const struct outline_row *entry = &g_array_index(outline, struct outline_row, i);
        while (parent >= 0 && g_array_index(rows, struct row, parent).depth >= entry->depth)
            parent = g_array_index(rows, struct row, parent).parent;
        struct row row = { .ns = entry->ns, .name = entry->ns->name, .depth = entry->depth, .parent = parent };
        row.level = parent < 0 ? level_of(row.ns) : g_array_index(rows, struct row, parent).level + 1;
        g_array_append_val(rows, row);
        parent = (int)rows->len - 1;
        if (entry->ns->anchors_not_ok)
            add_bad_anchors(rows, parent);
    }
    for (guint i = rows->len; i-- > 0;) {
        const struct row *row = &g_array_index(rows, struct row, i);
        if (row->parent < 0)
            continue;
        struct row *above = &g_array_index(rows, struct row, row->parent);
        above->has_children = true;
        above->below += row->below + (row->anchor ? 0 : 1);
    }
    rows_read_quotas(rows);
    rows_assess(rows);
    return rows;
}

static void read_quota(struct row *row)
{
    struct limit fullest;
    bool is_known = !row->anchor && !row->is_deleted && ns_fullest_limit(row->ns, &fullest);
    row->quota_percent = (gint16)(is_known ? limit_percent(&fullest) : -1);
}

void rows_read_quotas(GArray *rows)
{
    for (guint i = 0; i < rows->len; i++)
        read_quota(&g_array_index(rows, struct row, i));
}

/* `above` is the row of its parent, or NULL. */
static void assess(struct row *row, const struct row *above)
{
    const struct ns *ns = row->ns;
    row->severity = row->anchor ? SEVERITY_WARNING : ns_status(ns).severity;
    if (row->quota_percent >= NEARLY_FULL_PERCENT)
        row->severity = MAX(row->severity, SEVERITY_WARNING);
    row->worst_below = SEVERITY_NONE;
    if (above)
        row->cascades =
            (above->cascades && ns_inherits_from(ns)) || (ns->hierarchy && ns->hierarchy->cascade && !ns->unmanaged);
    else
        row->cascades = ns_cascade_source(ns) != NULL;
}

struct row row_alone(const struct ns *ns)
{
    struct row row = { .ns = ns, .name = ns->name, .level = level_of(ns), .parent = -1 };
    g_autoptr(GPtrArray) subtree = g_ptr_array_new();
    g_ptr_array_add(subtree, (void *)ns);
    EACH_ITEM (const struct ns, member, subtree)
        EACH_VALUE (struct ns, child, member->children)
            if (ns_outline_parent(child))
                g_ptr_array_add(subtree, child);
    row.below = (int)subtree->len - 1;
    read_quota(&row);
    assess(&row, NULL);
    return row;
}

void rows_assess(GArray *rows)
{
    for (guint i = 0; i < rows->len; i++) {
        struct row *row = &g_array_index(rows, struct row, i);
        if (i + 2 * ROWS_PREFETCHED < rows->len) {
            __builtin_prefetch(&row[2 * ROWS_PREFETCHED].ns->hierarchy);
            __builtin_prefetch(row[ROWS_PREFETCHED].ns->hierarchy);
        }
        if (!row->is_deleted)
            assess(row, row->parent < 0 ? NULL : &g_array_index(rows, struct row, row->parent));
    }
    for (guint i = rows->len; i-- > 0;) {
        const struct row *row = &g_array_index(rows, struct row, i);
        if (row->parent < 0)
            continue;
        struct row *above = &g_array_index(rows, struct row, row->parent);
        above->worst_below = MAX(above->worst_below, MAX(row->severity, row->worst_below));
    }
}

const char *row_name(const struct row *row)
{
    return row->name;
}

void rows_hide_unmatched(GArray *rows)
{
    for (guint i = 0; i < rows->len; i++)
        g_array_index(rows, struct row, i).hidden = !g_array_index(rows, struct row, i).matches;
    for (guint i = rows->len; i-- > 0;) {
        const struct row *row = &g_array_index(rows, struct row, i);
        if (!row->hidden && row->parent >= 0)
            g_array_index(rows, struct row, row->parent).hidden = false;
    }
}

void rows_connect(GArray *rows)
{
    g_autofree bool *has_later_child = g_new0(bool, rows->len + 1);
    for (guint i = rows->len; i-- > 0;) {
        struct row *row = &g_array_index(rows, struct row, i);
        row->last = !has_later_child[row->parent + 1];
        has_later_child[row->parent + 1] |= !row->hidden;
    }
}

char *row_lines(const GArray *rows, int index, int most_levels)
{
    const struct row *row = &g_array_index(rows, struct row, index);
    GString *lines = g_string_new(NULL);
    if (row->depth > 0)
        g_string_append(lines, row->last ? "└─" : "├─");
    const struct row *above = row;
    for (int level = 1; level < MIN(row->depth, most_levels); level++) {
        above = &g_array_index(rows, struct row, above->parent);
        g_string_prepend(lines, above->last ? "  " : "│ ");
    }
    if (row->depth > most_levels) {
        g_autofree char *depth = g_strdup_printf("…%d ", row->depth);
        g_string_prepend(lines, depth);
    }
    return g_string_free(lines, false);
}
