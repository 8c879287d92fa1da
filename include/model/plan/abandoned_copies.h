#pragma once

#include "model/plan/planner.h"

/* For a change of mode: warns of the abandoned copies that the current part's writes make HNC delete. */
void warn_of_abandoned_copies(struct planner *planner);
