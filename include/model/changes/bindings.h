/* What granting and revoking a role share. Both edit RoleBindings, which HNC then copies to the descendants. */
#pragma once

#include "model/changes/common.h"

/* Whether it is Role/NAME, and not a ClusterRole's name. */
bool role_is_namespaced(const char *role);
bool is_rbac_name(const char *name);
/* The change's namespace. NULL if the change is refused. */
const struct ns *binding_namespace(struct planner *planner, const struct change *change);
/* Takes the subjects. A binding without any is deleted, and one that does not exist is created. */
bool write_binding(struct planner *planner, const struct change *change, const char *name, struct pair *subjects);
/* The binding that gives the subject that role or a wider one here, in words; or NULL. */
char *other_source_of_role(const struct ns *ns, const char *role, const struct pair *subject);
void note_binding_reach(struct planner *planner, const struct change *change, const char *binding, const char *verb);

char *binding_title(const struct change *change, const char *verb, const char *preposition, const char *subject);
void expect_subjects(struct expectations *all, const struct change *change, bool are_bound);
char *awaits_subjects(const struct change *change, const struct forest *live, struct lookups *lookups);
bool copies_show_hnc_acting(const struct change *change, const struct forest *live, const GPtrArray *effects);
struct change *binding_parse(const struct change_type *type, const struct arguments *arguments, GError **error);
void binding_to_argv(struct argv *argv, const char *command, const struct change *change);
