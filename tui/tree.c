#include "tui/tree.h"

#include "model/forest/hierarchy.h"
#include "present/columns.h"
#include "present/preview_rows.h"
#include "present/text.h"

enum { LEVELS_FIRST_UNFOLDED = 4 };

static GHashTable *name_set(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

struct tree *tree_new(struct session *session)
{
    struct tree *tree = g_new0(struct tree, 1);
    tree->session = session;
    tree->rows = g_array_new(false, false, sizeof(struct row));
    tree->shown = g_array_new(false, false, sizeof(int));
    tree->built_for = G_MAXUINT64;
    tree->folded = name_set();
    tree->marked = name_set();
    tree->lit = name_set();
    tree->order = g_strdup(column_names[COLUMN_NAME]);
    tree_set_columns(tree, (const char *[]){ column_names[COLUMN_KIND], NULL });
    return tree;
}

static void drop_filter(struct tree *tree)
{
    g_clear_pointer(&tree->filter, g_free);
    g_clear_pointer(&tree->parsed, filter_free);
    g_clear_error(&tree->filter_error);
}

void tree_free(struct tree *tree)
{
    if (!tree)
        return;
    g_array_unref(tree->rows);
    g_array_unref(tree->shown);
    g_hash_table_unref(tree->folded);
    g_hash_table_unref(tree->marked);
    g_hash_table_unref(tree->lit);
    g_free(tree->cursor_name);
    g_free(tree->cursor_holder);
    g_free(tree->awaited);
    drop_filter(tree);
    g_strfreev(tree->columns);
    g_clear_pointer(&tree->column_needs, g_array_unref);
    g_free(tree->order);
    g_free(tree);
}

static struct row *row_of(const struct tree *tree, int index)
{
    return &g_array_index(tree->rows, struct row, index);
}

const struct row *tree_row_at(const struct tree *tree, int position)
{
    return position >= 0 && position < (int)tree->shown->len ? row_of(tree, g_array_index(tree->shown, int, position))
                                                             : NULL;
}

static void remember(struct tree *tree, const struct row *row)
{
    g_free(tree->cursor_name);
    g_free(tree->cursor_holder);
    tree->cursor_name = g_strdup(row ? row_name(row) : NULL);
    tree->cursor_holder = g_strdup(row && row->anchor ? row->ns->name : NULL);
}

static int find_row(const struct tree *tree, const char *name, const char *holder)
{
    const struct ns *ns = forest_namespace(session_forest(tree->session), holder ? holder : name);
    ns = ns ? ns : forest_namespace(tree->session->source->forest, holder ? holder : name);
    for (int i = 0; ns && i < (int)tree->rows->len; i++) {
        const struct row *row = row_of(tree, i);
        if (row->ns == ns && (holder ? row->anchor && same(row->anchor->name, name) : !row->anchor))
            return i;
    }
    return -1;
}

/* Folds everything, then unfolds for as long as the tree fits the screen, starting with the way to each error. */
static void choose_first_folds(struct tree *tree)
{
    int count = (int)tree->rows->len;
    g_autofree int *children = g_new0(int, count + 1);
    for (int i = 0; i < count; i++) {
        children[row_of(tree, i)->parent + 1]++;
        row_of(tree, i)->folded = count > tree->area.height && row_of(tree, i)->has_children;
    }
    if (children[0] == 1)
        row_of(tree, 0)->folded = false; /* a lone root would hide everything */
    int room = tree->area.height - children[0] - (children[0] == 1 ? children[1] : 0);
    for (int pass = -1; pass < LEVELS_FIRST_UNFOLDED; pass++) {
        for (int i = 0; i < count; i++) {
            struct row *row = row_of(tree, i);
            bool its_turn = pass < 0 ? row->worst_below >= SEVERITY_HALTED : row->depth == pass;
            if (!row->folded || !its_turn || children[i + 1] > room ||
                (row->parent >= 0 && row_of(tree, row->parent)->folded))
                continue;
            row->folded = false;
            room -= children[i + 1];
        }
    }
    for (int i = 0; i < count; i++)
        if (row_of(tree, i)->folded)
            g_hash_table_add(tree->folded, g_strdup(row_of(tree, i)->ns->name));
}

/* A filter shows its matches and their ancestors, whatever is folded. */
static void hide_unmatched(struct tree *tree)
{
    struct matches matches = { .best = -1 };
    tree->matched_at = g_get_real_time() / G_USEC_PER_SEC;
    if (tree->parsed) {
        g_clear_error(&tree->filter_error);
        filter_match(tree->parsed, tree->rows, tree->matched_at, &matches, &tree->filter_error);
    }
    for (int i = 0; !tree->parsed && i < (int)tree->rows->len; i++)
        row_of(tree, i)->matches = false;
    if (matches.best >= 0 && tree->filter_is_new)
        remember(tree, row_of(tree, matches.best));
    tree->filter_is_new &= !tree->rows->len;
    tree->match_count = matches.count;
    tree->lacks_ages = matches.lacks_ages;
    rows_hide_unmatched(tree->rows);
    for (int i = 0; i < (int)tree->rows->len; i++) {
        struct row *row = row_of(tree, i);
        row->folded = row->has_children;
        if (!row->hidden && row->parent >= 0)
            row_of(tree, row->parent)->folded = false;
    }
}

static void hide_folded(struct tree *tree)
{
    for (int i = 0; i < (int)tree->rows->len; i++) {
        struct row *row = row_of(tree, i);
        const struct row *above = row->parent < 0 ? NULL : row_of(tree, row->parent);
        row->matches = false;
        row->hidden = above && (above->hidden || above->folded);
        row->folded = row->has_children && !row->hidden && g_hash_table_contains(tree->folded, row->ns->name);
    }
}

/* For each row, whether a problem lies below it, and whether one lies at or below it. */
static void find_problems(const struct tree *tree, bool *below, bool *within)
{
    g_autoptr(GHashTable) with_problem = g_hash_table_new(g_str_hash, g_str_equal);
    EACH_ITEM (const struct diagnostic, problem, session_problems(tree->session))
        g_hash_table_add(with_problem, problem->namespace);
    for (int i = (int)tree->rows->len; i-- > 0;) {
        const struct row *row = row_of(tree, i);
        within[i] = below[i] || row->anchor || g_hash_table_contains(with_problem, row->name);
        if (within[i] && row->parent >= 0)
            below[row->parent] = true;
    }
}

/* Nobody unfolds or scrolls on the wall, so it unfolds down to each problem, and hides healthy rows if it must. */
static void arrange_for_wall(struct tree *tree)
{
    int count = (int)tree->rows->len;
    g_autofree bool *below = g_new0(bool, count);
    g_autofree bool *within = g_new0(bool, count);
    find_problems(tree, below, within);
    int shown = 0;
    bool overflows = false;
    for (int i = 0; i < count; i++) {
        struct row *row = row_of(tree, i);
        const struct row *above = row->parent < 0 ? NULL : row_of(tree, row->parent);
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

static void arrange(struct tree *tree)
{
    tree->match_count = 0;
    if (tree->filter)
        hide_unmatched(tree);
    else
        hide_folded(tree);
    if (tree->on_wall && !tree->filter)
        arrange_for_wall(tree);
    rows_connect(tree->rows);

    int kept = find_row(tree, tree->cursor_name, tree->cursor_holder);
    while (kept >= 0 && row_of(tree, kept)->hidden)
        kept = row_of(tree, kept)->parent;
    int screen_row = tree->cursor - tree->top;
    g_array_set_size(tree->shown, 0);
    for (int i = 0; i < (int)tree->rows->len; i++) {
        if (row_of(tree, i)->hidden)
            continue;
        tree->cursor = i == kept ? (int)tree->shown->len : tree->cursor;
        g_array_append_val(tree->shown, i);
    }
    tree->cursor = CLAMP(tree->cursor, 0, MAX((int)tree->shown->len - 1, 0));
    tree->top = tree->top ? tree->cursor - screen_row : 0;
    if (tree->shown->len)
        remember(tree, tree_row_at(tree, tree->cursor));
    tree->needs_arranging = false;
}

/* Hidden rows count too, so that the columns stay where they are. */
static int widest_name(const struct tree *tree)
{
    int width = 0;
    for (int i = 0; i < (int)tree->rows->len; i++) {
        const struct row *row = row_of(tree, i);
        if (i + NAMES_PREFETCHED < (int)tree->rows->len)
            __builtin_prefetch(row[NAMES_PREFETCHED].name);
        width =
            MAX(width, 2 * MIN(row->depth, LEVELS_DRAWN) + (int)strlen(row_name(row)) + (row->has_children ? 6 : 0));
    }
    return width;
}

static gboolean is_gone(void *name, void *value G_GNUC_UNUSED, void *forest)
{
    return !forest_namespace(forest, name);
}

static void reveal_row(struct tree *tree, int index)
{
    if (tree->filter && row_of(tree, index)->hidden)
        drop_filter(tree);
    for (int at = row_of(tree, index)->parent; at >= 0; at = row_of(tree, at)->parent)
        g_hash_table_remove(tree->folded, row_of(tree, at)->ns->name);
    remember(tree, row_of(tree, index));
    arrange(tree);
}

static bool is_sorted(const struct tree *tree)
{
    return !same(tree->order, column_names[COLUMN_NAME]);
}

/* Labels, bindings and cascading change without any revision of their own. */
static bool shows_details(const struct tree *tree)
{
    for (char **column = tree->columns; *column; column++)
        if (column_label(*column) || column_kind_of(*column) == COLUMN_CASCADE)
            return true;
    return is_sorted(tree) || (tree->parsed && !filter_is_of_names(tree->parsed));
}

static void build_rows(struct tree *tree)
{
    const struct session *session = tree->session;
    g_array_unref(tree->rows);
    tree->rows = rows_build(session_forest(session), (const char *const *)session->roots);
    if (session_preview(session))
        tree->rows = rows_with_deleted(tree->rows, session_preview(session));
    tree->name_width = widest_name(tree);
    tree->built_for = session_outline_revision(session);
    g_hash_table_foreach_remove(tree->marked, is_gone, (void *)session_forest(session));
}

static void follow_forest(struct tree *tree)
{
    const struct session *session = tree->session;
    const struct forest *forest = session_forest(session);
    guint64 marks = forest->condition_revision + forest->quota_revision;
    bool is_outdated = session->source->has_tree && tree->built_for != session_outline_revision(session);
    bool has_news = tree->synced_for != session_forest_revision(session) && shows_details(tree);
    if (is_outdated)
        build_rows(tree);
    else if (tree->quotas_for != forest->quota_revision)
        rows_read_quotas(tree->rows);
    bool has_new_problems = tree->marked_for != session_problems_revision(session);
    if (is_outdated || has_new_problems)
        rows_mark(tree->rows, session_problems(session));
    else if (has_news || tree->assessed_for != marks)
        rows_assess(tree->rows);
    tree->marked_for = session_problems_revision(session);
    tree->quotas_for = forest->quota_revision;
    tree->assessed_for = marks;
    if (is_outdated || has_news || (has_new_problems && shows_details(tree))) {
        tree->synced_for = session_forest_revision(session);
        tree->needs_sorting |= is_sorted(tree);
        tree->needs_arranging = true;
        g_clear_pointer(&tree->column_needs, g_array_unref);
    }
    if (tree->needs_sorting)
        rows_sort(tree->rows, tree->order);
    tree->needs_arranging |= tree->needs_sorting;
    tree->needs_sorting = false;
    if (!tree->column_needs)
        tree->column_needs = columns_measure((const char *const *)tree->columns, tree->rows);
}

void tree_sync(struct tree *tree)
{
    const struct session *session = tree->session;
    const struct source *source = session->source;
    follow_forest(tree);
    tree->needs_arranging |=
        tree->parsed && filter_asks_age(tree->parsed) && tree->matched_at != g_get_real_time() / G_USEC_PER_SEC;
    if (source->has_tree && !tree->has_first_folds && tree->area.height) {
        choose_first_folds(tree);
        tree->has_first_folds = tree->needs_arranging = true;
    }
    guint64 walled_for = session->problems.revision << 16 | (guint)tree->area.height;
    tree->needs_arranging |= tree->on_wall && tree->walled_for != walled_for;
    tree->walled_for = walled_for;
    if (tree->needs_arranging)
        arrange(tree);
    int awaited = tree->awaited ? find_row(tree, tree->awaited, NULL) : -1;
    if (awaited >= 0) {
        g_clear_pointer(&tree->awaited, g_free);
        reveal_row(tree, awaited);
    }
}

const struct row *tree_cursor(struct tree *tree)
{
    tree_sync(tree);
    return tree_row_at(tree, tree->cursor);
}

void tree_move(struct tree *tree, int rows)
{
    tree_sync(tree);
    if (!tree->shown->len)
        return;
    tree->cursor = CLAMP(tree->cursor + rows, 0, (int)tree->shown->len - 1);
    remember(tree, tree_row_at(tree, tree->cursor));
}

bool tree_reveal(struct tree *tree, const char *namespace)
{
    tree_sync(tree);
    int index = find_row(tree, namespace, NULL);
    if (index >= 0)
        reveal_row(tree, index);
    return index >= 0;
}

bool tree_next_problem(struct tree *tree, int step)
{
    if (!tree_cursor(tree))
        return false;
    int count = (int)tree->rows->len;
    int start = g_array_index(tree->shown, int, tree->cursor);
    for (int distance = 1; distance <= count; distance++) {
        int index = (start + step * distance + count) % count;
        if (row_has_own_problem(row_of(tree, index))) {
            reveal_row(tree, index);
            return true;
        }
    }
    return false;
}

void tree_set_folded(struct tree *tree, const struct row *row, bool folded)
{
    if (tree->filter)
        tree_set_filter(tree, NULL); /* which would otherwise go on hiding the children */
    if (folded)
        g_hash_table_add(tree->folded, g_strdup(row->ns->name));
    else
        g_hash_table_remove(tree->folded, row->ns->name);
    tree->needs_arranging = true;
}

void tree_unfold_below(struct tree *tree, const char *namespace)
{
    drop_filter(tree);
    if (!tree_reveal(tree, namespace))
        return;
    g_autoptr(GPtrArray) subtree = ns_subtree(tree_cursor(tree)->ns);
    EACH_ITEM (const struct ns, ns, subtree)
        g_hash_table_remove(tree->folded, ns->name);
    arrange(tree);
    tree->top = tree->cursor;
}

void tree_toggle_all_folds(struct tree *tree)
{
    tree_set_filter(tree, NULL);
    tree_sync(tree);
    bool any_folded = false;
    for (int i = 0; i < (int)tree->rows->len; i++)
        any_folded |= row_of(tree, i)->folded;
    g_hash_table_remove_all(tree->folded);
    for (int i = 0; i < (int)tree->rows->len && !any_folded; i++)
        if (row_of(tree, i)->has_children)
            tree_set_folded(tree, row_of(tree, i), true);
    tree->needs_arranging = true;
}

void tree_set_filters(struct tree *tree, const char *terms, const char *selector)
{
    bool has_terms = terms && terms[strspn(terms, " ")];
    char *text = selector ? g_strjoin(" ", "-l", selector, terms, NULL) : g_strdup(has_terms ? terms : NULL);
    drop_filter(tree);
    tree->filter = text;
    tree->parsed = text ? filter_parse(terms, selector, &tree->filter_error) : NULL;
    tree->filter_is_new = tree->needs_arranging = true;
    tree->top = 0;
    follow_forest(tree);
    int kept = tree->filter ? -1 : find_row(tree, tree->cursor_name, tree->cursor_holder);
    if (kept >= 0)
        reveal_row(tree, kept);
    else
        arrange(tree);
}

void tree_set_filter(struct tree *tree, const char *filter)
{
    tree_set_filters(tree, filter, NULL);
}

/* This and tree_set_order leave the work to tree_sync, because the rows may point into a forest that has changed. */
void tree_set_columns(struct tree *tree, const char *const *columns)
{
    g_strfreev(tree->columns);
    tree->columns = g_strdupv((char **)columns);
    g_clear_pointer(&tree->column_needs, g_array_unref);
}

void tree_set_order(struct tree *tree, const char *order)
{
    text_replace(&tree->order, g_strdup(order));
    tree->needs_sorting = true;
}

const char *tree_order_sign(const struct tree *tree, const char *column)
{
    if (!is_sorted(tree) || !same(order_column(tree->order), column))
        return "";
    return *tree->order == '-' ? "↓" : "↑";
}

bool tree_follows_clock(const struct tree *tree)
{
    return g_strv_contains((const char *const *)tree->columns, column_names[COLUMN_AGE]) ||
           (tree->parsed && filter_asks_age(tree->parsed));
}

void tree_set_wall(struct tree *tree, bool on_wall)
{
    tree->needs_arranging |= tree->on_wall != on_wall;
    tree->on_wall = on_wall;
}

GStrv tree_targets(struct tree *tree)
{
    const struct row *cursor = tree_cursor(tree);
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    g_autoptr(GList) marked = g_list_sort(g_hash_table_get_keys(tree->marked), (GCompareFunc)strcmp);
    for (const GList *at = marked; at; at = at->next)
        g_strv_builder_add(names, at->data);
    if (!marked && cursor && !cursor->anchor)
        g_strv_builder_add(names, cursor->ns->name);
    return g_strv_builder_end(names);
}
