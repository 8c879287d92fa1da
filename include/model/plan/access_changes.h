/* Who gains and loses which role between two forests. */
#pragma once

#include "model/plan/binding_index.h"

struct access_change {
    char *subject, *role;
    bool gained;
    GPtrArray *namespaces; /* names */
};

/* In the namespaces named, which are sorted; given NULL, in all. A role that another binding still grants is not lost,
 * and what a ClusterRoleBinding gives everywhere is neither lost nor gained. */
GPtrArray *access_changes(const struct forest *before, const struct forest *after, const GPtrArray *names);
/* Likewise where only some objects can differ, as in effects_of_objects. `index` is of `after`. */
GPtrArray *access_changes_of_objects(const struct forest *before, const struct forest *after, const GPtrArray *names,
                                     GHashTable *touched, struct binding_index *index);
bool access_changes_equal(const GPtrArray *a, const GPtrArray *b);
/* A sentence for each RoleBinding that the effects bring to namespaces that lack its Role. The array owns them. */
GPtrArray *void_bindings(const GPtrArray *effects, const struct forest *after);
