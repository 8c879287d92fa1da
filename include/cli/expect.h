/* Holds a draft's plan against the one that was reviewed earlier, both as JSON. */
#pragma once

#include "client/api/inventory.h"

/* Reads the output of apply --dry-run -o json. */
cJSON *expectation_read(const char *path, GError **error);
/* The first thing that the steps still to do would do, or warn of, and that was not expected; or NULL. */
char *expectation_breach(const cJSON *expected, const cJSON *plan);
/* Likewise for what the deleted namespaces hold. Files cannot list all of it, so that is held only against a cluster.
 */
char *expectation_excess(const cJSON *expected, const struct inventory *inventory, bool is_cluster);
