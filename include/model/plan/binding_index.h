/* Finds a namespace's RoleBindings by role and subject, so that a step costs no more where there are thousands. */
#pragma once

#include "model/forest/forest.h"

struct binding_index;

struct binding_index *binding_index_new(const struct forest *forest);
void binding_index_free(struct binding_index *index);
AUTO_FREE(binding_index, binding_index_free)
/* To be called for each object that is put into the forest. */
void binding_index_note(struct binding_index *index, const struct object *object);

/* Own bindings and copies, borrowed and sorted by name. `subject` is as subject_text gives it. */
GPtrArray *binding_index_find(struct binding_index *index, const char *namespace, const char *role,
                              const char *subject);
/* Those that could give the subject that role or a wider one, for grant_covering to choose from. */
GPtrArray *binding_index_grants(struct binding_index *index, const char *namespace, const char *role,
                                const char *subject);
/* The grants of the bindings in a tree that is ordered by object_compare. */
GPtrArray *grants_of_bindings(const struct forest *forest, GTree *bindings);
