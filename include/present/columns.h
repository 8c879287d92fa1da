/* The tree's columns: their cells, their widths, and the order that they give to siblings. */
#pragma once

#include "model/hnc/column.h"
#include "present/rows.h"
#include "present/theme.h"

/* A label's value on a namespace, or NULL. */
char *row_label(const struct row *row, const char *key);

/* Empty when it does not apply or is not known. `now` is in seconds since 1970. */
char *column_cell(const char *column, const struct row *row, gint64 now);
enum role column_role(const char *column, const struct row *row);
/* Short enough for that width. */
char *column_heading(const char *column, int width);

/* Widths include the gap that follows. */
struct column_layout {
    int name;
    GArray *widths; /* of int, one for each column that has room */
};

/* What the cells need, whichever of the rows are shown. */
GArray *columns_measure(const char *const *columns, const GArray *rows);
/* The least width at which no column is left out, and the one at which nothing is cut. */
int columns_least_width(const char *const *columns, const GArray *needs, int name_need);
int columns_full_width(const GArray *needs, int name_need);
/* Narrows the columns, and leaves out the last ones, rather than make names unreadable. The status gets the rest. */
struct column_layout columns_fit(const char *const *columns, const GArray *needs, int name_need, int width);

/* Reorders siblings. Ties go by name, and what is not known comes last either way. */
void rows_sort(GArray *rows, const char *order);
