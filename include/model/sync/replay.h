/* Plans a sync as one tool would send it, attempt after attempt, until it succeeds or gets no further. HNC is assumed
 * to finish reacting to each request before the next one. */
#pragma once

#include "model/plan/plan.h"
#include "model/sync/steps.h"

struct replay {
    const struct sync_input *input;
    enum sync_tool tool;
    GPtrArray *steps;   /* struct sync_step */
    struct plan *plan;  /* of the requests that succeed; its preview is the whole forest */
    GPtrArray *planned; /* for each step of that plan, its struct sync_step */
    GPtrArray *blocked; /* the steps that are not refused, but that the tool never gets to */
    bool succeeds;
};

struct replay replay_sync(const struct sync_input *input, enum sync_tool tool);
void replay_clear(struct replay *replay);
