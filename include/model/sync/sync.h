/* The plan of syncing files onto a forest: apply, retry what is refused, then prune. */
#pragma once

#include "model/sync/review.h"

/* Both hold struct declared, of which the last of a name counts. Without a `base`, nothing is pruned. */
struct git_sync *sync_new(const struct forest *live, const GPtrArray *files, const GPtrArray *base);
void sync_free(struct git_sync *sync);
AUTO_FREE(git_sync, sync_free)
