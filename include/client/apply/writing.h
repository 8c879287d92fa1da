/* Sends a confirmed plan's writes, one at a time. A part that fails stops, and so do the parts that depend on it. The
 * other parts of its step go on; a draft's later steps do not. */
#pragma once

#include "client/apply/run_state.h"

void run_begin_writing(struct run *run);
/* Reverses run_begin_writing. */
void run_drop_attempts(struct run *run);
void run_write(struct run *run);
/* Whether some of a part's writes have had their turn, and some have not. */
bool run_is_amid_part(const struct run *run);
