/* The findings about the sync by one tool. */
#pragma once

#include "model/sync/replay.h"

/* Returns an array that owns struct diagnostic. `known_problems` has the problem_identity of each present problem. */
GPtrArray *review_replay(const struct replay *replay, GHashTable *known_problems);
/* The names of the unread resources in which the sync could meet a conflict. The array owns them. */
GPtrArray *replay_unchecked_resources(const struct replay *replay);
