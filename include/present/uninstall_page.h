/* The report of an uninstall, and what came of it. */
#pragma once

#include "client/apply/run_state.h"
#include "model/plan/lookups.h"
#include "present/page.h"

/* Both add nothing for a plan that has no report. */
void page_report(struct page *page, const struct plan *plan);
void markdown_report(GString *out, const struct plan *plan);
/* What depends on HNC, without planning the uninstall. */
void page_hnc_dependents(struct page *page, const struct source *source, struct lookups *lookups);
/* Takes the place of the count of confirmed effects. */
void page_uninstall_outcome(struct page *page, const struct run *run);
