/* A plan's review and its outcome, which the command line and the UI both show. Each page function adds to a page.
 * `forest` is the one that the plan was made for. */
#pragma once

#include "client/apply/run.h"
#include "present/page.h"

/* review_page.c */

/* The review below its title: the verdict, the risks, the changes, what will be deleted, and the steps. */
void page_review(struct page *page, const struct run *run);
/* What belongs beside the question: what cannot be undone, and the totals. Nothing unless there is something to apply.
 */
void page_review_totals(struct page *page, const struct run *run);
/* False if an undo of it would be refused, or would have nothing to do. */
bool run_can_be_undone(const struct run *run);
/* Whether HNC's rules and the server accept it. */
void page_verdict(struct page *page, const struct run *run);
/* One step's line; the plan may have ended before it. */
void page_draft_step(struct page *page, const struct plan *plan, guint index, const struct change *change);
void page_requests(struct page *page, const struct plan *plan);

/* plan_findings.c */

/* The errors of a refused plan, and otherwise its warnings, the most serious first. They are borrowed. */
GPtrArray *findings_to_show(const struct plan *plan);
void page_findings(struct page *page, const struct plan *plan);
enum role finding_role(const struct diagnostic *finding);

/* plan_changes.c */

/* Every change, grouped by the namespaces that it affects, and then the plan's notes. */
void page_changes(struct page *page, const struct plan *plan, const struct forest *forest);
bool plan_has_change_rows(const struct plan *plan, const struct forest *forest);
/* Every change of each namespace in turn. */
void page_changes_by_namespace(struct page *page, const struct plan *plan, const struct forest *forest);

/* plan_totals.c */

/* The namespace under which an effect is shown and counted: for a subnamespace's anchor, that subnamespace. */
const char *effect_shown_in(const struct effect *effect, const struct plan *plan);
/* Includes the descendants of what is moved, whose ancestors change even if nothing else does. */
guint plan_namespaces_affected(const struct plan *plan, const struct forest *forest);
/* Such as "3 namespaces affected; 5 objects to add, 19 to remove, 1 to overwrite". */
char *plan_totals(const struct plan *plan, const struct forest *forest);

/* outcome_page.c */

/* How a confirmed run has ended, as a clause such as "done, 14 of 14 effects confirmed". */
char *run_outcome_text(const struct run *run);
/* That, with what was written, what was not, and which effects are missing. */
void page_outcome(struct page *page, const struct run *run);
/* The step that is being written, from 1. */
guint run_current_step(const struct run *run);
/* Such as "step 3 of 20, 4 of 31 writes done". */
char *run_progress_text(const struct run *run);

/* plan_manifests.c */

/* The manifests to commit instead. */
char *plan_yaml(const struct plan *plan, const struct forest *forest);
