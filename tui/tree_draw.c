#include "tui/tree.h"

#include "present/badges.h"
#include "present/future_rows.h"
#include "present/pages.h"
#include "present/text.h"
#include "tui/pager.h"

enum {
    MARK_WIDTH = 1,
    FOLD_WIDTH = 2,
    KIND_WIDTH = 10,
    STATUS_WIDTH = 28,
    NARROWEST_STATUS = 18,
    NARROWEST_NAME = 16,
    SHORTEST_NAME = 8
};

int tree_wanted_width(struct tree *tree)
{
    tree_sync(tree);
    return MARK_WIDTH + FOLD_WIDTH + MAX(tree->name_width + 1, NARROWEST_NAME) + KIND_WIDTH + STATUS_WIDTH;
}

static int name_column(struct tree *tree, int width)
{
    return MIN(tree_wanted_width(tree) - KIND_WIDTH - STATUS_WIDTH, width - KIND_WIDTH - NARROWEST_STATUS) - MARK_WIDTH;
}

/* The rows below a row follow it directly. */
static void put_worst_below(struct pen *pen, const struct tree *tree, const struct row *row)
{
    const struct row *end = &g_array_index(tree->rows, struct row, tree->rows->len);
    const struct row *worst = row + 1;
    while (worst + 1 < end && worst->severity != row->worst_below)
        worst++;
    struct badge badges[MOST_BADGES];
    if (row_badges(worst, badges))
        pen_put(pen, badges[0].role, "%s %s below", severity_glyph(row->worst_below),
                worst->anchor ? "bad anchor" : strchr(badges[0].text, ' ') + 1);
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

static void draw_row(struct tree *tree, int position, struct pen pen, int name_width, bool focused)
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
    enum role fate_role = ROLE_TEXT;
    const char *fate = fate_mark(row, session_future(tree->session), &fate_role);
    if (marked || (current && !focused))
        pen_put(&pen, ROLE_KEY, "%s", marked ? "◆" : "›");
    else
        pen_put(&pen, fate ? fate_role : ROLE_LINES, "%s", fate ? fate : " ");
    put_name(&pen, tree, g_array_index(tree->shown, int, position), name_width);
    pen_column(&pen, KIND_WIDTH, ROLE_DIM, "%s", row->anchor ? "anchor" : ns_kind_word(row->ns));
    g_autofree char *fate_text = fate ? fate_words(row, session_future(tree->session)) : NULL;
    if (fate)
        pen_put(&pen, fate_role, "%s %s  ", fate, fate_text);
    if (row->is_deleted)
        return;
    if (lit)
        pen_put(&pen, ROLE_OK, "← receives it  ");
    struct badge badges[MOST_BADGES];
    int count = row_badges(row, badges);
    bool worse_below = row->folded && row->worst_below > row->severity;
    if (worse_below)
        put_worst_below(&pen, tree, row);
    for (int i = 0; i < count; i++)
        pen_put(&pen, badges[i].role, "%s%s", i || worse_below ? "  " : "", badges[i].text);
}

static void draw_absence(const struct tree *tree, struct rect area)
{
    const struct source *source = tree->session->source;
    g_autoptr(page) notice = page_new();
    g_autofree char *tops = tree->session->tops ? g_strjoinv(", ", tree->session->tops) : NULL;
    if (!source->has_tree && source->trouble) {
        page_line(notice, ROLE_ERROR, "✗");
        page_cell(notice, ROLE_ERROR, "%s", source->trouble->message);
        page_gap(notice);
        page_line(notice, ROLE_TEXT, "forester keeps trying. :ctx switches context, and q quits.");
    } else if (!source->has_tree) {
        page_line(notice, ROLE_TEXT, source_awaits_login(source) ? "Logging in to %s…" : "Reading %s…", source->name);
        if (source->forest->namespace_count)
            page_add(notice, ROLE_DIM, " %zu so far", source->forest->namespace_count);
    } else if (tree->filter && strchr(tree->filter, '@') && forest_gap(source->forest, &ROLE_BINDINGS)) {
        page_gap_of(notice, source->forest, &ROLE_BINDINGS);
    } else if (tree->filter) {
        page_line(notice, ROLE_DIM,
                  "Nothing matches. A filter takes part of a name, @SUBJECT, KEY=VALUE, and is:root, "
                  "is:full, is:sub or is:problem.");
    } else if (tops && *tops) {
        page_line(notice, ROLE_WARNING, "There is no namespace %s.", tops);
    } else {
        page_line(notice, ROLE_DIM, "There are no namespaces here.");
    }
    rect_take_top(&area, 1);
    page_draw(notice, rect_with_margin(area));
}

void tree_draw(struct tree *tree, struct rect area, bool focused)
{
    struct pen heading = pen_at(rect_take_top(&area, 1), 0);
    tree->area = area;
    tree_sync(tree);
    int count = (int)tree->shown->len;
    if (!count) {
        draw_absence(tree, area);
        return;
    }
    tree->top = CLAMP(tree->top, tree->cursor - area.height + 1, tree->cursor);
    tree->top = CLAMP(tree->top, 0, MAX(count - area.height, 0));

    int name_width = name_column(tree, area.width);
    pen_column(&heading, MARK_WIDTH + name_width, ROLE_TITLE, " NAMESPACE");
    pen_column(&heading, KIND_WIDTH, ROLE_TITLE, "KIND");
    pen_put(&heading, ROLE_TITLE, "STATUS");
    if (count > area.height)
        pen_put(&heading, ROLE_DIM, "  %s%s %d/%d", tree->top ? "↑" : " ", tree->top + area.height < count ? "↓" : " ",
                tree->cursor + 1, count);
    g_autoptr(GPtrArray) on_screen = g_ptr_array_new();
    for (int row = 0; row < area.height && tree->top + row < count; row++) {
        draw_row(tree, tree->top + row, pen_at(area, row), name_width, focused);
        g_ptr_array_add(on_screen, tree_row_at(tree, tree->top + row)->ns->name);
    }
    source_focus(tree->session->source, on_screen);
}
