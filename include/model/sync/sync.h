/* What syncing files to a cluster would do, with the tool that syncs them or, if that is not known, with each tool. */
#pragma once

#include "model/sync/drift.h"

struct git_sync {
    unsigned tools;      /* the set that was judged */
    unsigned failing;    /* those of them whose sync never finishes */
    enum sync_tool tool; /* the one that the rest is about: of several, the one that destroys the most */
    struct plan *plan;   /* of the requests that succeed; its preview is the whole forest */
    GPtrArray *findings; /* struct diagnostic, about all the tools; they replace the plan's own */
    struct sync_drift drift;
    GPtrArray *unchecked; /* owns the names of the unread resources that could hide a conflict */
    bool has_other_edits; /* something else differs too, such as an ordinary label or a Deployment */
    bool has_base;
    bool depends_on_tool; /* the tools that were judged do not all end with the same forest */
};

/* The tool whose labels or annotations are on the objects, in the files or in the cluster. All, unless it is one. */
unsigned sync_infer_tools(const struct sync_input *input);
/* `known_contents` is as for sync_drift_find. The result is provisional while the input's lookups are pending. */
struct git_sync *sync_new(const struct sync_input *input, unsigned tools, GHashTable *known_contents);
void sync_free(struct git_sync *sync);
AUTO_FREE(git_sync, sync_free)
