/* One effect of a plan as a row of a table, such as "~ label  env  prod → dev". */
#pragma once

#include "model/plan/plan.h"
#include "present/theme.h"

struct change_row {
    int rank; /* rows are shown in this order */
    char sign;
    enum role role;
    const char *type;    /* "label", "access", or an object's kind */
    char *name, *detail; /* the detail may be NULL */
    GPtrArray *namespaces;
};

/* Each starts with no namespaces. `forest` is the one that the plan was made for. */
struct change_row *change_row_of_effect(const struct effect *effect, const struct forest *forest);
struct change_row *change_row_of_access(const struct access_change *change);
/* A write to an object that the forest does not follow has no effects, so it gets a row of its own. Not so one that
 * only completes a creation. */
bool write_has_own_row(const struct write *write);
struct change_row *change_row_of_write(const struct write *write);
void change_row_free(void *row);
/* Whether it creates, deletes, converts or moves its namespaces. Most other rows only follow from such a one. */
bool change_row_is_structural(const struct change_row *row);
