/* Whether HNC itself is working: its manager and flags, its webhooks and its CRDs. */
#pragma once

#include "model/forest/components.h"
#include "model/forest/diagnostic.h"
#include "model/forest/forest.h"

/* A restart or a rollout takes less than this, so a shorter outage is not reported. */
enum { RESTART_SECONDS = 15 };

enum health_state { HEALTH_UNKNOWN, HEALTH_HEALTHY, HEALTH_BROKEN };

/* The strings are static. */
struct health {
    enum health_state state;
    const char *version; /* "v1.0", "v1.1", or NULL when it is not known */
    const char *text;    /* to follow "HNC v1.1 ": "healthy", "health unknown", "manager down" and so on */
};

/* Cheap enough to call for every frame. */
struct health forest_health(const struct forest *forest);
/* "unknown", "healthy" or "broken". */
const char *health_state_name(enum health_state state);
/* "manager", "webhook endpoints" and so on. */
const char *component_name(enum component component);
/* The code of the problem that is reported for it, or NULL. */
const struct code *component_code(const struct forest *forest, enum component component);
/* What could not be checked, and why. The caller frees the list. */
struct pair *forest_unchecked_health(const struct forest *forest);
/* As of the latest news, with no allowance for a restart. */
enum certainty forest_manager_runs(const struct forest *forest);
/* Whether an outage has begun, but is still too short to report. */
bool forest_may_be_restarting(const struct forest *forest);

/* Whether it can no longer be told if one of these problems persists. */
bool health_problem_is_hidden(const struct forest *forest, const struct diagnostic *problem);

/* Adds them to a list of diagnostics. They have no namespace and no object. */
void find_health_problems(GPtrArray *problems, const struct forest *forest);
