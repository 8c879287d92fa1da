/* Plans the writes that bring back one object of a backup. */
#pragma once

#include "model/plan/planner.h"

/* What the steps of a restore know of one object. */
struct restoring {
    const struct resource *resource;
    const char *namespace, *name;
    const cJSON *saved; /* its manifest in the file */
    bool is_undo;       /* earlier steps have put back what the journal keeps */
};

/* NULL if the server has no such kind. */
const struct resource *served_resource(const struct forest *forest, const char *api_version, const char *kind);
/* The manifest to create it from: without its owners and the backup's own annotations. */
cJSON *restoring_manifest(const struct planner *planner, const struct restoring *object);
/* The labels and annotations of `wanted` that `current` lacks, as a patch of the metadata. Others are left alone. */
cJSON *restoring_metadata_patch(const cJSON *current, const cJSON *wanted);
void restoring_warn_of_replacing(struct planner *planner, const struct restoring *object, const cJSON *patch);
/* `why` completes "… is not restored, because". */
void restoring_skip(struct planner *planner, const struct restoring *object, const char *why, ...) G_GNUC_PRINTF(3, 4);

/* For an object that does not define the tree. */
void restore_object(struct planner *planner, const struct restoring *object);
/* Links a restored object to its owners. `saved_owners` has a true for each of them that the file has too. An owner
 * that has yet to be created gets no UID here: the run fills that in. */
void restore_owners(struct planner *planner, const struct restoring *object, const cJSON *saved_owners, bool is_new);
