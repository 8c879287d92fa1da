/* Quotas: what limits a namespace, and what a subtree uses. */
#pragma once

#include "model/forest/forest.h"
#include "model/hnc/quantity.h"

struct limit {
    const struct object *quota;
    const char *resource;
    struct quantity hard, used;
    bool use_known;
};

/* As struct limit: the limits of the hierarchical quotas in the namespace and its ancestors, the highest first. */
GArray *ns_limits(const struct ns *ns);
/* Everything that limits it: those, any from a quota that cannot be read, and its plain ResourceQuotas. */
GArray *ns_all_limits(const struct ns *ns);
/* Of those, the ones that are set in this namespace, or that enter the readable part of the tree here. */
GArray *ns_own_limits(const struct ns *ns);
/* Such a limit is known from the ResourceQuota that HNC keeps in each namespace. Its usage is a lower bound, because
 * namespaces that cannot be read may share it. */
bool limit_is_from_unseen_quota(const struct limit *limit);
bool limit_read(struct limit *limit, const struct object *quota, const char *resource);
bool limit_is_exceeded(const struct limit *limit);
/* How much of it is used, rounded down so that 100 means full; -1 when that is not known, or it only forbids. */
int limit_percent(const struct limit *limit);
enum { NEARLY_FULL_PERCENT = 80, HIGHEST_PERCENT = 9999 };
/* The most used of ns_own_limits. False when no usage is known. */
bool ns_fullest_limit(const struct ns *ns, struct limit *fullest);
/* "2 of 2.1": used and hard in one unit. */
char *limit_use_text(const struct limit *limit);
/* What is left, which is never negative. */
struct quantity limit_room(const struct limit *limit);
/* Whether no other limit on the same resource leaves less room. */
bool limit_is_tightest(const struct limit *limit, const GArray *limits);
/* A scoped quota counts only some pods, so it compares with no other. An empty selector is no scope. */
bool quota_is_scoped(const struct object *quota);
/* "cpu" and "requests.cpu" are one resource, and likewise memory and ephemeral-storage. */
bool quota_resources_match(const char *a, const char *b);
/* HNC rewrites a quota's amounts in this canonical form, so compare them in it. */
char *quota_amount_as_stored(const char *amount);
/* Why Kubernetes would refuse this limit, or NULL. */
char *quota_limit_error(const char *resource, const char *amount);

/* False when no quota counts that resource in the subtree, so that its use is not known. */
bool subtree_usage(const struct ns *top, const char *resource, struct quantity *used);

struct share {
    const struct ns *ns;
    struct quantity used;
};

/* As struct share, the largest first: what a namespace uses itself, and each child with its subtree, where known. */
GArray *ns_shares(const struct ns *ns, const char *resource);
/* Moves a subtree's use from the quotas above it to those at and above `parent`, which may be NULL. */
void quota_shift_usage(struct forest *forest, const struct ns *top, const struct ns *parent);
/* Fills in the use of a quota's new limits, as far as it is known. */
void quota_estimate_usage(struct object *quota, const struct ns *ns);
