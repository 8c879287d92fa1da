/* Finds out whether HNC is installed, with which flags, and whether it is working. */
#pragma once

#include "client/source/source.h"
#include "client/watch/informer.h"

struct installation;

/* Keeps the policy, install_info and components of the source's forest up to date. */
struct installation *installation_new(struct informer_set *informer_set, struct source *source, bool watch,
                                      bool checks_health);
void installation_free(struct installation *installation);

/* Takes the next step, if any is due. */
void installation_advance(struct installation *installation);
void installation_look_again(struct installation *installation);
bool installation_is_known(const struct installation *installation);
/* Whether the health checks, if any were asked for, have given their first results. */
bool installation_has_checked(const struct installation *installation);
bool installation_lacks_hnc(const struct installation *installation);
