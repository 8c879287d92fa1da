/* Warns when HNC is about to destroy a copy that it has stopped updating, which may be the only version. */
#pragma once

#include "model/plan/planner.h"

/* For a change of mode: the abandoned copies that the current part's writes make HNC delete or overwrite. */
void warn_of_abandoned_copies(struct planner *planner);
/* For a resource that starts to propagate again: the copies that were edited meanwhile, and will be overwritten. */
void warn_of_edited_copies(struct planner *planner, const struct resource *resource);
/* For any step: the copies in halted namespaces whose source is gone, and that are lost once HNC resumes. */
void warn_of_last_copies(struct planner *planner, const struct planned_step *step);
