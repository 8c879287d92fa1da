/* Which resources propagate: as the HNCConfiguration says or, where that cannot be read, as their copies show. */
#pragma once

#include "model/forest/forest.h"

/* The entry of the HNCConfiguration that names a resource, or NULL. */
const struct pair *forest_mode_entry(const struct forest *forest, const struct resource *resource);
/* One of the MODE_ strings; an unlisted resource is ignored. Without the configuration, the least that is proven. */
const char *forest_mode(const struct forest *forest, const struct resource *resource);
/* False when the resource may propagate more freely than forest_mode says. */
bool forest_knows_mode(const struct forest *forest, const struct resource *resource);
bool mode_propagates(const char *mode);
/* Ends at NULL. */
extern const char *const all_modes[];

/* Works out the modes from the copies, if the HNCConfiguration cannot be read. */
void forest_infer_modes(struct forest *forest);
/* The resources that are known to propagate, Roles and RoleBindings first. */
GPtrArray *forest_propagating_resources(const struct forest *forest);
/* A sentence about what is inferred and what is unknown; NULL when the HNCConfiguration can be read. */
char *forest_modes_caveat(const struct forest *forest);
