/* Keeps the problems of a changing forest, without holding up the keys. */
#pragma once

#include "model/hnc/problems.h"

/* Of the loop's work, what goes before the network's: keys, then a form's check, then the search for problems. */
enum { PRIORITY_KEYS = G_PRIORITY_HIGH, PRIORITY_CHECK, PRIORITY_SEARCH };

struct problem_watch {
    GPtrArray *found; /* NULL until the first search is over */
    guint64 revision; /* grows with each search */

    const struct forest *forest;
    const char *const *roots;
    guint64 found_in;
    gint64 found_at;
    struct problem_search *search; /* while the next ones are being found */
    guint64 search_in;
    guint timer;
};

/* All zeros is a watch of nothing. It must be cleared before its forest is freed. */
void problem_watch_clear(struct problem_watch *watch);
/* Called after every turn of the loop. Both are borrowed. */
void problem_watch_update(struct problem_watch *watch, const struct forest *forest, const char *const *roots);
