/* Finds rows of the tree: for "/", for marking, and for tree's --filter and -l. */
#pragma once

#include "present/rows.h"

struct filter;

/* A row must match both, and either may be NULL. `selector` is a plain Kubernetes label selector. */
struct filter *filter_parse(const char *terms, const char *selector, GError **error);
void filter_free(struct filter *filter);
AUTO_FREE(filter, filter_free)

/* Whether it asks about the objects of that resource. */
bool filter_reads(const struct filter *filter, const struct resource *resource);
/* If so, its matches change only when the rows do. */
bool filter_is_of_names(const struct filter *filter);
bool filter_asks_age(const struct filter *filter);
bool filter_asks_problems(const struct filter *self);

#define AGES_UNKNOWN "no namespace's age is known: the files have no creationTimestamp"

struct matches {
    guint count;
    int best;        /* the index of a row, or -1 */
    bool scattered;  /* no name contains the text, so its letters were matched one by one */
    bool lacks_ages; /* it asks about age, and no namespace's is known */
};

/* Sets each row's `matches`. `now` is in seconds since 1970. It fails, and nothing matches, when a term makes no sense
 * in this forest. */
bool filter_match(const struct filter *filter, GArray *rows, gint64 now, struct matches *matches, GError **error);
