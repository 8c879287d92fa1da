/* Finds out how HNC is installed: whether at all, whether with quotas, and under which policy. */
#pragma once

#include "client/watch/feed.h"

struct installation;

/* Sets the forest's policy, from HNC's Deployment or failing that from `stand_in`, which may be NULL. */
struct installation *installation_new(struct feed_hub *hub, struct policy *stand_in, bool watch);
void installation_free(struct installation *installation);

/* Takes the next step, if any is due. */
void installation_advance(struct installation *installation);
void installation_look_again(struct installation *installation);
bool installation_is_known(const struct installation *installation);
bool installation_lacks_hnc(const struct installation *installation);
