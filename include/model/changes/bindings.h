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
/* Adds the grant or revoke, on that one binding, that undoes its write. */
void add_binding_inverse(struct planner *planner, const struct change_type *type, const char *name,
                         const struct pair *subjects);
/* Plans the undo of the recorded write to the change's binding. Other people's subjects and bindings stay. */
void undo_binding_write(struct planner *planner, const struct change *change, const struct change_type *inverse);
/* Whether the binding has this very subject. A ServiceAccount with no namespace is another one in each copy. */
bool binding_has_exactly(const struct object *binding, const struct pair *subject);
/* The binding that gives the subject that role or a wider one here, in words; or NULL. */
char *other_source_of_role(const struct planner *planner, const char *namespace, const char *role,
                           const struct pair *subject);
/* The first binding here, own or else inherited, with that role and subject; or NULL. */
const struct object *first_binding(struct binding_index *index, const struct change *change, const struct pair *subject,
                                   bool inherited);
/* All of them, as the writes so far leave them. */
GPtrArray *bindings_with(const struct planner *planner, const struct change *change, const struct pair *subject);
void note_binding_reach(struct planner *planner, const struct change *change, const char *binding, const char *verb);

char *binding_title(const struct change *change, const char *verb, const char *preposition, const char *subject);
void expect_subjects(struct expectations *all, const struct change *change, bool are_bound);
char *awaits_subjects(const struct change *change, const struct forest *live, struct lookups *lookups);
bool copies_show_hnc_acting(const struct change *change, const struct forest *live, const GPtrArray *effects);
struct change *binding_parse(const struct change_type *type, const struct arguments *arguments, GError **error);
void binding_to_argv(struct argv *argv, const char *command, const struct change *change);
