/* HNC's policy, which exists only as flags of its manager. */
#pragma once

#include "model/forest/pairs.h"
#include "model/forest/vocabulary.h"

struct policy;

/* Flags other than the policy's are passed over. */
struct policy *policy_from_flags(const char *const *words);
/* The index of the first word that was passed over, or -1. */
int policy_first_stray_word(const struct policy *policy);
/* NULL unless the Deployment runs HNC's manager. */
struct policy *policy_from_deployment(const cJSON *deployment);
/* The reverse: a Deployment that holds nothing but the policy. */
cJSON *policy_to_deployment(const struct policy *policy);
struct policy *policy_ref(struct policy *policy);
void policy_unref(struct policy *policy);
AUTO_FREE(policy, policy_unref)

bool policy_equal(const struct policy *a, const struct policy *b);
/* Why HNC leaves a namespace alone, or NULL. A NULL policy stands for the stock exclusions. */
const char *policy_why_unmanaged(const struct policy *policy, const char *name);
/* False when a pattern could not be compiled, so that only the server can tell which keys are managed. */
bool policy_knows_keys(const struct policy *policy, enum meta meta);
bool policy_manages_key(const struct policy *policy, enum meta meta, const char *key);
const GPtrArray *policy_key_patterns(const struct policy *policy, enum meta meta);
/* The first of an object's labels that keeps it from propagating, or NULL. */
const struct pair *policy_blocking_label(const struct policy *policy, const struct pair *labels);
