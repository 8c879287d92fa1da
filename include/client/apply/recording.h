/* Puts a run into the journal: all that it is about to do before its first write, and then what comes of it. */
#pragma once

#include "client/apply/run_state.h"

/* Called just before each real write. Takes its records, which may be NULL. */
void recording_note_sending(struct run *run, cJSON *records);
void recording_note_answer(struct run *run, const struct api_result *result);
/* Called as each phase begins. */
void recording_note_phase(struct run *run);
/* For a run that finds all its work done. */
void recording_note_nothing_left(struct run *run);
/* Ends the entry of a run that is freed before it is over. */
void recording_abandon(struct run *run);
