/* The one entry point of every change: plan, dry run, review, backup, guarded writes, verification and journal. */
#pragma once

#include "client/apply/run_state.h"

/* Fails only if an unfinished change's steps, or a backup to restore, cannot be read. */
struct run *run_start(struct source *source, struct run_request request, GError **error);
void run_free(struct run *run);
AUTO_FREE(run, run_free)

/* Does whatever is due. */
void run_advance(struct run *run);
/* Whether run_confirm would be accepted: during the review, or while a plan that is on show is still being checked. */
bool run_takes_confirmation(const struct run *run);
/* Returns false unless that is the latest generation. One given early counts only if the checks add nothing. If the
 * backup fails, or anything has changed, the run comes back to RUN_REVIEW. */
bool run_confirm(struct run *run, guint64 generation);
/* For a plan with no writes: waits until HNC has caught up, if it lags, and notes in the journal that all is done. */
void run_accept_no_writes(struct run *run);
/* Ends a confirmed run early, between two parts if the current one ends within seconds. A write that is on its way is
 * still answered, so that the account is exact. */
void run_interrupt(struct run *run);
/* Whether freeing it now could leave a write unsent. */
bool run_may_still_write(const struct run *run);
/* Why it is not in the journal, once; otherwise NULL. */
char *run_take_journal_error(struct run *run);
