/* The formats of `tree`. */
#pragma once

#include "present/rows.h"

/* Without a filter every row matches. With one, the ancestors of its matches are not hidden either. */
struct listing {
    const struct forest *forest;
    GArray *rows;
    GStrv columns;    /* of a table; NULL for the plain tree */
    GStrv label_keys; /* those asked for with -L */
    gint64 now;
};

/* tree_text.c: these two draw the ancestors too, like the diagrams. */
void print_plain_tree(const struct listing *listing);
void print_tree_table(const struct listing *listing);
/* diagram.c */
void print_dot(const struct listing *listing);
void print_mermaid(const struct listing *listing);
