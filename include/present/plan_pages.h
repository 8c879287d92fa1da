/* What forester has to say about a plan and its run. Each function adds to a page. */
#pragma once

#include "client/apply/run.h"
#include "present/page.h"

guint plan_namespaces_changed(const struct plan *plan);
void page_findings(struct page *page, const struct plan *plan);
/* Whether the rules and the server accept it. */
void page_verdict(struct page *page, const struct run *run);
/* The steps of a change that takes several, and which of them the server has not checked yet. */
void page_steps(struct page *page, const struct run *run);
/* One step's line; the plan may have ended before it. */
void page_draft_step(struct page *page, const struct plan *plan, guint index, const struct change *change);

/* The effects in groups, at most `most` lines for each kind. */
void page_summary(struct page *page, const struct plan *plan, guint most);
void page_effects(struct page *page, const GPtrArray *effects);
void page_requests(struct page *page, const struct plan *plan);
/* What was written, what was not, and which effects are real. */
void page_outcome(struct page *page, const struct run *run);
/* The step that is being written, from 1. */
guint run_current_step(const struct run *run);
/* Such as "step 3 of 20, written 4 of 31". */
char *run_progress_text(const struct run *run);
/* The manifests to commit instead. */
char *plan_yaml(const struct plan *plan, const struct forest *forest);
