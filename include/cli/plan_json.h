/* A plan and its outcome as JSON. Scripts rely on it: fields may be added, but none may go or change its meaning. */
#pragma once

#include "present/recoverable_run.h"

/* A plan that no server has been asked about. Its findings are in the order of the plan's, whose texts it
 * borrows. */
cJSON *plan_json(const struct plan *plan);
cJSON *recoverable_run_json(const struct recoverable_run *recoverable);
/* Adds contents and contentsUnknown. */
void json_add_inventory(cJSON *json, const struct inventory *inventory);
