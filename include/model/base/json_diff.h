/* The differences between two JSON objects. */
#pragma once

#include "model/base/base.h"

/* The merge patch that turns `current`, which may be NULL, into `wanted`. It is empty if they are equal. A null counts
 * as an absent field. */
cJSON *json_diff(const cJSON *current, const cJSON *wanted);
/* Whether a merge patch changes or removes a value, rather than only adding some. */
bool json_patch_replaces(const cJSON *patch, const cJSON *current);
