/* The forest as the rows of a drawn tree: namespaces, and under each its bad anchors. */
#pragma once

#include "model/hnc/problems.h"

struct row {
    const struct ns *ns;         /* for a bad anchor, its holder */
    const struct object *anchor; /* or NULL */
    const char *name;            /* of whichever it is; held here, as a filter reads every one */
    int depth;
    int parent;         /* the index of the row above it in the tree, or -1 */
    int below;          /* how many namespaces are under it */
    guint8 severity;    /* enum severity, its own */
    guint8 worst_below; /* enum severity */
    bool has_children;
    bool is_deleted;                    /* by a draft; `ns` is then the live forest's */
    bool matches, folded, hidden, last; /* set by whoever shows the rows; `last` by rows_connect */
};

/* Parents first. `tops` is as for forest_outline. The rows are valid until the outline's revision changes. */
GArray *rows_build(const struct forest *forest, const char *const *tops);
/* Brings the severities up to date with the conditions. */
void rows_assess(GArray *rows);
const char *row_name(const struct row *row);
/* Works out which rows are the last of their siblings that are not hidden. */
void rows_connect(GArray *rows);
/* The lines before a row, ending in a branch. The outer levels of a very deep tree are left out. */
char *row_lines(const GArray *rows, int index, int most_levels);
