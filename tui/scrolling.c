/* Scrolls the tree with the terminal's own scrolling. curses does that only if whole rows then match, which they never
 * do with the details beside the tree. Scrolling and repainting the details often takes far fewer bytes. */
#include "tui/canvas.h"

#define NCURSES_WIDECHAR 1 /* macOS does not ask for the wide interface by itself */
#include <curses.h>

enum { PLACING_BYTES = 7, RESTYLING_BYTES = 10, WIDE_CHARACTER_BYTES = 3, SCROLLING_BYTES = 30 };
enum { FEWEST_ROWS = 5 }; /* curses repaints fewer rather than scroll them */

static cchar_t *cells_of(WINDOW *window, struct rect rows)
{
    cchar_t *cells = g_new0(cchar_t, (size_t)rows.height * (size_t)COLS + 1);
    int y, x;
    getyx(window, y, x);
    for (int row = 0; row < rows.height; row++)
        mvwin_wchnstr(window, rows.y + row, 0, cells + (ptrdiff_t)row * COLS, COLS);
    wmove(window, y, x);
    return cells;
}

/* Roughly. `shown` is NULL for an empty row. */
static int bytes_to_repaint(const cchar_t *shown, const cchar_t *wanted)
{
    int bytes = 0;
    bool is_writing = false;
    for (int x = 0; x < COLS; x++) {
        bool differs = shown ? shown[x].chars[0] != wanted[x].chars[0] || shown[x].attr != wanted[x].attr
                             : wanted[x].chars[0] != L' ';
        if (differs && wanted[x].chars[0] != L' ')
            bytes += wanted[x].chars[0] < 0x80 ? 1 : WIDE_CHARACTER_BYTES;
        if (differs && (!is_writing || wanted[x].attr != wanted[x - 1].attr))
            bytes += (is_writing ? 0 : PLACING_BYTES) + (wanted[x].attr ? RESTYLING_BYTES : 0);
        is_writing = differs;
    }
    return bytes;
}

/* The run of rows whose scrolling saves the most; empty if none saves anything. */
static struct rect best_to_scroll(struct rect rows, int by)
{
    g_autofree cchar_t *shown = cells_of(curscr, rows);
    g_autofree cchar_t *wanted = cells_of(stdscr, rows);
    struct rect best = { 0 };
    int most_saved = SCROLLING_BYTES;
    int saved = 0;
    int length = 0;
    /* In the direction in which the rows come from, so that a run ends in the one that comes in empty. */
    for (int row = by > 0 ? 0 : rows.height - 1; row >= 0 && row < rows.height; row += by) {
        const cchar_t *line = wanted + (ptrdiff_t)row * COLS;
        int in_place = bytes_to_repaint(shown + (ptrdiff_t)row * COLS, line);
        if (length && saved + in_place - bytes_to_repaint(NULL, line) > most_saved) {
            most_saved = saved + in_place - bytes_to_repaint(NULL, line);
            best = (struct rect){ .y = rows.y + (by > 0 ? row - length : row), .height = length + 1 };
        }
        if (row + by >= 0 && row + by < rows.height)
            saved += in_place - bytes_to_repaint(shown + (ptrdiff_t)(row + by) * COLS, line);
        length = saved > 0 ? length + 1 : 0;
        saved = MAX(saved, 0);
    }
    return best;
}

void canvas_scroll(struct rect rows, int by)
{
    if (ABS(by) != 1 || rows.width == COLS || is_cleared(curscr))
        return;
    rows = best_to_scroll(rows, by);
    if (rows.height < FEWEST_ROWS)
        return;
    WINDOW *scrolled = newwin(LINES, COLS, 0, 0);
    copywin(curscr, scrolled, 0, 0, 0, 0, LINES - 1, COLS - 1, false);
    clearok(scrolled, false); /* which a new window of the full size starts with */
    scrollok(scrolled, true);
    idlok(scrolled, true);
    leaveok(scrolled, true);
    wsetscrreg(scrolled, rows.y, rows.y + rows.height - 1);
    wscrl(scrolled, by);
    wrefresh(scrolled);
    delwin(scrolled);
    touchwin(stdscr);
}
