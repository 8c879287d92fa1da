/* What is wrong in a forest, by root cause, each with its fix. */
#pragma once

#include "model/forest/diagnostic.h"
#include "model/forest/forest.h"

/* Errors first, then by how many namespaces they affect. The array owns the problems. */
GPtrArray *problems_find(const struct forest *forest);

/* Tells it from every other, and stays the same while the figures in its message change. */
char *problem_identity(const struct diagnostic *problem);

/* The same in slices. Once the forest has changed, a search can only be freed. */
struct problem_search *problem_search_new(const struct forest *forest);
/* Looks at so many more namespaces. Returns the problems when those were the last, and NULL until then. */
GPtrArray *problem_search_continue(struct problem_search *search, guint namespaces);
void problem_search_free(struct problem_search *search);
AUTO_FREE(problem_search, problem_search_free)
/* Keeps those in the subtrees named, and those that halt them from above. Without names it keeps all. */
void problems_keep_within(GPtrArray *problems, const struct forest *forest, const char *const *roots);

enum severity { SEVERITY_NONE, SEVERITY_WARNING, SEVERITY_HALTED, SEVERITY_CAUSE };

/* The worst thing to say of one namespace in the tree. */
struct ns_status {
    enum severity severity;
    const char *reason; /* NULL when there is none */
};

struct ns_status ns_status(const struct ns *ns);
/* The reason for a type of condition: the one that HNC has written, or else the one that it is bound to. */
const char *ns_reason(const struct ns *ns, const char *type);
/* What a condition's reason means for this namespace, in plain words. */
char *reason_explained(const struct ns *ns, const char *reason);
char *anchor_explained(const struct forest *forest, const struct object *anchor);
/* A terminating namespace waits for its subnamespaces: this is the one at the end of that wait, or itself. */
const struct ns *termination_culprit(const struct ns *ns);
/* Why a namespace has not finished terminating; NULL if the server has not said. */
char *termination_obstacles(const struct ns *ns);
