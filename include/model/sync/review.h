/* The outcome of a sync, and what there is to say about it once its steps are planned. */
#pragma once

#include "model/changes/manifest.h"
#include "model/plan/plan.h"

/* The arrays own their elements. */
struct git_sync {
    struct forest *present;  /* reconciled, with what could not be read filled in */
    struct plan *plan;       /* of the steps that succeed; its future is the whole forest */
    GPtrArray *findings;     /* struct diagnostic, which stand in for the plan's own */
    GPtrArray *not_in_files; /* the namespaces that remain below the files' own, and are not declared */
    GPtrArray *unchecked;    /* the names of the unread resources in which the sync could meet a conflict */
    bool has_other_edits;    /* the files differ from the base or the present in what is no effect */
};

/* The sync of one object. */
struct sync_step {
    const struct declared *declared;
    const struct declared *former; /* in the base, or NULL */
    bool prunes;
    GPtrArray *refusals; /* struct diagnostic, from the last try; NULL once it has succeeded */
};

struct sync_record {
    const GPtrArray *files; /* struct declared, each name once */
    GPtrArray *tried;       /* struct sync_step, which it owns */
    GPtrArray *planned;     /* those of them that are the plan's steps, in its order */
    bool has_base;
    char *assumption; /* what stands in for the objects that could not be read, or NULL */
};

/* Fills in the findings, not_in_files and unchecked, and may set has_other_edits. */
void sync_review(struct git_sync *sync, const struct sync_record *record);
