/* Finds out how HNC is installed: whether at all, whether with quotas, and under which policy. */
#pragma once

#include "client/watch/informer.h"

struct installation;

/* Sets the forest's policy, if HNC's Deployment can be read, and its clues. */
struct installation *installation_new(struct informer_set *informer_set, bool watch);
void installation_free(struct installation *installation);

/* Takes the next step, if any is due. */
void installation_advance(struct installation *installation);
void installation_look_again(struct installation *installation);
bool installation_is_known(const struct installation *installation);
bool installation_lacks_hnc(const struct installation *installation);
