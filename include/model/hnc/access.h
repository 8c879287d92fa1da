/* Who has which role where, by RoleBindings and ClusterRoleBindings. */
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
/* The namespace whose binding it is, or was copied from; NULL for a ClusterRoleBinding. */
const char *grant_source(const struct grant *grant);

/* Like ns_grants, for the ClusterRoleBindings. */
GPtrArray *cluster_grants(const struct forest *forest);
/* Every cluster has some, so none means that they were not read. */
bool forest_knows_cluster_bindings(const struct forest *forest);
/* Whether one subject is the other, or one of Kubernetes' built-in groups that contains it. */
bool subject_includes(const char *whole, const char *part);
/* Whether one role is the other, or comes before it among cluster-admin, admin, edit and view. */
bool role_includes(const char *whole, const char *part);
/* One of the grants whose subject and role include these, or NULL. */
const struct grant *grant_covering(const GPtrArray *grants, const char *subject, const char *role);
/* Whether it comes from one of the ClusterRoleBindings that Kubernetes itself creates for its system: roles. */
bool grant_is_built_in(const struct grant *grant);
/* Whether it applies to a subject, which is given as KIND:NAME, as in struct grant, or as a bare name. */
bool grant_admits(const struct grant *grant, const char *asked);
/* Whether its subject or role contains the text, or the text is KIND:NAME and the grant applies to that subject. */
bool grant_matches_search(const struct grant *grant, const char *text);

#define SUBJECT_FORMS "group:NAME, user:NAME or serviceaccount:NAMESPACE/NAME"

/* Parses one of those forms and adds the subject, unless it is already there. False for any other word. */
bool subjects_add(struct pair **subjects, const char *word);
char *subject_word(const struct pair *subject);
/* As in struct grant. A service account that names no namespace is in `home`. */
char *subject_text(const struct pair *subject, const char *home);
/* A binding's role, as in struct grant. */
const char *binding_role(const struct object *binding);
bool binding_names(const struct object *binding, const struct pair *subject);
/* The copies of its own bindings of a role, in the descendants that HNC keeps up to date. */
GPtrArray *ns_binding_copies(const struct ns *ns, const char *role);
