/* What the files of a restore share. A restore expands to a change, and so to a part, for each object. */
#pragma once

#include "model/plan/planner.h"

/* Such a change has {"manifest": …} in `manifests`, and some of these details beside it. */
#define IS_NEW "isNew"             /* the restore creates its namespace */
#define HIERARCHY "hierarchy"      /* the manifest that gives a new full namespace its parent */
#define IS_LAST "isLast"           /* of the restore's changes */
#define IS_SKIPPED "isSkipped"     /* set during planning */
#define MAY_POSTPONE "mayPostpone" /* if a copy is in its place, the last step of the undo tries again */
#define IS_POSTPONED "isPostponed" /* an earlier step of the undo found a copy in its place */
#define OBJECT_PART "objectPart"   /* of the change for an object's owners: the index of the object's own part */
#define OWNER_PARTS "ownerParts"   /* and for each owner likewise, or null if the file lacks it */

extern const struct change_type RESTORE_NAMESPACE, RESTORE_TREE_OBJECT, RESTORE_OBJECT, RESTORE_OWNERS;

/* What the steps of a restore know of one object. */
struct restoring {
    const struct resource *resource;
    const char *namespace, *name;
    const cJSON *saved; /* its manifest in the file */
    bool is_undo;       /* earlier steps have put back what the journal keeps */
    cJSON *details;     /* of its change, once that is being planned */
};

/* NULL if the server has no such kind. */
const struct resource *served_resource(const struct forest *forest, const char *api_version, const char *kind);
const char *manifest_annotation(const cJSON *manifest, const char *key);
struct restoring restoring_of(const struct forest *forest, const cJSON *manifest, bool is_undo);
char *restoring_title(const struct restoring *object);
/* The manifest to create it from: without its owners and the backup's own annotations. */
cJSON *restoring_manifest(const struct planner *planner, const struct restoring *object);
/* The labels and annotations of `wanted` that `current` lacks, as a patch of the metadata. Others are left alone. */
cJSON *restoring_metadata_patch(const cJSON *current, const cJSON *wanted);
void restoring_warn_of_replacing(struct planner *planner, const struct restoring *object, const cJSON *patch);
/* What is forbidden or not yet read counts as absent. That is safe, because a creation never replaces anything. */
const cJSON *restoring_look_up(struct planner *planner, const struct resource *resource, const char *namespace,
                               const char *name);
/* Makes the server refuse a patch if the object is no longer as it was looked up. */
void restoring_guard_patch(cJSON *patch, const cJSON *current);
/* An untracked deletion, which is guarded in the same way. */
void restoring_delete(struct planner *planner, const struct object *target, const cJSON *current, bool deferred);
/* For an object that does not define the tree. */
void restore_object(struct planner *planner, const struct restoring *object);

/* restore_tree.c: for a Namespace, an anchor or a HierarchyConfiguration. */
void restore_tree_object(struct planner *planner, const struct restoring *object, bool is_new);
/* restore_owners.c: links a restored object to its owners. The run fills in the UIDs of objects yet to be created. */
void restore_owners(struct planner *planner, const struct restoring *object);

/* restore_expansion.c: the changes for a whole file, in order. */
struct change *restore_expand(struct planner *planner, const struct change *restore);
/* The changes that give each resource the mode that a saved HNCConfiguration has. */
struct change *restore_mode_changes(const struct forest *forest, const cJSON *manifest);
/* Without this, a restore that has to skip everything would report that there is nothing to do. */
void restore_refuse_if_all_skipped(struct planner *planner);
