/* What a change will break: workloads, selectors, Pod Security, quotas, and the user's own access. */
#pragma once

#include "model/plan/planner.h"

/* Compares the planner's first forest with its last, and adds warnings and notes to its plan. */
void warn_of_impact(struct planner *planner);

/* What refers to a source object or to one of its copies. */
struct usage {
    GPtrArray *users;   /* sorted titles, such as "Deployment web/checkout" */
    char *unchecked;    /* sentences on what could not be read, or NULL */
    bool is_from_files; /* which may not be all that the cluster will have */
    bool is_pending;    /* ask again when the lookups have been read */
};

/* NULL if nothing can refer to an object of that kind. */
struct usage *impact_usage(const struct forest *forest, const struct object *source, struct lookups *lookups);
void usage_free(struct usage *usage);
AUTO_FREE(usage, usage_free)

/* The sorted titles of the policies and webhooks that select namespaces by a tree label. The kinds that could not be
 * read are added to `unchecked`. Both arrays own their strings. */
GPtrArray *impact_tree_label_users(const struct forest *forest, struct lookups *lookups, GPtrArray *unchecked);
