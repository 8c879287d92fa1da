/* Whether HNC itself is working: its manager, its webhooks and its CRDs. */
#pragma once

#include "model/forest/forest.h"

enum health_state { HEALTH_UNKNOWN, HEALTH_HEALTHY, HEALTH_BROKEN };

/* The strings are static. */
struct health {
    enum health_state state;
    const char *version; /* "v1.0", "v1.1", or NULL when it is not known */
    const char *text;    /* to follow "HNC v1.1 ": "healthy", "health unknown", "manager down" and so on */
};

/* Cheap enough to call for every frame. */
struct health forest_health(const struct forest *forest);
