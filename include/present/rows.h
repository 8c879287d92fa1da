/* The forest as the rows of a drawn tree: namespaces, and under each its bad anchors. */
#pragma once

#include "model/hnc/problems.h"

struct row {
    const struct ns *ns;         /* for a bad anchor, the namespace that contains it */
    const struct object *anchor; /* or NULL */
    const char *name;            /* of whichever it is; kept here, because a filter reads every one */
    const struct code *problem;  /* from rows_mark: the worst one besides its conditions and quotas; or NULL */
    int depth;                   /* among these rows */
    int level;                   /* in the whole forest */
    int parent;                  /* the index of the row above it in the tree, or -1 */
    int below;                   /* how many namespaces are under it */
    gint16 quota_percent;        /* of the fullest limit among its own quotas, or -1 */
    guint8 severity;             /* enum severity, its own */
    guint8 worst_below;          /* enum severity */
    bool has_children : 1;
    bool cascades : 1;                                  /* by its own setting or an ancestor's */
    bool is_deleted : 1;                                /* by a draft; `ns` is then the live forest's */
    bool matches : 1, folded : 1, hidden : 1, last : 1; /* set by whoever shows the rows; `last` by rows_connect */
};

/* Parents first. `roots` is as for forest_outline. The rows are valid until the outline's revision changes. */
GArray *rows_build(const struct forest *forest, const char *const *roots);
/* A namespace's row outside any tree. */
struct row row_alone(const struct ns *ns);
/* Brings the use of quotas up to date, after which the rows need assessing. */
void rows_read_quotas(GArray *rows);
/* Likewise the severities and cascading. */
void rows_assess(GArray *rows);
/* Marks the rows with a list of problems, which may be NULL, and assesses them. Conditions, bad anchors and full quotas
 * do not wait for this, because the list of a large forest can be a second old. */
void rows_mark(GArray *rows, const GPtrArray *problems);
/* Whether the problem is shown on this row. */
bool row_explains(const struct row *row, const struct diagnostic *problem);
/* False for a row that has no problem, or is only halted by an ancestor that is shown. */
bool row_has_own_problem(const struct row *row);
/* The code of a bad anchor, or NULL. */
const struct code *row_anchor_code(const struct row *row);
/* QuotaFull, QuotaNearlyFull or NULL. */
const struct code *row_quota_code(const struct row *row);
/* SEVERITY_NONE for NULL. */
enum severity code_severity(const struct code *code);
const char *row_name(const struct row *row);
/* Hides all but the matches and their ancestors. */
void rows_hide_unmatched(GArray *rows);
/* Works out which rows are the last of their siblings that are not hidden. */
void rows_connect(GArray *rows);
/* The lines before a row, ending in a branch. The outer levels of a very deep tree are left out. */
char *row_lines(const GArray *rows, int index, int most_levels);
