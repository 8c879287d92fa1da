/* HNC's policy, which exists only as flags of its manager. A NULL policy stands for the stock flags. */
#pragma once

#include "model/base/pairs.h"
#include "model/forest/vocabulary.h"

#define RANCHER_LABEL "cattle.io/creator"
#define RANCHER_VALUE "norman"

enum certainty { UNCERTAIN, CERTAINLY, CERTAINLY_NOT };

/* The Deployment that a policy was read from. */
struct manager {
    char *name;
    char *tag;          /* of its image, or NULL */
    bool is_excerpt;    /* a patch or an old snapshot, in which a flag's absence proves nothing */
    bool is_idle;       /* scaled to zero */
    bool only_webhooks; /* another Deployment runs the controllers */
};

/* HNC anchors a pattern without grouping it, so "env|team" matches env-x and my-team too. */
GRegex *flag_pattern_compile(const char *pattern, GError **error);
/* Whether the text has a $(VARIABLE) whose value is not known. */
bool flag_has_variable(const char *text);

struct policy;

/* Flags that a person states, which add to the stock ones. Words other than the policy's flags are skipped. */
struct policy *policy_from_flags(const char *const *words);
/* The flags of a manager, which is copied. */
struct policy *policy_of_manager(const char *const *words, const struct manager *manager);
struct policy *policy_ref(struct policy *policy);
void policy_unref(struct policy *policy);
AUTO_FREE(policy, policy_unref)

/* The index of the first word that was skipped, or -1. */
int policy_first_stray_word(const struct policy *policy);
/* NULL for a policy that was stated, and for none. */
const struct manager *policy_manager(const struct policy *policy);
/* Each as --name=value. */
const GPtrArray *policy_flags(const struct policy *policy);
/* Those of them whose effect is not known: a variable's value is kept elsewhere, or a pattern does not compile. */
const GPtrArray *policy_obscure_flags(const struct policy *policy);
bool policy_equal(const struct policy *a, const struct policy *b);

/* False when HNC's own labels are a better guide to which namespaces it manages. */
bool policy_knows_exclusions(const struct policy *policy);
/* Why HNC leaves a namespace alone, or NULL. */
const char *policy_why_unmanaged(const struct policy *policy, const char *name);
bool policy_excludes_by_name(const struct policy *policy, const char *name);
/* The value of --included-namespace-regex, if there is one that can be applied; else NULL. */
const char *policy_included_pattern(const struct policy *policy);
/* False when only the server can tell which keys are managed. */
bool policy_knows_keys(const struct policy *policy, enum meta meta);
bool policy_manages_key(const struct policy *policy, enum meta meta, const char *key);
const GPtrArray *policy_key_patterns(const struct policy *policy, enum meta meta);
/* The labels that keep an object from propagating. */
const struct pair *policy_blocking_labels(const struct policy *policy);
/* Whether HNC drops this key from a source before it judges and copies it. */
bool policy_strips(const struct policy *policy, enum meta meta, const char *key);
enum certainty policy_enables_quotas(const struct policy *policy);
/* Whether it has a flag that came with v1.1, with which an older manager would not start. */
bool policy_needs_v1_1(const struct policy *policy);

/* A Deployment that contains nothing but the policy. It is in manager.c, beside the function that reads one. */
cJSON *policy_to_deployment(const struct policy *policy);
