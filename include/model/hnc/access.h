/* Who has which role where, as far as RoleBindings say. */
#pragma once

#include "model/forest/forest.h"

struct grant {
    char *subject; /* "group sre", "user x" or "serviceaccount NAMESPACE/NAME" */
    char *role;    /* a ClusterRole's name, or "Role/NAME" */
    struct object *binding;
    bool is_void; /* the Role is not in the namespace, so nothing is granted */
};

/* Whether a RoleBinding names a Role that is known not to be in its namespace. */
bool binding_lacks_role(const struct forest *forest, const struct object *binding);
/* The subjects that a namespace's own RoleBindings let edit its quotas, each once. The array owns them. */
GPtrArray *ns_quota_editors(const struct ns *ns);

/* Takes pointers to pointers, as g_ptr_array_sort gives them. */
int grant_order(const void *a, const void *b);
/* By subject and role. The array owns the grants. */
GPtrArray *ns_grants(const struct ns *ns);
/* Whether a RoleBinding here names a subject that contains `text`. */
bool ns_grants_to(const struct ns *ns, const char *text);
