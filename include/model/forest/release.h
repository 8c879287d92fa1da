/* Which HNC this is and what it can do, as far as that can be read or has been stated. */
#pragma once

#include "model/forest/forest.h"

/* Takes note of any document: HNC's Deployment, its CRDs and its webhooks count. True if it was the Deployment. */
bool forest_learn_from(struct forest *forest, const cJSON *document, const char *file, int line);
bool forest_learn_installation(struct forest *forest, const cJSON *document);
/* Flags, which may be NULL, to use if there is no Deployment. `typed` ones are reported if a Deployment overrules them.
 */
void forest_state_policy(struct forest *forest, const char *const *flags, bool typed);
/* A sentence about the typed flags that have no effect, or NULL. */
char *forest_unused_flags(const struct forest *forest);

/* The release of a version such as v1.1.0 or 1.0. */
enum release release_of_version(const char *version);
/* "v1.0", "v1.1" or NULL. */
const char *release_name(enum release release);

/* `evidence`, which may be NULL, gets a static phrase such as "according to its image". */
enum release forest_release(const struct forest *forest, const char **evidence);
/* An unknown release is taken to be the latest. */
bool forest_runs_v1_0(const struct forest *forest);
enum certainty forest_enforces_quotas(const struct forest *forest, const char **evidence);
/* Unless quotas are known to be enforced, a sentence that says so and how to have them enforced; else NULL. */
const char *forest_quota_caveat(const struct forest *forest);
