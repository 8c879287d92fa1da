/* Notices a connection that has died without a word, and a machine that has slept. */
#pragma once

#include "client/watch/informer.h"

struct liveness;

/* In either case it closes the informer set's connections, so that every informer resumes on a new one. `revived` is
 * called when the server answers again. */
struct liveness *liveness_new(struct informer_set *informer_set, void (*revived)(void *data), void *data);
void liveness_free(struct liveness *liveness);
/* While the forest is stale the server is asked more often. */
void liveness_probe_often(struct liveness *liveness, bool often);
