/* Objects with all their fields, of which a forest keeps only what plans need. */
#pragma once

#include "client/source/source.h"

/* Lists a resource in a namespace, or given NULL in all, and waits for the answer. The source is a cluster. */
bool cluster_list_whole(struct source *source, const struct resource *resource, const char *namespace,
                        void (*take)(const cJSON *item, void *data), void *data, GError **error);
