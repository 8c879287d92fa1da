#include "tui/pager.h"

#include "tui/action.h"

void pager_clear(struct pager *pager)
{
    g_clear_pointer(&pager->rows, g_ptr_array_unref);
    g_clear_pointer(&pager->page, page_free);
    g_clear_pointer(&pager->link, g_free);
}

static const char *link_at(const struct pager *pager, int row)
{
    const struct page_row *found = row < 0 ? NULL : item_at(pager->rows, (guint)row);
    return found ? found->link : NULL;
}

static int row_count(const struct pager *pager)
{
    return pager->rows ? (int)pager->rows->len : 0;
}

static int cursor_row(const struct pager *pager)
{
    for (int row = 0; pager->link && row < row_count(pager); row++)
        if (same(link_at(pager, row), pager->link))
            return row;
    return -1;
}

static void select_row(struct pager *pager, int row)
{
    g_free(pager->link);
    pager->link = g_strdup(link_at(pager, row));
}

/* The first row of the next link in that direction, or -1. */
static int next_link(const struct pager *pager, int from, int step)
{
    for (int row = from + step; row >= 0 && row < row_count(pager); row += step)
        if (link_at(pager, row) && !same(link_at(pager, row), link_at(pager, row - 1)))
            return row;
    return -1;
}

static void lay_out(struct pager *pager, int width, int former_row)
{
    g_clear_pointer(&pager->rows, g_ptr_array_unref);
    pager->rows = (pager->is_glance ? page_layout_glance : page_layout)(pager->page, width);
    pager->width = width;
    if (cursor_row(pager) >= 0)
        return;
    int near = next_link(pager, MAX(former_row, 0) - 1, 1);
    select_row(pager, near >= 0 ? near : next_link(pager, row_count(pager), -1));
}

void pager_show(struct pager *pager, struct page *page)
{
    int former_row = cursor_row(pager);
    pager->scrolled_away &= former_row < pager->top || former_row >= pager->top + pager->area.height;
    page_free(pager->page);
    pager->page = page;
    lay_out(pager, pager->width ? pager->width : 80, former_row);
}

void pager_rewind(struct pager *pager)
{
    pager->top = 0;
    pager->scrolled_away = false;
    g_clear_pointer(&pager->link, g_free);
}

void pager_set_glance(struct pager *pager, bool is_glance)
{
    bool differs = pager->is_glance != is_glance;
    pager->is_glance = is_glance;
    if (differs && pager->page)
        lay_out(pager, pager->width, 0);
}

int pager_height(struct pager *pager, int width)
{
    if (pager->page && width != pager->width)
        lay_out(pager, width, 0);
    return row_count(pager);
}

/* A gap between spans of one role takes that role, which saves switching it off and on again. */
static void draw_row(const struct page_row *row, struct pen pen)
{
    int left = pen.x;
    for (guint i = 0; i < row->spans->len; i++) {
        const struct span *span = &g_array_index(row->spans, struct span, i);
        int gap = i > 0 && span[-1].role == span->role ? left + span->column - pen.x : 0;
        pen.x = left + span->column - gap;
        pen_put(&pen, span->role, "%*s%s", gap, "", span->text);
    }
}

static void reveal_cursor(struct pager *pager)
{
    int first = cursor_row(pager);
    int last = first;
    while (same(link_at(pager, last + 1), pager->link))
        last++;
    pager->top = MIN(MAX(pager->top, last - pager->area.height + 1), first);
}

void pager_draw(struct pager *pager, struct rect area, bool focused)
{
    int count = pager_height(pager, area.width);
    struct rect footer = rect_take_bottom(&area, count > area.height && area.height > 2 && !pager->is_excerpt);
    pager->area = area;
    int cursor = focused ? cursor_row(pager) : -1;
    if ((focused || pager->is_excerpt) && cursor_row(pager) >= 0 && !pager->scrolled_away)
        reveal_cursor(pager);
    pager->top = CLAMP(pager->top, 0, MAX(count - area.height, 0));
    for (int row = 0; row < area.height && pager->top + row < count; row++) {
        struct pen pen = pen_at(area, row);
        if (pager->top + row == cursor)
            pen_highlight(&pen, ROLE_CURSOR);
        draw_row(pager->rows->pdata[pager->top + row], pen);
    }
    struct pen pen = pen_at(footer, 0);
    int below = count - pager->top - area.height;
    if (pager->top > 0)
        pen_put(&pen, ROLE_DIM, "↑ %d above  ", pager->top);
    if (below > 0)
        pen_put(&pen, ROLE_DIM, "↓ %d more", below);
}

/* Past the first or last link the page goes on scrolling, so that all of it can be read. */
static void move_by(struct pager *pager, int rows)
{
    int step = rows < 0 ? -1 : 1;
    int start = cursor_row(pager);
    int row = start;
    int next = start < 0 ? -1 : next_link(pager, row, step);
    for (; next >= 0 && (row - start) * step < rows * step; next = next_link(pager, row, step))
        row = next;
    if (row != start) {
        select_row(pager, row);
        reveal_cursor(pager);
    }
    pager->scrolled_away = (row - start) * step < rows * step;
    if (pager->scrolled_away)
        pager->top = CLAMP(pager->top + rows, 0, MAX(row_count(pager) - pager->area.height, 0));
}

bool pager_take(struct pager *pager, const struct key *key)
{
    if (key->code == INPUT_CLICK && rect_holds(pager->area, key->x, key->y)) {
        if (link_at(pager, pager->top + key->y - pager->area.y))
            select_row(pager, pager->top + key->y - pager->area.y);
        return true;
    }
    int rows = motion_rows(key, pager->area.height);
    if (rows)
        move_by(pager, rows);
    return rows != 0;
}

int page_draw(const struct page *page, struct rect area)
{
    g_autoptr(GPtrArray) rows = page_layout(page, area.width);
    int count = MIN((int)rows->len, area.height);
    for (int row = 0; row < count; row++)
        draw_row(rows->pdata[row], pen_at(area, row));
    return count;
}

int page_height(const struct page *page, int width)
{
    g_autoptr(GPtrArray) rows = page_layout(page, width);
    return (int)rows->len;
}
