/* The tools that sync manifests to a cluster, and the labels and annotations that steer them. */
#pragma once

#include "model/forest/object.h"

#define ARGO_WAVE "argocd.argoproj.io/sync-wave"

enum sync_tool { TOOL_KUBECTL, TOOL_FLUX, TOOL_ARGO, TOOL_COUNT };

/* A set of tools is a bit for each. */
#define TOOL_BIT(tool) (1U << (tool))
#define ALL_TOOLS (TOOL_BIT(TOOL_COUNT) - 1)

/* As --sync spells it. */
const char *tool_word(enum sync_tool tool);
/* Such as "Flux or Argo CD". */
char *tools_text(unsigned tools);
/* The tools whose labels or annotations are on the object, which may be NULL. */
unsigned tools_marking(const struct object *object);

/* In these, `live` is the object in the cluster, or NULL. */
bool tool_skips_applying(enum sync_tool tool, const struct object *manifest, const struct object *live);
bool tool_skips_pruning(enum sync_tool tool, const struct object *live);
/* Whether it deletes the object and creates it again when an update is refused as invalid or conflicting. */
bool tool_forces(enum sync_tool tool, const struct object *manifest, const struct object *live);
/* Whether it does that in every sync. */
bool tool_always_recreates(enum sync_tool tool, const struct object *manifest);
/* Whether it deletes the object once it has applied it, as for some of Argo CD's hooks. */
bool tool_deletes_afterwards(enum sync_tool tool, const struct object *manifest);

/* Kinds with a lower rank are applied first. */
int tool_kind_rank(enum sync_tool tool, const char *kind);
/* Argo CD's phase and wave as one number. Lower ones are applied first. */
gint64 argo_turn(const struct object *object);
bool argo_prunes_last(const struct object *live);
