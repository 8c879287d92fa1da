/* Plans every change: each step on the forest as the steps before it, and HNC's reactions to them, will leave it. */
#pragma once

#include "model/plan/plan.h"

struct plan_options {
    bool is_draft; /* a step whose result is already there is done, and the first refused step is the last to be planned
                    */
    guint begun;   /* the last step that an earlier run of the same steps began, from 1; or 0 */
    bool keeps_preview;
    bool keeps_order;        /* of each step's parts, even where another would lose less */
    bool is_recheck;         /* of one part, just before a write */
    struct lookups *lookups; /* or NULL */
};

struct plan *plan_steps(const struct forest *live, const GPtrArray *steps, struct plan_options options);
/* Likewise for steps_of(change), with no options. */
struct plan *plan_new(const struct forest *live, const struct change *change);

/* The same, step by step. `upcoming` names most of what the steps will touch, which saves time; it may be NULL. */
struct engine *engine_new(const struct forest *live, const GPtrArray *upcoming, struct plan_options options);
/* Plans a copy of these changes as one step, and returns whether it is allowed. */
bool engine_add(struct engine *engine, const struct change *step);
/* Removes the step just added, and returns its findings. Such a plan can be shown, but not run. */
GPtrArray *engine_take_back(struct engine *engine);
/* What the steps so far have reached, as they leave it. */
const struct forest *engine_forest(const struct engine *engine);
/* Frees the engine. */
struct plan *engine_finish(struct engine *engine);
