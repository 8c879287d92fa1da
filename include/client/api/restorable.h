/* From an object as the server has it to a manifest that the server, and HNC's webhooks, will take again. */
#pragma once

#include "client/api/inventory.h"

/* NULL for what comes back by itself. `claim` is given for a PersistentVolumeClaim. */
cJSON *restorable_manifest(const struct forest *forest, const struct resource *resource, const cJSON *object,
                           const struct item *claim);
/* Lower ranks must be applied first. */
int restorable_rank(const struct resource *resource);
