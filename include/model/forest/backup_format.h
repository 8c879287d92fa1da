/* What the writer and the reader of a backup agree on. */
#pragma once

#include "model/forest/resource.h"

#define BACKUP_HEADING "# A backup by forester, in format "
#define BACKUP_FORMAT "forester/v1"

/* These annotations keep what would do harm if kubectl applied it. forester restore puts each back in its place. */
#define SAVED_OWNERS "forester/owner-references" /* as JSON. The garbage collector would find their UIDs gone */
#define SAVED_ORIGIN "forester/inherited-from"   /* HNC refuses or deletes a new object that has this label */
#define SAVED_VOLUME "forester/volume-name"      /* of a PVC whose volume could not be read, and may be gone */

/* Manifests of a lower rank must be applied first. */
int backup_rank(const struct resource *resource, const cJSON *manifest);
