/* Puts a run into the journal: all that it is about to do before its first write, and then what comes of it. */
#pragma once

#include "client/apply/run_state.h"

/* Called just before each real write, with `is_sending`, and as each phase begins. */
void recording_observe(struct run *run, bool is_sending);
/* For a run that finds all its work done. */
void recording_note_nothing_left(struct run *run);
/* Ends the entry of a run that is freed before it is over. */
void recording_abandon(struct run *run);
