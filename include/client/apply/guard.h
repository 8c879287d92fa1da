/* A version guards one object, but what a write does depends on many. So each part is planned again before each of its
 * writes, on the forest as it is then, and must come out as it was reviewed. */
#pragma once

#include "model/plan/plan.h"

enum guard_result {
    GUARD_AS_REVIEWED,
    GUARD_NEEDLESS, /* the part's later writes are as reviewed, and this one's work is done */
    GUARD_DIFFERS,
};

/* Of the plan's write at that position. If it differs, `why` says how. */
enum guard_result guard_write(const struct plan *reviewed, guint position, const struct forest *live,
                              struct lookups *lookups, char **why);
