/* Text with roles, tables and links, laid out for any width. The screens draw pages, and the commands print them. */
#pragma once

#include "present/theme.h"

struct page;

struct page *page_new(void);
void page_free(struct page *page);
AUTO_FREE(page, page_free)

bool page_is_empty(const struct page *page);
/* Begins a line. */
void page_line(struct page *page, enum role role, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* Continues it. */
void page_add(struct page *page, enum role role, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* Begins its next column. Lines with columns align with their neighbours, and the last column wraps. */
void page_cell(struct page *page, enum role role, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* An indented line under a table's row. It does not affect the table's columns. */
void page_remark(struct page *page, enum role role, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* One empty line, unless the page is empty or ends in one. */
void page_gap(struct page *page);
void page_heading(struct page *page, const char *heading);
/* A line of column names, with a tab between. */
void page_columns(struct page *page, const char *names);
/* Each line of the text as it is. */
void page_verbatim(struct page *page, enum role role, const char *text);
/* Makes the line selectable. The key is copied; it keeps a cursor in place when the page is built again. */
void page_link(struct page *page, const char *key);
/* page_layout_glance cuts this line to one row. */
void page_mark_abridgeable(struct page *page);
/* page_layout_glance leaves this line out. */
void page_mark_secondary(struct page *page);

struct span {
    int column;
    enum role role;
    char *text; /* clean */
};

struct page_row {
    GArray *spans;
    const char *link; /* borrowed from the page, or NULL */
};

/* The array owns its struct page_row. */
GPtrArray *page_layout(const struct page *page, int width);
/* The same, but shorter, so that a page that follows the cursor keeps its shape. */
GPtrArray *page_layout_glance(const struct page *page, int width);
