/* Tells work that HNC has yet to do from work that it has failed to do. */
#pragma once

#include "model/forest/forest.h"

/* Work that shows no progress for this long is stuck. */
enum { TIMEOUT_SECONDS = 120 };

/* Whether a live anchor waits for HNC: for its namespace, or for a status that says it has one. */
bool anchor_is_pending(const struct forest *forest, const struct object *anchor);
/* Whether HNC has written that it tried to create the anchor's namespace, and none is in sight. */
bool anchor_seems_failed(const struct forest *forest, const struct object *anchor);
/* Whether HNC has yet to withdraw a condition whose cause is gone. */
bool condition_is_outdated(const struct ns *ns, const char *reason);
/* When HNC last created a subnamespace, or 0. It works through anchors in turn, so this is its progress. */
gint64 forest_last_creation(const struct forest *forest);
/* Whether a time is known, and so near that what began then may still be under way. */
bool forest_is_recent(const struct forest *forest, gint64 time);
