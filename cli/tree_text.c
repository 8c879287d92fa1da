#include "cli/listing.h"

#include "cli/output.h"
#include "present/badges.h"
#include "present/columns.h"
#include "present/text.h"

enum { LEVELS_DRAWN = 32, SHORTEST_NAME = 12 };

static enum role name_role(const struct row *row)
{
    return row->anchor || row->ns->unmanaged || !row->matches ? ROLE_DIM : ROLE_TEXT;
}

static char *parent_note(const struct row *row)
{
    return row->depth == 0 && row->ns->parent ? g_strdup_printf("(parent: %s)", row->ns->parent->name) : NULL;
}

static void print_after(const char *gap, enum role role, const char *text)
{
    fputs(gap, stdout);
    print_in_role(stdout, role, text);
}

static void print_plain_row(const GArray *rows, int index)
{
    const struct row *row = &g_array_index(rows, struct row, index);
    g_autofree char *lines = row_lines(rows, index, LEVELS_DRAWN);
    print_in_role(stdout, ROLE_LINES, lines);
    print_after(*lines ? " " : "", name_role(row), row->name);
    if (!same(row_kind_word(row), "full")) {
        g_autofree char *kind = g_strdup_printf(" [%s]", row_kind_word(row));
        print_in_role(stdout, ROLE_DIM, kind);
    }
    struct badge badges[MOST_BADGES];
    int count = row_badges(row, badges);
    for (int i = 0; i < count; i++)
        print_after("  ", badges[i].role, badges[i].text);
    g_autofree char *parent = parent_note(row);
    if (parent)
        print_after("  ", ROLE_DIM, parent);
    putchar('\n');
}

void print_plain_tree(const struct listing *listing)
{
    for (guint i = 0; i < listing->rows->len; i++)
        if (!g_array_index(listing->rows, struct row, i).hidden)
            print_plain_row(listing->rows, (int)i);
}

struct line {
    int x, width;
};

/* Pads only ahead of text, so that no line ends in spaces. */
static void put_at(struct line *line, int x, int room, enum role role, const char *text)
{
    room = MIN(room, line->width - x);
    if (!*text || room < 1)
        return;
    g_autofree char *shown = text_abridge(text, room);
    shown[text_fitting(shown, room)] = '\0';
    printf("%*s", MAX(x - line->x, 0), "");
    print_in_role(stdout, role, shown);
    line->x = MAX(x, line->x) + text_width(shown);
}

static void put_status(struct line *line, int x, const struct row *row)
{
    struct badge badges[MOST_BADGES];
    int count = row_badges(row, badges);
    for (int i = 0; i < count; i++, x = line->x + 2) {
        g_autofree char *text = text_shorten(badges[i].text, line->width - x);
        put_at(line, x, G_MAXINT, badges[i].role, text);
    }
    g_autofree char *parent = parent_note(row);
    if (parent && x + (int)strlen(parent) <= line->width)
        put_at(line, x, G_MAXINT, ROLE_DIM, parent);
}

static void print_table_row(const struct listing *listing, const struct column_layout *layout, int index, int width)
{
    const struct row *row = &g_array_index(listing->rows, struct row, index);
    struct line line = { .width = width };
    int kept = CLAMP((int)strlen(row->name), 1, SHORTEST_NAME + layout->name / 4);
    int levels = 2 * row->depth + kept + 2 <= layout->name ? LEVELS_DRAWN : (layout->name - kept - 8) / 2;
    g_autofree char *lines = row_lines(listing->rows, index, CLAMP(levels, 1, LEVELS_DRAWN));
    put_at(&line, 0, G_MAXINT, ROLE_LINES, lines);
    int x = line.x + (line.x > 0);
    put_at(&line, x, layout->name - 1 - x, name_role(row), row->name);
    x = layout->name;
    for (guint i = 0; i < layout->widths->len; i++) {
        int own = g_array_index(layout->widths, int, i);
        g_autofree char *cell = column_cell(listing->columns[i], row, listing->now);
        put_at(&line, x, own - 1, *cell ? column_role(listing->columns[i], row) : ROLE_DIM, *cell ? cell : "-");
        x += own;
    }
    put_status(&line, x, row);
    putchar('\n');
}

static void print_headings(const struct listing *listing, const struct column_layout *layout, int width)
{
    struct line line = { .width = width };
    put_at(&line, 0, G_MAXINT, ROLE_TITLE, "NAMESPACE");
    int x = layout->name;
    for (guint i = 0; i < layout->widths->len; i++) {
        g_autofree char *heading = column_heading(listing->columns[i], g_array_index(layout->widths, int, i));
        put_at(&line, x, G_MAXINT, ROLE_TITLE, heading);
        x += g_array_index(layout->widths, int, i);
    }
    put_at(&line, x, G_MAXINT, ROLE_TITLE, "STATUS");
    putchar('\n');
}

static int name_need(const GArray *rows)
{
    int widest = (int)strlen("NAMESPACE");
    for (guint i = 0; i < rows->len; i++) {
        const struct row *row = &g_array_index(rows, struct row, i);
        g_autofree char *name = row->hidden ? NULL : text_clean(row->name);
        int lines = row->depth > LEVELS_DRAWN ? 2 * LEVELS_DRAWN + 8 : 2 * row->depth + (row->depth > 0);
        widest = MAX(widest, name ? lines + text_width(name) : 0);
    }
    return widest + 2;
}

void print_tree_table(const struct listing *listing)
{
    const char *const *columns = (const char *const *)listing->columns;
    int width = stream_width(stdout);
    g_autoptr(GArray) needs = columns_measure(columns, listing->rows);
    struct column_layout layout = columns_fit(columns, needs, name_need(listing->rows), width);
    print_headings(listing, &layout, width);
    for (guint i = 0; i < listing->rows->len; i++)
        if (!g_array_index(listing->rows, struct row, i).hidden)
            print_table_row(listing, &layout, (int)i, width);
    if (layout.widths->len < needs->len) {
        g_autofree char *missing = g_strjoinv(", ", listing->columns + layout.widths->len);
        g_autofree char *note =
            g_strdup_printf("the terminal is too narrow for %s; pipe the output to see every column", missing);
        print_complaint(note);
    }
    g_array_unref(layout.widths);
}
