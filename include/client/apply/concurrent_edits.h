/* A conversion hands a namespace's values from its anchor to its hierarchy, or back. An edit that lands on the one in
 * the instant before the other takes over is beyond any guard, so it is watched for, and carried over afterwards. */
#pragma once

#include "client/apply/run_state.h"

void run_watch_edits(struct run *run);
bool run_watches_edits(const struct run *run);
void run_forget_edits(struct run *run);
void run_note_write_sent(struct run *run, const struct write *write);
/* The handler of RUN_KEEPING_EDITS. */
void run_keep_edits(struct run *run);
/* For a run that may write no more. */
void run_name_unkept_edits(struct run *run);
