/* Who has which role where, as far as RoleBindings say. */
#pragma once

#include "model/forest.h"

struct grant {
    char *subject; /* "group sre", "user x" or "serviceaccount NAMESPACE/NAME" */
    char *role;    /* a ClusterRole's name, or "Role/NAME" */
    struct object *binding;
};

/* By subject and role. The array owns the grants. */
GPtrArray *ns_grants(const struct ns *ns);
/* Whether a RoleBinding here names a subject that contains `text`. */
bool ns_grants_to(const struct ns *ns, const char *text);

struct access_change {
    char *subject, *role;
    bool gained;
    GPtrArray *namespaces; /* names */
};

/* The net outcome of the effects on RoleBindings: a role that another binding still grants is not lost. */
GPtrArray *access_changes(const GPtrArray *effects, const struct forest *before, const struct forest *after);
