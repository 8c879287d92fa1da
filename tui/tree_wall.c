/* On the wall nobody unfolds or scrolls, so the tree itself makes room for its problems. */
#include "tui/tree.h"

static struct row *row_of(const struct tree *tree, int index)
{
    return index < 0 ? NULL : &g_array_index(tree->rows, struct row, index);
}

/* For each row, whether a problem lies below it, and whether one lies at or below it. */
static void find_problems(const struct tree *tree, bool *below, bool *within)
{
    g_autoptr(GHashTable) troubled = g_hash_table_new(g_str_hash, g_str_equal);
    EACH_ITEM (const struct diagnostic, problem, session_problems(tree->session))
        g_hash_table_add(troubled, problem->namespace);
    for (int i = (int)tree->rows->len; i-- > 0;) {
        const struct row *row = row_of(tree, i);
        within[i] = below[i] || row->anchor || g_hash_table_contains(troubled, row->name);
        if (within[i] && row->parent >= 0)
            below[row->parent] = true;
    }
}

void tree_arrange_for_wall(struct tree *tree)
{
    int count = (int)tree->rows->len;
    g_autofree bool *below = g_new0(bool, count);
    g_autofree bool *within = g_new0(bool, count);
    find_problems(tree, below, within);
    int shown = 0;
    bool overflows = false;
    for (int i = 0; i < count; i++) {
        struct row *row = row_of(tree, i);
        const struct row *above = row_of(tree, row->parent);
        row->hidden = (above && (above->hidden || above->folded)) || (row->ns->unmanaged && !within[i]);
        row->folded = row->has_children && !below[i] && g_hash_table_contains(tree->folded, row->name);
        shown += !row->hidden;
        overflows |= within[i] && shown > tree->area.height;
    }
    for (int i = 0; overflows && i < count; i++) {
        row_of(tree, i)->hidden = !within[i];
        row_of(tree, i)->folded = row_of(tree, i)->has_children && !below[i];
    }
}
