/* The steps of a sync, and the order in which each tool takes them. */
#pragma once

#include "model/sync/input.h"
#include "model/sync/tool.h"

/* Applying or pruning one object, and how that went. */
struct sync_step {
    const struct declared *declared; /* in the files; or, if it prunes, in the base */
    const struct declared *former;   /* in the base, or NULL */
    bool prunes;
    bool concerns_hnc; /* if not, the step can be refused, but it changes nothing in the forest */

    bool is_done, was_recreated;
    bool is_skipped;     /* because of a label or an annotation */
    gint64 turn;         /* steps with the same turn form one of Flux's stages or Argo CD's waves */
    GPtrArray *refusals; /* struct diagnostic, from the last attempt; or NULL */
};

/* All that applies, in the order read, and then all that prunes. The array owns the steps. */
GPtrArray *sync_steps_new(const struct sync_input *input);

/* The object that a step acts on, or NULL. For a kind that no forest has, it is the one in the base. */
const struct object *sync_step_target(const struct sync_step *step, const struct forest *forest);
/* The steps of the tool's next attempt, in order, with their turns set. The array borrows them. */
GPtrArray *sync_steps_in_order(const GPtrArray *steps, enum sync_tool tool, const struct forest *forest);
