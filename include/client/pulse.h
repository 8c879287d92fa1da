/* Notices a connection that has died without a word, and a machine that has slept. */
#pragma once

#include "client/feed.h"

struct pulse;

/* In either case it closes the hub's connections, so that every feed resumes on a new one. `revived` is called when
 * the server answers again. */
struct pulse *pulse_new(struct feed_hub *hub, void (*revived)(void *data), void *data);
void pulse_free(struct pulse *pulse);
/* While the forest is stale the server is asked more often. */
void pulse_set_anxious(struct pulse *pulse, bool anxious);
