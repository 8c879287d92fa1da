/* Where the cluster differs from the files in ways that are no effect of a plan. */
#pragma once

#include "model/sync/replay.h"

struct content_change {
    struct object *object; /* as the files have it */
    GPtrArray *fields;     /* paths */
};

/* The arrays own their elements. */
struct sync_drift {
    GPtrArray *namespaces; /* the names of those that remain below the files' namespaces, and are not in the files */
    GPtrArray *sources;    /* struct object: those that remain in the files' namespaces, and are not in the files */
    GPtrArray *contents;   /* struct content_change */
    GPtrArray *uncompared; /* the names of the resources whose content could not be read */
    bool has_secrets;      /* the files have some, so a Secret that they lack counts as drift */
};

/* `known_contents` has the cJSON of the present objects by struct object, or is NULL if they must be looked up. Adds a
 * finding for each change of content that reaches copies. */
struct sync_drift sync_drift_find(const struct replay *replay, GHashTable *known_contents, GPtrArray *findings);
void sync_drift_clear(struct sync_drift *drift);
bool sync_drift_has_sources(const struct sync_drift *drift);
