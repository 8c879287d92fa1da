/* The phase that follows the forest until HNC has acted on all that was written. */
#pragma once

#include "client/apply/run_state.h"

void run_begin_verifying(struct run *run);
void run_verify(struct run *run);
