/* Drawing in roles. All text passes through here, where it is cleaned and clipped. */
#pragma once

#include "present/theme.h"

struct rect {
    int x, y, width, height;
};

bool rect_holds(struct rect rect, int x, int y);
/* Cuts that many rows or columns off one side, and returns them. */
struct rect rect_take_top(struct rect *rect, int rows);
struct rect rect_take_bottom(struct rect *rect, int rows);
struct rect rect_take_left(struct rect *rect, int columns);
struct rect rect_with_margin(struct rect rect);

bool canvas_has_colors(void);
int canvas_width(void);
/* `header_color` is the background of the top bar, or COLOR_TERMINAL for the theme's. */
void canvas_use_theme(const struct theme *theme, short header_color);
struct rect canvas_begin(void);
/* Call it just before canvas_end, if the rectangle's content has moved up by so many rows since the last frame. */
void canvas_scroll(struct rect rows, int by);
void canvas_end(void);
void canvas_fill(struct rect rect, enum role role);
/* A line across the rectangle's first row, with a title if that is not NULL. */
void canvas_rule(struct rect rect, const char *title);
/* The same for the view or panel that gets the keys. */
void canvas_focus_rule(struct rect rect, const char *title);
/* A vertical line, which is heavy when the pane on its right has the focus. */
void canvas_divider(struct rect rect, bool focused);
/* Shows the terminal's cursor there in this frame. */
void canvas_caret(int x, int y);

/* Writes along one row, up to a limit. */
struct pen {
    int x, y, end;
    bool overrides; /* everything is written in `role`, as on the cursor's row */
    enum role role;
    bool inverts;
};

struct pen pen_at(struct rect rect, int row);
/* Fills the rest of the row in a role, and keeps to that role from then on. */
void pen_highlight(struct pen *pen, enum role role);
void pen_put(struct pen *pen, enum role role, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* Writes a label that stands out: the role's colour becomes its background, unless the role has one already. */
void pen_label(struct pen *pen, enum role role, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* Writes in a column of that width, and moves to the next column. */
void pen_column(struct pen *pen, int width, enum role role, const char *format, ...) G_GNUC_PRINTF(4, 5);
/* Such as "↑↓ 12/41", unless all `count` rows fit in that height. */
void pen_put_scroll_position(struct pen *pen, int top, int height, int cursor, int count);
