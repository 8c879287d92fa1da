/* The outcome of a sync, and what there is to say about it once its steps are planned. */
#pragma once

#include "model/plan/changes/manifest.h"
#include "model/plan/plan.h"

/* A finding, with the manifest that causes it. */
struct sync_finding {
    enum level level;
    const char *code;
    char *message;
    const struct object *object; /* borrowed from the files or the base; or NULL */
    struct change *fix;          /* to make on the cluster before the merge; or NULL */
};

/* The arrays own their elements. */
struct git_sync {
    struct forest *present;  /* settled, with what could not be read filled in */
    struct plan *plan;       /* of the steps that succeed; its future is the whole forest */
    GPtrArray *findings;     /* struct sync_finding, which stand in for the plan's own */
    GPtrArray *not_in_files; /* the namespaces that remain below the files' own, and are not declared */
    GPtrArray *unchecked;    /* the names of the unread resources in which the sync could meet a conflict */
    bool has_other_edits;    /* the files differ from the base or the present in what is no effect */
};

/* The sync of one object. */
struct sync_step {
    const struct declared *declared;
    const struct declared *former; /* in the base, or NULL */
    bool prunes;
    GPtrArray *refusals; /* struct finding, from the last try; NULL once it has succeeded */
};

struct sync_record {
    const GPtrArray *files; /* struct declared, each name once */
    GPtrArray *tried;       /* struct sync_step, which it owns */
    GPtrArray *planned;     /* those of them that are the plan's steps, in its order */
    bool has_base;
    char *assumption; /* what stands in for the objects that could not be read, or NULL */
};

/* Takes the message. */
struct sync_finding *sync_add_finding(struct git_sync *sync, enum level level, const char *code,
                                      const struct object *object, char *message);
/* Fills in the findings, not_in_files and unchecked, and may set has_other_edits. */
void sync_review(struct git_sync *sync, const struct sync_record *record);
