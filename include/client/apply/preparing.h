/* The phase that reads the cluster and makes the plan: before the review, and again after the confirmation. */
#pragma once

#include "client/apply/run_state.h"

void run_prepare(struct run *run);
/* Whether the plan gets a dry run. */
bool run_asks_server(const struct run *run);
void run_begin_review(struct run *run);
/* Starts the run if the plan under review is the one that was confirmed. */
void run_go_ahead_if_agreed(struct run *run);
