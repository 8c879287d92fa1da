#include "present/page.h"

#include "present/text.h"

enum { GUTTER = 2, HANGING_INDENT = 4, NARROWEST_WRAPPED = 28, MOST_COLUMNS = 8, LAST = MOST_COLUMNS - 1 };

struct piece {
    enum role role;
    char *text;
    int column;
};

struct line {
    GArray *pieces;
    int last_column;
    bool is_remark, is_abridgeable, is_secondary;
    char *link;
};

struct page {
    GPtrArray *lines;
};

static void piece_clear(void *data)
{
    g_free(((struct piece *)data)->text);
}

static void line_free(void *data)
{
    struct line *line = data;
    g_array_unref(line->pieces);
    g_free(line->link);
    g_free(line);
}

struct page *page_new(void)
{
    struct page *page = g_new(struct page, 1);
    page->lines = g_ptr_array_new_with_free_func(line_free);
    return page;
}

void page_free(struct page *page)
{
    if (!page)
        return;
    g_ptr_array_unref(page->lines);
    g_free(page);
}

bool page_is_empty(const struct page *page)
{
    return !page->lines->len;
}

static struct line *last_line(const struct page *page)
{
    return page->lines->pdata[page->lines->len - 1];
}

static struct line *begin_line(struct page *page)
{
    struct line *line = g_new0(struct line, 1);
    line->pieces = g_array_new(false, false, sizeof(struct piece));
    g_array_set_clear_func(line->pieces, piece_clear);
    g_ptr_array_add(page->lines, line);
    return line;
}

static void add_piece(struct line *line, enum role role, const char *text)
{
    g_array_append_val(line->pieces, ((struct piece){ role, text_clean(text), line->last_column }));
}

#define ADD_FORMATTED(line, role, format)                                                                              \
    do {                                                                                                               \
        va_list arguments;                                                                                             \
        va_start(arguments, format);                                                                                   \
        g_autofree char *text = g_strdup_vprintf(format, arguments);                                                   \
        va_end(arguments);                                                                                             \
        add_piece(line, role, text);                                                                                   \
    } while (0)

void page_line(struct page *page, enum role role, const char *format, ...)
{
    ADD_FORMATTED(begin_line(page), role, format);
}

void page_add(struct page *page, enum role role, const char *format, ...)
{
    ADD_FORMATTED(last_line(page), role, format);
}

void page_cell(struct page *page, enum role role, const char *format, ...)
{
    last_line(page)->last_column = MIN(last_line(page)->last_column + 1, MOST_COLUMNS - 1);
    ADD_FORMATTED(last_line(page), role, format);
}

void page_remark(struct page *page, enum role role, const char *format, ...)
{
    const char *link = page->lines->len ? last_line(page)->link : NULL;
    struct line *line = begin_line(page);
    line->is_remark = true;
    line->link = g_strdup(link);
    ADD_FORMATTED(line, role, format);
}

void page_gap(struct page *page)
{
    if (page->lines->len && last_line(page)->pieces->len)
        begin_line(page);
}

void page_heading(struct page *page, const char *heading)
{
    page_gap(page);
    page_line(page, ROLE_TITLE, "%s", heading);
}

void page_columns(struct page *page, const char *names)
{
    g_auto(GStrv) columns = g_strsplit(names, "\t", -1);
    page_line(page, ROLE_DIM, "%s", columns[0]);
    for (char **name = columns + 1; *name; name++)
        page_cell(page, ROLE_DIM, "%s", *name);
}

void page_verbatim(struct page *page, enum role role, const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++)
        if (**line || line[1])
            page_line(page, role, "%s", *line);
}

void page_link(struct page *page, const char *key)
{
    g_free(last_line(page)->link);
    last_line(page)->link = g_strdup(key);
}

void page_mark_abridgeable(struct page *page)
{
    last_line(page)->is_abridgeable = true;
}

void page_mark_secondary(struct page *page)
{
    last_line(page)->is_secondary = true;
}

struct layout {
    GPtrArray *rows;
    int width, x;
    const char *link;
    bool is_abridging;
    bool is_stacking; /* this table's last column is on rows of its own */
    bool is_hanging;  /* a cell of this line has moved to a row of its own */
};

static void span_clear(void *data)
{
    g_free(((struct span *)data)->text);
}

static void row_free(void *data)
{
    g_array_unref(((struct page_row *)data)->spans);
    g_free(data);
}

static void begin_row(struct layout *layout, int x)
{
    struct page_row *row = g_new(struct page_row, 1);
    *row = (struct page_row){ g_array_new(false, false, sizeof(struct span)), layout->link };
    g_array_set_clear_func(row->spans, span_clear);
    g_ptr_array_add(layout->rows, row);
    layout->x = x;
}

static void put_span(struct layout *layout, enum role role, const char *text, size_t length)
{
    struct page_row *row = layout->rows->pdata[layout->rows->len - 1];
    struct span span = { layout->x, role, g_strndup(text, length) };
    g_array_append_val(row->spans, span);
    layout->x += text_width(span.text);
}

/* How much of a word that is wider than the page goes on this row: up to a separator, if it has one. */
static size_t word_part(const char *word, size_t fitting)
{
    for (size_t length = fitting; length > fitting / 2; length--)
        if (strchr("-./:,=", word[length - 1]))
            return length;
    return fitting ? fitting : (size_t)(g_utf8_next_char(word) - word);
}

static void put_wrapped(struct layout *layout, const struct piece *piece, int indent)
{
    const char *rest = piece->text;
    while (*rest) {
        size_t length = text_fitting(rest, layout->width - layout->x);
        const char *space = rest[length] ? g_strrstr_len(rest, (gssize)length + 1, " ") : NULL;
        if (space && space > rest + strspn(rest, " "))
            length = (size_t)(space - rest);
        else if (rest[length] && !(layout->is_abridging && length)) /* there is no next row for the word */
            length = layout->x > indent ? 0 : word_part(rest, length);
        put_span(layout, piece->role, rest, length);
        rest += length + strspn(rest + length, " ");
        if (*rest)
            begin_row(layout, indent);
    }
}

struct cell_size {
    int width, widest_word;
};

static struct cell_size measure_cell(const struct line *line, int column)
{
    struct cell_size size = { 0 };
    int word = 0;
    for (guint i = 0; i < line->pieces->len; i++) {
        const struct piece *piece = &g_array_index(line->pieces, struct piece, i);
        for (const char *at = piece->text; piece->column == column && *at; at = g_utf8_next_char(at)) {
            int cells = text_character_width(at);
            size.width += cells;
            word = *at == ' ' ? 0 : word + cells;
            size.widest_word = MAX(size.widest_word, word);
        }
    }
    return size;
}

/* Moves to where a cell begins, and returns the indent of its further rows. Nothing is cut. A cell leaves its column if
 * the cell before it reaches into it, or if the column would break a word or be a sliver. It then follows on the same
 * row if it fits there, and otherwise hangs below. */
static int begin_cell(struct layout *layout, const struct line *line, int column, int start)
{
    struct cell_size size = measure_cell(line, column);
    int room = layout->width - start;
    bool is_cramped = !layout->is_abridging && start > HANGING_INDENT &&
                      (size.widest_word > room || (size.width > 2 * room && room < NARROWEST_WRAPPED));
    if (!size.width)
        return start;
    if (layout->is_stacking && !layout->is_abridging && column == line->last_column && column > 1) {
        begin_row(layout, HANGING_INDENT);
        return HANGING_INDENT;
    }
    if (layout->x < start && !is_cramped && !layout->is_hanging) {
        layout->x = start;
        return start;
    }
    bool fits_beside = layout->is_abridging || layout->x + GUTTER + size.width <= layout->width;
    layout->is_hanging |= !fits_beside;
    if (fits_beside)
        layout->x = MIN(layout->x + GUTTER, layout->width);
    else
        begin_row(layout, HANGING_INDENT);
    return HANGING_INDENT;
}

/* The further rows of an indented line are indented too. */
static int leading_spaces(const struct line *line, int width)
{
    int count = line->pieces->len ? (int)strspn(g_array_index(line->pieces, struct piece, 0).text, " ") : 0;
    return MIN(count, width / 4);
}

static void put_line(struct layout *layout, const struct line *line, const int *starts)
{
    layout->link = line->link;
    layout->is_hanging = false;
    begin_row(layout, line->is_remark ? HANGING_INDENT : 0);
    int indent = layout->x + leading_spaces(line, layout->width);
    int column = 0;
    for (guint i = 0; i < line->pieces->len; i++) {
        const struct piece *piece = &g_array_index(line->pieces, struct piece, i);
        if (piece->column != column) {
            column = piece->column;
            indent = begin_cell(layout, line, column, starts[column]);
        }
        put_wrapped(layout, piece, indent);
    }
}

/* Keeps only the first row, and ends it with an ellipsis if there was more. */
static void put_abridged(struct layout *layout, const struct line *line, const int *starts)
{
    guint with_one_row = layout->rows->len + 1;
    layout->width--;
    layout->is_abridging = true;
    put_line(layout, line, starts);
    layout->is_abridging = false;
    layout->width++;
    if (layout->rows->len == with_one_row)
        return;
    g_ptr_array_set_size(layout->rows, (int)with_one_row);
    const GArray *spans = ((struct page_row *)layout->rows->pdata[with_one_row - 1])->spans;
    const struct span *last = &g_array_index(spans, struct span, spans->len - 1);
    layout->x = last->column + text_width(last->text);
    g_autofree char *ellipsis = text_clean("…");
    put_span(layout, ROLE_DIM, ellipsis, strlen(ellipsis));
}

/* The width that each cell needs, with its gutter. The line's last cell, which wraps, is given as LAST. */
static void measure(const struct line *line, int needs[MOST_COLUMNS])
{
    memset(needs, 0, MOST_COLUMNS * sizeof *needs);
    for (guint i = 0; line->last_column && i < line->pieces->len; i++) {
        const struct piece *piece = &g_array_index(line->pieces, struct piece, i);
        needs[piece->column == line->last_column ? LAST : piece->column] += text_width(piece->text);
    }
    for (int column = 0; column < line->last_column; column++)
        needs[column] += needs[column] > 1 ? GUTTER : needs[column];
}

struct table {
    struct line **lines;
    guint count;
    int widths[MOST_COLUMNS], starts[MOST_COLUMNS];
    bool is_narrowed;
};

static int excess_width(const struct table *table, int page_width)
{
    int fixed = 0;
    for (int column = 0; column < LAST; column++)
        fixed += table->widths[column];
    return fixed - MAX(page_width - table->widths[LAST], page_width / 2);
}

/* Takes each cell of width from the column in which the fewest cells need it, so that a few long names do not put the
 * other rows out of line. */
static void narrow_columns(struct table *table, int page_width)
{
    int *widths = table->widths;
    for (int column = 0; column < MOST_COLUMNS; column++)
        widths[column] = MIN(widths[column], page_width);
    g_autofree guint *needing = g_new0(guint, ((size_t)page_width + 1) * MOST_COLUMNS); /* at least that width */
    for (guint i = 0; i < table->count; i++) {
        int needs[MOST_COLUMNS];
        measure(table->lines[i], needs);
        for (int column = 0; column < MOST_COLUMNS; column++)
            needing[MIN(needs[column], page_width) * MOST_COLUMNS + column]++;
    }
    for (int i = page_width * MOST_COLUMNS; i-- > 0;)
        needing[i] += needing[i + MOST_COLUMNS];
    while (excess_width(table, page_width) > 0) {
        int chosen = 0;
        guint fewest = G_MAXUINT;
        for (int column = 0; column < MOST_COLUMNS; column++) {
            guint count = needing[widths[column] * MOST_COLUMNS + column];
            bool can_narrow = widths[column] > (column == LAST ? page_width / 4 : 0);
            if (can_narrow && (count < fewest || (count == fewest && widths[column] > widths[chosen]))) {
                chosen = column;
                fewest = count;
            }
        }
        widths[chosen]--;
    }
}

/* `last_room` is the most that is kept for the last column. */
static void place_columns(struct table *table, int page_width, int last_room)
{
    for (guint i = 0; i < table->count; i++) {
        int needs[MOST_COLUMNS];
        measure(table->lines[i], needs);
        for (int column = 0; column < MOST_COLUMNS; column++)
            table->widths[column] = MAX(table->widths[column], needs[column]);
    }
    table->widths[LAST] = CLAMP(table->widths[LAST], 1, last_room);
    table->is_narrowed = excess_width(table, page_width) > 0;
    if (table->is_narrowed)
        narrow_columns(table, page_width);
    for (int column = 1; column < MOST_COLUMNS; column++)
        table->starts[column] = table->starts[column - 1] + table->widths[column - 1];
}

static bool leaves_its_columns(const struct table *table, const struct line *line, int page_width)
{
    int needs[MOST_COLUMNS];
    measure(line, needs);
    for (int column = 0; column < line->last_column; column++)
        if (needs[column] > table->widths[column] + 1)
            return true;
    return measure_cell(line, line->last_column).widest_word > page_width - table->starts[line->last_column];
}

/* When half of its rows would be out of line, a table is easier to read with two rows for each line. */
static bool needs_stacking(const struct table *table, int page_width)
{
    int balance = 0;
    for (guint i = 0; table->is_narrowed && i < table->count; i++)
        if (table->lines[i]->last_column > 1)
            balance += leaves_its_columns(table, table->lines[i], page_width) ? 1 : -1;
    return table->is_narrowed && balance >= 0;
}

static bool is_in_table(const struct line *line)
{
    return line->last_column || line->is_remark;
}

static GPtrArray *lay_out(const struct page *page, int width, bool is_glance)
{
    struct layout layout = { .rows = g_ptr_array_new_with_free_func(row_free), .width = MAX(width, 8) };
    for (guint first = 0, end = 0; first < page->lines->len; first = end) {
        end = first + 1;
        while (is_in_table(page->lines->pdata[first]) && end < page->lines->len && is_in_table(page->lines->pdata[end]))
            end++;
        struct table table = { .lines = (struct line **)page->lines->pdata + first, .count = end - first };
        place_columns(&table, layout.width, layout.width / 5 * 2);
        layout.is_stacking = needs_stacking(&table, layout.width);
        if (layout.is_stacking)
            place_columns(&table, layout.width, 1);
        for (guint i = first; i < end; i++) {
            const struct line *line = page->lines->pdata[i];
            if (!is_glance || !line->is_secondary)
                (is_glance && line->is_abridgeable ? put_abridged : put_line)(&layout, line, table.starts);
        }
    }
    return layout.rows;
}

GPtrArray *page_layout(const struct page *page, int width)
{
    return lay_out(page, width, false);
}

GPtrArray *page_layout_glance(const struct page *page, int width)
{
    return lay_out(page, width, true);
}
