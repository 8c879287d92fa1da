/* What is wrong in a forest, by root cause, each with its cure. */
#pragma once

#include "model/plan.h"

struct problem {
    enum level level;
    const char *code;
    char *namespace;
    char *message;
    guint affected;        /* how many namespaces */
    struct change *fix;    /* NULL when the cure lies outside forester */
    char *advice;          /* the cure in words */
    struct object *object; /* the one at fault, which knows its file and line; may be NULL */
};

/* Errors first, then by how many namespaces they affect. The array owns the problems. */
GPtrArray *problems_find(const struct forest *forest);

enum severity { SEVERITY_NONE, SEVERITY_WARNING, SEVERITY_HALTED, SEVERITY_CAUSE };

/* The worst thing to say of one namespace in the tree. */
struct trouble {
    enum severity severity;
    const char *reason; /* NULL when there is none */
};

struct trouble ns_trouble(const struct ns *ns);
/* The reason for a type of condition: the one that HNC has written, or else the one that it is bound to. */
const char *ns_reason(const struct ns *ns, const char *type);
/* What a condition's reason means for this namespace, in plain words. */
char *reason_explained(const struct ns *ns, const char *reason);
char *anchor_explained(const struct forest *forest, const struct object *anchor);
/* Why a namespace has not finished terminating; NULL if the server has not said. */
char *termination_obstacles(const struct ns *ns);
