#include "tui/tab_bar.h"

#include "present/text.h"

void tab_bar_draw(struct tab_bar *bar, struct rect *area, const char *const *names, int current, bool focused)
{
    *bar = (struct tab_bar){ .is_numbered = bar->is_numbered };
    /* A tab has a space on each side, and the outer ones go into the area's margins. */
    struct rect rows = { area->x - 1, area->y, area->width + 2, area->height };
    struct pen pen = pen_at(rows, 0);
    for (int i = 0; i < MOST_TABS && names[i]; i++) {
        g_autofree char *text = bar->is_numbered ? g_strdup_printf("%d %s", i + 1, names[i]) : g_strdup(names[i]);
        int width = text_width(text) + 2;
        if (pen.x + width > pen.end)
            pen = pen_at(rows, pen.y - rows.y + 1);
        bar->places[i] = (struct rect){ pen.x, pen.y, width, 1 };
        if (i == current && focused) {
            pen_label(&pen, ROLE_FOCUS, "%s", text);
        } else {
            pen.x++;
            pen_put(&pen, i == current ? ROLE_MATCH : ROLE_DIM, "%s", text);
            pen.x++;
        }
    }
    rect_take_top(area, pen.y - rows.y + 1);
}

int tab_bar_clicked(const struct tab_bar *bar, const struct key *key)
{
    for (int i = 0; key->code == INPUT_CLICK && i < MOST_TABS; i++)
        if (rect_holds(bar->places[i], key->x, key->y))
            return i;
    return -1;
}
