/* The tree on screen. The user's place is kept by name, so that it survives any change of the forest. */
#pragma once

#include "present/filter.h"
#include "tui/canvas.h"
#include "tui/session.h"

enum { LEVELS_DRAWN = 12 }; /* deeper rows give their depth as a number */

struct tree {
    struct session *session;
    GArray *rows;  /* struct row; call tree_sync before reading these two */
    GArray *shown; /* the indexes of those that are not hidden */
    /* The revisions that the rows reflect: of the outline, quotas, quotas and conditions, problems, and forest. */
    guint64 built_for, quotas_for, assessed_for, marked_for, synced_for;
    bool needs_sorting, needs_arranging, has_first_folds, filter_is_new;
    bool on_wall;
    guint64 walled_for; /* the problems' revision and the height */
    int name_width;

    GStrv columns;        /* between the name and the status */
    GArray *column_needs; /* their widths, as columns_measure gives them */
    char *order;

    int cursor, top;                   /* positions in `shown` */
    char *cursor_name;                 /* of the row under the cursor */
    char *cursor_holder;               /* if that row is a bad anchor, the namespace that contains it */
    char *awaited;                     /* a namespace to go to once it appears */
    GHashTable *folded, *marked, *lit; /* sets of names; `lit` are those that a form highlights */
    char *filter;                      /* NULL when there is none */
    struct filter *parsed;             /* also NULL when the filter is invalid */
    GError *filter_error;
    guint match_count;
    bool lacks_ages;
    gint64 matched_at; /* seconds since 1970 */
    struct rect area;  /* of the rows, as last drawn */
};

struct tree *tree_new(struct session *session);
void tree_free(struct tree *tree);
void tree_sync(struct tree *tree);

/* NULL when there are no rows. */
const struct row *tree_cursor(struct tree *tree);
const struct row *tree_row_at(const struct tree *tree, int position);
void tree_move(struct tree *tree, int rows);
/* Unfolds and unfilters as needed to put the cursor on a namespace. False if it has no row. */
bool tree_reveal(struct tree *tree, const char *namespace);
/* Goes to the next row with a problem of its own, in that direction, wrapping around. False if there is none. */
bool tree_next_problem(struct tree *tree, int step);
void tree_set_folded(struct tree *tree, const struct row *row, bool folded);
/* Unfolds a whole subtree, and scrolls its root to the top. */
void tree_unfold_below(struct tree *tree, const char *namespace);
void tree_toggle_all_folds(struct tree *tree);
/* Also puts the cursor on the best match. */
void tree_set_filter(struct tree *tree, const char *filter);
/* The same with the command line's label selector as well. Either may be NULL. */
void tree_set_filters(struct tree *tree, const char *terms, const char *selector);
void tree_set_columns(struct tree *tree, const char *const *columns);
void tree_set_order(struct tree *tree, const char *order);
/* An arrow if the tree is sorted by that column, and otherwise "". */
const char *tree_order_sign(const struct tree *tree, const char *column);
/* Whether it shows ages, and so must be redrawn as time passes. */
bool tree_follows_clock(const struct tree *tree);
void tree_set_wall(struct tree *tree, bool on_wall);
/* The marked namespaces, sorted, or else the one under the cursor. */
GStrv tree_targets(struct tree *tree);

/* tree_draw.c */
void tree_draw(struct tree *tree, struct rect area, bool focused);
int tree_wanted_width(struct tree *tree);
/* The least width at which every column is shown. */
int tree_least_width(struct tree *tree);
