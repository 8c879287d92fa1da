#include "tui/tree.h"

#include "present/badges.h"
#include "present/columns.h"
#include "present/pages.h"
#include "present/preview_rows.h"
#include "present/text.h"
#include "tui/pager.h"

enum { MARK_WIDTH = 1, FOLD_WIDTH = 2, NARROWEST_NAME = 16, SHORTEST_NAME = 8, COUNT_WIDTH = 3 };

static int name_need(const struct tree *tree)
{
    return FOLD_WIDTH + MAX(tree->name_width + 1, NARROWEST_NAME);
}

int tree_wanted_width(struct tree *tree)
{
    tree_sync(tree);
    return MARK_WIDTH + columns_full_width(tree->column_needs, name_need(tree));
}

int tree_least_width(struct tree *tree)
{
    tree_sync(tree);
    return MARK_WIDTH + columns_least_width((const char *const *)tree->columns, tree->column_needs, name_need(tree));
}

/* The worst problem in a folded row's descendants, which come right after it in the array. */
static bool find_worst_below(struct badge *found, const struct tree *tree, const struct row *row)
{
    bool repeats_halt = row->worst_below == SEVERITY_HALTED && ns_reason(row->ns, ACTIVITIES_HALTED);
    if (!row->folded || row->worst_below == SEVERITY_NONE || repeats_halt)
        return false;
    const struct row *end = &g_array_index(tree->rows, struct row, tree->rows->len);
    const struct row *worst = row + 1;
    while (worst + 1 < end && worst->severity != row->worst_below)
        worst++;
    struct badge badges[MOST_BADGES];
    if (!row_badges(worst, badges))
        return false;
    *found = badges[0];
    g_strlcat(found->text, " below", sizeof found->text);
    return true;
}

/* The worst comes first. Those that do not fit are counted, not cut. */
static void put_badges(struct pen *pen, const struct tree *tree, const struct row *row)
{
    struct badge badges[MOST_BADGES + 1];
    int count = row_badges(row, badges);
    struct badge below;
    if (find_worst_below(&below, tree, row)) {
        int place = row->worst_below > row->severity ? 0 : count;
        memmove(badges + place + 1, badges + place, (size_t)(count++ - place) * sizeof below);
        badges[place] = below;
    }
    for (int i = 0; i < count; i++) {
        int left = pen->end - pen->x;
        g_autofree char *text = text_shorten(badges[i].text, i ? G_MAXINT : left);
        if (i > 0 && 2 + text_width(text) + (i + 1 < count ? COUNT_WIDTH : 0) > left) {
            if (left >= COUNT_WIDTH)
                pen_put(pen, badges[i].role, " +%d", count - i);
            return;
        }
        pen_put(pen, badges[i].role, "%s%s", i ? "  " : "", text);
    }
}

static enum role name_role(const struct tree *tree, const struct row *row)
{
    if (row->matches || (!row->anchor && g_hash_table_contains(tree->lit, row->ns->name)))
        return ROLE_MATCH;
    if (row->anchor || row->is_deleted || row->ns->unmanaged || row->ns->unreadable || tree->filter)
        return ROLE_DIM;
    return severity_role(row->severity);
}

static void put_name(struct pen *pen, const struct tree *tree, int index, int width)
{
    const struct row *row = &g_array_index(tree->rows, struct row, index);
    struct pen column = *pen;
    column.end = MIN(pen->x + width - 1, pen->end);
    g_autofree char *lines = row_lines(tree->rows, index, CLAMP((width - SHORTEST_NAME) / 2, 2, LEVELS_DRAWN));
    pen_put(&column, ROLE_LINES, "%s", lines);
    if (row->has_children)
        pen_put(&column, ROLE_TEXT, "%s ", row->folded ? "▸" : "▾");
    else
        pen_put(&column, ROLE_LINES, "%s ", row->depth ? "─" : " ");
    g_autofree char *count = row->folded && row->below ? g_strdup_printf(" (%d)", row->below) : g_strdup("");
    g_autofree char *name = text_abridge(row_name(row), column.end - column.x - (int)strlen(count));
    pen_put(&column, name_role(tree, row), "%s", name);
    pen_put(&column, ROLE_DIM, "%s", count);
    pen->x += width;
}

static void put_cells(struct pen *pen, const struct tree *tree, const struct row *row, const GArray *widths)
{
    for (guint i = 0; i < widths->len; i++) {
        int width = g_array_index(widths, int, i);
        g_autofree char *cell = column_cell(tree->columns[i], row, g_get_real_time() / G_USEC_PER_SEC);
        g_autofree char *shown = text_abridge(cell, width - 1);
        pen_column(pen, width, column_role(tree->columns[i], row), "%s", shown);
    }
}

static void draw_row(struct tree *tree, int position, struct pen pen, const struct column_layout *layout, bool focused)
{
    const struct row *row = tree_row_at(tree, position);
    bool marked = !row->anchor && g_hash_table_contains(tree->marked, row->ns->name);
    bool lit = !row->anchor && g_hash_table_contains(tree->lit, row->ns->name);
    bool current = position == tree->cursor;
    if (current && focused)
        pen_highlight(&pen, ROLE_CURSOR);
    else if (marked)
        pen_highlight(&pen, ROLE_MARKED);
    else if (session_flashes(tree->session, row_name(row), row->folded))
        pen_highlight(&pen, ROLE_FLASH);
    enum role marker_role = ROLE_TEXT;
    const char *marker = marker_glyph(row, session_preview(tree->session), &marker_role);
    if (marked || (current && !focused))
        pen_put(&pen, ROLE_KEY, "%s", marked ? "◆" : "›");
    else
        pen_put(&pen, marker ? marker_role : ROLE_LINES, "%s", marker ? marker : " ");
    put_name(&pen, tree, g_array_index(tree->shown, int, position), layout->name);
    put_cells(&pen, tree, row, layout->widths);
    g_autofree char *marker_text = marker ? marker_words(row, session_preview(tree->session)) : NULL;
    if (marker)
        pen_put(&pen, marker_role, "%s %s  ", marker, marker_text);
    if (row->is_deleted)
        return;
    if (lit)
        pen_put(&pen, ROLE_OK, "← gets a copy  ");
    put_badges(&pen, tree, row);
}

static void explain_no_match(struct page *notice, const struct tree *tree)
{
    static const char *const terms[][2] = {
        { "pay", "part of a name" },
        { "env=prod  env!=prod  !env", "labels, as in kubectl's -l" },
        { "is:root  is:leaf  is:sub", "also is:full, is:cascade, is:problem, is:halted" },
        { "IllegalParent", "a status, starting with a capital" },
        { "under:shop", "the descendants of shop" },
        { "age>30d  depth<2  quota>80", "also descendants>10" },
        { "@acme-sre", "where that subject has a role" },
    };
    const struct resource *asked[] = { &ROLE_BINDINGS, &HIERARCHICAL_QUOTAS };
    bool is_unknown = false;
    for (size_t i = 0; i < G_N_ELEMENTS(asked) && !tree->filter_error; i++)
        if (filter_reads(tree->parsed, asked[i]))
            is_unknown |= page_why_unreadable(notice, session_forest(tree->session), asked[i]);
    if (tree->filter_error)
        page_line(notice, ROLE_WARNING, "%s", tree->filter_error->message);
    else if (!is_unknown)
        page_line(notice, ROLE_DIM, "Nothing matches%s.", tree->lacks_ages ? ", and " AGES_UNKNOWN : "");
    page_gap(notice);
    for (size_t i = 0; i < G_N_ELEMENTS(terms); i++) {
        page_line(notice, ROLE_KEY, "%s", terms[i][0]);
        page_cell(notice, ROLE_DIM, "%s", terms[i][1]);
    }
}

static void draw_empty(const struct tree *tree, struct rect area)
{
    const struct source *source = tree->session->source;
    g_autoptr(page) notice = page_new();
    g_autofree char *roots = tree->session->roots ? g_strjoinv(", ", tree->session->roots) : NULL;
    if (!source->has_tree && source->error) {
        page_line(notice, ROLE_ERROR, "✗");
        page_cell(notice, ROLE_ERROR, "%s", source->error->message);
        page_gap(notice);
        page_line(notice, ROLE_TEXT, "forester keeps retrying. Type :ctx to switch context, or q to quit.");
    } else if (!source->has_tree) {
        page_line(notice, ROLE_TEXT, source_awaits_login(source) ? "Logging in to %s…" : "Reading %s…", source->name);
        if (source->forest->namespace_count)
            page_add(notice, ROLE_DIM, " %zu so far", source->forest->namespace_count);
    } else if (tree->filter) {
        explain_no_match(notice, tree);
    } else if (roots && *roots) {
        page_line(notice, ROLE_WARNING, "There is no namespace %s.", roots);
    } else {
        page_line(notice, ROLE_DIM, "There are no namespaces.");
    }
    rect_take_top(&area, 1);
    page_draw(notice, rect_with_margin(area));
}

static void put_heading(struct pen *pen, const struct tree *tree, const char *column, const char *text, int width)
{
    int next = pen->x + width;
    pen_put(pen, ROLE_FOCUS, "%s%s", text, tree_order_sign(tree, column));
    pen->x = MAX(pen->x, next);
}

static void put_headings(struct pen *pen, const struct tree *tree, const struct column_layout *layout)
{
    put_heading(pen, tree, column_names[COLUMN_NAME], " NAMESPACE", MARK_WIDTH + layout->name);
    for (guint i = 0; i < layout->widths->len; i++) {
        int width = g_array_index(layout->widths, int, i);
        g_autofree char *text = column_heading(tree->columns[i], width);
        put_heading(pen, tree, tree->columns[i], text, width);
    }
    put_heading(pen, tree, column_names[COLUMN_STATUS], "STATUS", 0);
    guint left_out = tree->column_needs->len - layout->widths->len;
    if (left_out)
        pen_put(pen, ROLE_DIM, " +%u col%s", left_out, plural(left_out));
}

void tree_draw(struct tree *tree, struct rect area, bool focused)
{
    struct pen heading = pen_at(rect_take_top(&area, 1), 0);
    tree->area = area;
    tree_sync(tree);
    int count = (int)tree->shown->len;
    if (!count) {
        draw_empty(tree, area);
        return;
    }
    tree->top = CLAMP(tree->top, tree->cursor - area.height + 1, tree->cursor);
    tree->top = CLAMP(tree->top, 0, MAX(count - area.height, 0));

    struct column_layout layout =
        columns_fit((const char *const *)tree->columns, tree->column_needs, name_need(tree), area.width - MARK_WIDTH);
    heading.overrides = !focused;
    heading.role = ROLE_DIM;
    put_headings(&heading, tree, &layout);
    pen_put_scroll_position(&heading, tree->top, area.height, tree->cursor, count);
    g_autoptr(GPtrArray) on_screen = g_ptr_array_new();
    for (int row = 0; row < area.height && tree->top + row < count; row++) {
        draw_row(tree, tree->top + row, pen_at(area, row), &layout, focused);
        g_ptr_array_add(on_screen, (char *)tree_row_at(tree, tree->top + row)->ns->name);
    }
    source_focus(tree->session->source, on_screen);
    g_array_unref(layout.widths);
}
