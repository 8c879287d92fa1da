/* A plan and its outcome as JSON. Scripts rely on it: fields may be added, but none may be removed or change its
 * meaning. */
#pragma once

#include "client/api/inventory.h"
#include "client/apply/run.h"

/* A plan that no server has been asked about. Its findings are in the order of the plan's, whose texts it
 * borrows. */
cJSON *plan_json(const struct plan *plan);
cJSON *run_json(const struct run *run);
/* Adds contents and contentsUnknown. */
void json_add_inventory(cJSON *json, const struct inventory *inventory);
