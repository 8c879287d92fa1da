/* A forest as a Kubernetes List. Its first item, of kind Snapshot, holds what no manifest can: what was not read. */
#pragma once

#include "model/forest/forest.h"

/* Hands over the items one by one, so that the whole List is never held. */
void snapshot_items(const struct forest *forest, void (*take)(const cJSON *item, void *data), void *data);

bool is_snapshot_header(const cJSON *json);
/* Restores what the header says, except for the unreadable namespaces, whose names are added to `unreadable`. */
bool snapshot_restore(struct forest *forest, const cJSON *header, GPtrArray *unreadable, GError **error);
