#pragma once

#include "client/apply/run_state.h"

/* A restore links an object to an owner that it has just created, whose UID the plan could not know. This completes
 * such references in a write's patch, and drops those whose owner could not be created. */
void run_fill_in_owners(const struct run *run, const struct write *write);
