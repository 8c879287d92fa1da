/* When each problem was seen to open. Those that were there at the first look have no known age. */
#pragma once

#include "model/hnc/problems.h"

/* All zeros is the state before that look. */
struct problem_ages {
    GHashTable *opened_at; /* a problem's identity → gint64 seconds since 1970, or 0 */
    guint opened;          /* how many have opened since */
};

void problem_ages_clear(struct problem_ages *ages);
/* `is_news` is false while the forest is still being read for the first time. */
void problem_ages_note(struct problem_ages *ages, const GPtrArray *problems, bool is_news);
gint64 problem_opened_at(const struct problem_ages *ages, const struct diagnostic *problem);
