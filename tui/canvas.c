#include "tui/canvas.h"

#include "present/text.h"

#include <curses.h>

static struct look {
    attr_t attributes;
    short pair;
    bool has_background; /* other than the screen's */
} looks[ROLE_COUNT];

static bool colors_started;
static int caret_x = -1, caret_y;

bool rect_holds(struct rect rect, int x, int y)
{
    return x >= rect.x && x < rect.x + rect.width && y >= rect.y && y < rect.y + rect.height;
}

struct rect rect_take_top(struct rect *rect, int rows)
{
    struct rect taken = { rect->x, rect->y, rect->width, CLAMP(rows, 0, rect->height) };
    rect->y += taken.height;
    rect->height -= taken.height;
    return taken;
}

struct rect rect_take_bottom(struct rect *rect, int rows)
{
    rows = CLAMP(rows, 0, rect->height);
    rect->height -= rows;
    return (struct rect){ rect->x, rect->y + rect->height, rect->width, rows };
}

struct rect rect_take_left(struct rect *rect, int columns)
{
    struct rect taken = { rect->x, rect->y, CLAMP(columns, 0, rect->width), rect->height };
    rect->x += taken.width;
    rect->width -= taken.width;
    return taken;
}

struct rect rect_with_margin(struct rect rect)
{
    return (struct rect){ rect.x + 1, rect.y, MAX(rect.width - 2, 0), rect.height };
}

bool canvas_has_colors(void)
{
    return has_colors();
}

static struct style colored_header(short color)
{
    short basic = theme_fit_color(color, 8);
    bool is_dark = basic == COLOR_BLACK || basic == COLOR_RED || basic == COLOR_BLUE || basic == COLOR_MAGENTA;
    return (struct style){ .foreground = is_dark ? 15 : COLOR_BLACK, .background = color, .bold = is_dark };
}

/* Colour is started only once a role needs it, so that a theme without any sends no colour sequence. */
static short define_pair(enum role role, struct style style)
{
    if (!has_colors() || (style.foreground == COLOR_TERMINAL && style.background == COLOR_TERMINAL))
        return 0;
    if (!colors_started) {
        start_color();
        use_default_colors();
        colors_started = true;
    }
    int available = COLORS > 256 ? 8 : COLORS; /* a direct-colour terminal takes higher numbers for RGB */
    init_pair((short)(role + 1), theme_fit_color(style.foreground, available),
              theme_fit_color(style.background, available));
    return (short)(role + 1);
}

void canvas_use_theme(const struct theme *theme, short header_color)
{
    for (enum role role = 0; role < ROLE_COUNT; role++) {
        bool recolored = role == ROLE_HEADER && header_color != COLOR_TERMINAL;
        struct style style = recolored ? colored_header(header_color) : theme->styles[role];
        looks[role].pair = define_pair(role, style);
        looks[role].has_background = style.reverse || style.background != theme->styles[ROLE_TEXT].background;
        looks[role].attributes = (style.bold ? A_BOLD : 0) | (style.dim ? A_DIM : 0) |
                                 (style.underline ? A_UNDERLINE : 0) | (style.reverse ? A_REVERSE : 0);
    }
    bkgdset(' ' | COLOR_PAIR(looks[ROLE_TEXT].pair));
    clearok(curscr, true);
}

int canvas_width(void)
{
    return COLS;
}

struct rect canvas_begin(void)
{
    erase();
    caret_x = -1;
    return (struct rect){ 0, 0, COLS, LINES };
}

void canvas_end(void)
{
    leaveok(stdscr, caret_x < 0);
    if (caret_x >= 0)
        move(caret_y, caret_x);
    else
        curs_set(0);
    refresh();
    if (caret_x >= 0)
        curs_set(1);
}

void canvas_caret(int x, int y)
{
    caret_x = x;
    caret_y = y;
}

static void use_role(enum role role)
{
    attr_set(looks[role].attributes, looks[role].pair, NULL);
}

void canvas_fill(struct rect rect, enum role role)
{
    use_role(role);
    for (int row = 0; row < rect.height; row++)
        mvprintw(rect.y + row, rect.x, "%*s", rect.width, "");
}

struct pen pen_at(struct rect rect, int row)
{
    bool inside = row >= 0 && row < rect.height;
    return (struct pen){ .x = rect.x, .y = rect.y + row, .end = inside ? rect.x + rect.width : rect.x };
}

void pen_highlight(struct pen *pen, enum role role)
{
    canvas_fill((struct rect){ pen->x, pen->y, MAX(pen->end - pen->x, 0), 1 }, role);
    pen->overrides = true;
    pen->role = role;
}

static void put_clipped(struct pen *pen, int room, enum role role, const char *text)
{
    if (room <= 0)
        return;
    g_autofree char *clean = text_clean(text);
    int width = text_width(clean);
    use_role(pen->overrides ? pen->role : role);
    if (pen->inverts)
        attr_on(A_REVERSE, NULL);
    mvaddnstr(pen->y, pen->x, clean, (int)text_fitting(clean, width > room ? room - 1 : room));
    if (width > room) {
        g_autofree char *ellipsis = text_clean("…");
        addstr(ellipsis);
    }
    pen->x += MIN(width, room);
}

void pen_put(struct pen *pen, enum role role, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    put_clipped(pen, pen->end - pen->x, role, text);
}

void pen_label(struct pen *pen, enum role role, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    struct pen label = { pen->x, pen->y, pen->end, .inverts = !looks[role].has_background };
    pen_put(&label, role, " %s ", text);
    pen->x = label.x;
}

void pen_column(struct pen *pen, int width, enum role role, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    int after = MIN(pen->x + MAX(width, 0), pen->end);
    put_clipped(pen, after - pen->x - 1, role, text);
    pen->x = after;
}

void pen_put_scroll_position(struct pen *pen, int top, int height, int cursor, int count)
{
    if (count <= height)
        return;
    g_autofree char *text =
        g_strdup_printf("  %s%s %d/%d ", top ? "↑" : " ", top + height < count ? "↓" : " ", cursor + 1, count);
    pen->x = MAX(pen->x, pen->end - text_width(text)); /* at the edge, so that it is not taken for a heading */
    pen_put(pen, ROLE_DIM, "%s", text);
}

static void draw_rule(struct rect rect, const char *title, enum role line_role, enum role title_role)
{
    struct pen pen = pen_at(rect, 0);
    if (title) {
        pen_put(&pen, line_role, "─ ");
        g_autofree char *shown = text_abridge(title, rect.width - 4);
        pen_put(&pen, title_role, "%s ", shown);
    }
    g_autoptr(GString) line = g_string_new(NULL);
    for (int x = pen.x; x < pen.end; x++)
        g_string_append(line, "─");
    pen_put(&pen, line_role, "%s", line->str);
}

void canvas_rule(struct rect rect, const char *title)
{
    draw_rule(rect, title, ROLE_LINES, ROLE_TITLE);
}

void canvas_focus_rule(struct rect rect, const char *title)
{
    draw_rule(rect, title, ROLE_FOCUS, ROLE_FOCUS);
}

void canvas_divider(struct rect rect, bool focused)
{
    for (int row = 0; row < rect.height; row++) {
        struct pen pen = pen_at(rect, row);
        pen_put(&pen, focused ? ROLE_FOCUS : ROLE_LINES, "%s", focused ? "┃" : "│");
    }
}
