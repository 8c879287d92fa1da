#include "cli/output.h"

#include "model/base/json.h"
#include "present/text.h"

#include <sys/ioctl.h>
#include <unistd.h>

enum { UNLIMITED_WIDTH = 1 << 20 };

static bool wants_color(FILE *stream)
{
    static int terminals[3]; /* isatty is a system call, and a tree has many rows */
    int fd = fileno(stream);
    if (!terminals[fd])
        terminals[fd] = isatty(fd) && !theme_colors_refused() && !same(g_getenv("TERM"), "dumb") ? 1 : -1;
    return terminals[fd] > 0;
}

static void print_clean(FILE *stream, enum role role, const char *text)
{
    static const char *const codes[ROLE_COUNT] = {
        [ROLE_DIM] = "2",      [ROLE_LINES] = "2",    [ROLE_TITLE] = "1",    [ROLE_OK] = "32",
        [ROLE_WARNING] = "33", [ROLE_ERROR] = "1;31", [ROLE_HALTED] = "35",  [ROLE_INFO] = "36",
        [ROLE_ADDED] = "32",   [ROLE_REMOVED] = "31", [ROLE_CHANGED] = "33",
    };
    if (codes[role] && *text && wants_color(stream))
        fprintf(stream, "\033[%sm%s\033[m", codes[role], text);
    else
        fputs(text, stream);
}

void print_in_role(FILE *stream, enum role role, const char *text)
{
    g_autofree char *clean = text_clean(text);
    print_clean(stream, role, clean);
}

int stream_width(FILE *stream)
{
    struct winsize size;
    return ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : UNLIMITED_WIDTH;
}

void print_page(FILE *stream, const struct page *page)
{
    g_autoptr(GPtrArray) rows = page_layout(page, stream_width(stream));
    fflush(stdout); /* so that both streams read in order */
    EACH_ITEM (const struct page_row, row, rows) {
        int column = 0;
        for (guint i = 0; i < row->spans->len; i++) {
            const struct span *span = &g_array_index(row->spans, struct span, i);
            fprintf(stream, "%*s", span->column - column, "");
            print_clean(stream, span->role, span->text);
            column = span->column + text_width(span->text);
        }
        fputc('\n', stream);
    }
    fflush(stream);
}

void print_complaint(const char *message)
{
    g_auto(GStrv) lines = g_strsplit(message, "\n", -1);
    fflush(stdout);
    for (char **line = lines; *line; line++) {
        g_autofree char *clean = text_clean(*line);
        fprintf(stderr, "%s%s\n", line == lines ? "forester: " : "  ", clean);
    }
}

#define JSON_OPENING "{\n"

static bool json_is_open;

void print_json_opening(void)
{
    if (!json_is_open)
        fputs(JSON_OPENING, stdout);
    json_is_open = true;
}

void print_json(cJSON *value)
{
    g_autofree char *text = json_print_pretty(value);
    puts(text + (json_is_open ? strlen(JSON_OPENING) : 0));
    json_is_open = false;
    cJSON_Delete(value);
}
