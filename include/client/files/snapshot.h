/* A forest as a Kubernetes List. Its first item, of kind Snapshot, records what could not be read. */
#pragma once

#include "model/forest/forest.h"

/* Delivers the items one by one, so that the whole List is never in memory. */
void snapshot_items(const struct forest *forest, void (*take)(const cJSON *item, void *data), void *data);

bool is_snapshot_header(const cJSON *json);
/* Restores what the header says, except for the unreadable namespaces, whose names are added to `unreadable`. */
bool snapshot_restore(struct forest *forest, const cJSON *header, GPtrArray *unreadable, GError **error);
