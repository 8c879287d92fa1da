#pragma once

#include "client/apply/run_state.h"

/* A restore links objects to their owners, and cannot plan the UIDs of those that it creates. This fills them into
 * such a patch, and leaves a remark for each link that it has to drop. Returns false if the write must not be sent. */
bool run_fill_in_owners(struct run *run, const struct write *write);
