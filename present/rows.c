#include "present/rows.h"

#include "model/forest/hierarchy.h"
#include "model/hnc/progress.h"
#include "model/hnc/quota.h"

enum { ROWS_PREFETCHED = 8 };

static void add_bad_anchors(GArray *rows, int parent)
{
    const struct row above = g_array_index(rows, struct row, parent);
    EACH_VALUE (const struct object, anchor, above.ns->unmanaged ? NULL : above.ns->anchors) {
        if (same(anchor->state, STATE_OK) || anchor->deleting ||
            same(anchor_shown_state(above.ns->forest, anchor), STATE_OK))
            continue;
        g_array_append_val(
            rows,
            ((struct row){
                .ns = above.ns, .anchor = anchor, .name = anchor->name, .depth = above.depth + 1, .parent = parent }));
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

enum severity code_severity(const struct code *code)
{
    if (code == &CODE_ANCESTOR_HALT_ACTIVITIES)
        return SEVERITY_HALTED;
    if (!code)
        return SEVERITY_NONE;
    return code->level == LEVEL_ERROR ? SEVERITY_ERROR : SEVERITY_WARNING;
}

const struct code *row_anchor_code(const struct row *row)
{
    return row->anchor ? anchor_code(row->ns->forest, row->anchor) : NULL;
}

const struct code *row_quota_code(const struct row *row)
{
    if (row->quota_percent < NEARLY_FULL_PERCENT)
        return NULL;
    return row->quota_percent < 100 ? &CODE_QUOTA_NEARLY_FULL : &CODE_QUOTA_FULL;
}

/* Apart from a halt. */
static enum severity other_severity(const struct row *row)
{
    if (row->anchor)
        return code_severity(row_anchor_code(row));
    enum severity configuration = code_severity(ns_condition_code(row->ns, BAD_CONFIGURATION));
    enum severity rest = code_severity(row->problem ? row->problem : row_quota_code(row));
    return MAX(configuration, rest);
}

bool row_has_own_problem(const struct row *row)
{
    return row->severity == SEVERITY_HALTED ? row->depth == 0 || other_severity(row) != SEVERITY_NONE
                                            : row->severity != SEVERITY_NONE;
}

/* `above` is the row of its parent, or NULL. */
static void assess(struct row *row, const struct row *above)
{
    const struct ns *ns = row->ns;
    enum severity halt = row->anchor ? SEVERITY_NONE : code_severity(ns_condition_code(ns, ACTIVITIES_HALTED));
    enum severity other = other_severity(row);
    row->severity = MAX(halt, other);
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

static bool is_about_bad_anchor(const struct diagnostic *problem)
{
    return problem->fix == FIX_DELETE_ANCHOR;
}

bool row_explains(const struct row *row, const struct diagnostic *problem)
{
    if (!same(problem->namespace, row->ns->name))
        return row->ns->in_cycle && !row->anchor && problem->code == &CODE_IN_CYCLE &&
               ns_is_within(row->ns, forest_node(row->ns->forest, problem->namespace));
    if (!row->anchor)
        return !is_about_bad_anchor(problem);
    if (is_about_bad_anchor(problem))
        return same(problem->object->name, row->name);
    return (problem->code == &CODE_ANCHOR_PENDING || problem->code == &CODE_ANCHOR_UNATTENDED) &&
           anchor_is_pending(row->ns->forest, row->anchor);
}

/* Those that rows work out for themselves. A list that is out of date must not bring them back. */
static bool marks_itself(const struct diagnostic *problem)
{
    const struct code *const codes[] = { &CODE_ANCHOR_PENDING, &CODE_CONDITION_PENDING, &CODE_QUOTA_FULL,
                                         &CODE_QUOTA_NEARLY_FULL, &CODE_SUBNAMESPACE_ANCHOR_MISSING };
    for (size_t i = 0; i < G_N_ELEMENTS(codes); i++)
        if (problem->code == codes[i])
            return true;
    bool is_halt = problem->fix != FIX_DROP_KEY && problem->object && problem->object->resource == &HIERARCHIES;
    return is_halt || problem->fix == FIX_DROP_REFUSED_KEYS || is_about_bad_anchor(problem);
}

void rows_mark(GArray *rows, const GPtrArray *problems)
{
    g_autoptr(GHashTable) worst = g_hash_table_new(g_str_hash, g_str_equal);
    EACH_ITEM (const struct diagnostic, problem, problems)
        if (!marks_itself(problem) && !g_hash_table_contains(worst, problem->namespace))
            g_hash_table_insert(worst, problem->namespace, (void *)problem->code);
    for (guint i = 0; i < rows->len; i++) {
        struct row *row = &g_array_index(rows, struct row, i);
        bool can_have_one = g_hash_table_size(worst) && !row->anchor && !row->is_deleted;
        row->problem = can_have_one ? g_hash_table_lookup(worst, row->name) : NULL;
    }
    rows_assess(rows);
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
