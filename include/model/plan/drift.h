/* Notices when HNC's controller is behind: namespaces that stay different from what reconcile() makes of them. */
#pragma once

#include "model/forest/forest.h"

struct drift;

struct drift *drift_new(void);
void drift_free(struct drift *drift);
AUTO_FREE(drift, drift_free)

/* Queues for checking the namespaces that a changed object can affect. */
void drift_notice(struct drift *drift, const struct object *object);
void drift_notice_all(struct drift *drift);
/* Checks a few of them, so that no call takes long. Returns whether more are queued. */
bool drift_check_some(struct drift *drift, const struct forest *forest, gint64 now);
/* How many namespaces have differed since before that time. `example` receives one difference, if there is any. */
guint drift_count(const struct drift *drift, gint64 since_before, const char **example);
