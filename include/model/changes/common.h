/* What the files of model/changes/ are written with, and share with each other. */
#pragma once

#include "model/base/error.h"
#include "model/changes/kinds.h"
#include "model/plan/awaited_status.h"
#include "model/plan/planner.h"
#include "model/plan/resume.h"

/* Callbacks for a kind that has nothing of its own to say. */
void needs_only_tree(const struct change *change, const struct forest *forest, GPtrArray *resources);
void needs_named_resource(const struct change *change, const struct forest *forest, GPtrArray *resources);
char *awaits_only_effects(const struct change *change, const struct forest *live, struct lookups *lookups);
bool always_shows_hnc_acting(const struct change *change, const struct forest *live, const GPtrArray *effects);
bool effects_show_hnc_acting(const struct change *change, const struct forest *live, const GPtrArray *effects);

cJSON *patch_annotation(const char *key, const char *value);
/* A patch that sets the labels and annotations in the object's own metadata. */
cJSON *ordinary_metadata(const struct object *object);
/* The keys of the labels and annotations, and whether there are owners, in words; NULL if there are none. */
char *metadata_keys_text(const cJSON *metadata);

/* convert.c */
/* With `keeps_metadata`, the next planner_make_sub gives the new anchor the old one's labels and annotations. */
bool planner_make_full(struct planner *planner, const char *name, bool keeps_metadata);
bool planner_make_sub(struct planner *planner, const char *name);
void expect_kind(struct expectations *expectations, const char *name, bool full);

/* create.c */
void create_to_argv(struct argv *argv, const struct change *change);

/* move.c: the status of a change that gives a namespace its parent. */
char *awaits_tree_labels(const struct change *change, const struct forest *live, struct lookups *lookups);

/* meta.c. Adds to a patch the spec's lists that `edits` touch, starting from those of `holder`, which may be NULL. */
void patch_spec_meta(cJSON *patch, const struct object *holder, struct pair *const edits[META_COUNT]);
/* Fills in the edits of `undo` that bring back what `edits` replace in `holder`, which may be NULL. */
void undo_spec_meta(struct change *undo, const struct object *holder, struct pair *const edits[META_COUNT]);
/* Warns of each value that an ancestor's value will override. */
void planner_warn_overridden(struct planner *planner, const struct change *change);
void expect_edits(struct expectations *expectations, const struct change *change);
char *awaits_edits(const struct change *change, const struct forest *live, struct lookups *lookups);
