/* Turns an object, as the server has it, into a manifest that the server and HNC's webhooks will accept again. */
#pragma once

#include "client/api/inventory.h"

/* NULL for an object that Kubernetes or HNC creates again. `pvc` is the inventory's item for a PVC, or NULL. */
cJSON *restorable_manifest(const struct forest *forest, const struct resource *resource, const cJSON *object,
                           const struct item *pvc);
