#include "cli/csv.h"

#include "present/text.h"

#include <stdio.h>

static void print_cell(const char *cell)
{
    g_autofree char *clean = text_clean(cell);
    g_autoptr(GString) text = g_string_new(clean);
    char first = clean[strspn(clean, " ")];
    if (first && strchr("=+-@", first))
        g_string_prepend_c(text, '\'');
    /* In many locales a spreadsheet splits at semicolons, which would start a new cell. */
    bool needs_quotes = strpbrk(clean, ",;\"") != NULL;
    g_string_replace(text, "\"", "\"\"", 0);
    printf(needs_quotes ? "\"%s\"" : "%s", text->str);
}

void print_csv_row(const char *const *cells, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        fputs(i ? "," : "", stdout);
        print_cell(cells[i] ? cells[i] : "");
    }
    putchar('\n');
}
