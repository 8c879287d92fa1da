/* Small forests for the tests of the model: made by hand, or at random. */
#pragma once

#include "model/plan/plan.h"

/* Empty, under a policy that manages the labels env, team and theirs and the annotation note, and excludes kube-system.
 * Nothing here sets theirs. */
struct forest *test_forest_new(void);

/* JSON is written with ' for ". */
struct object *test_forest_object(const struct resource *resource, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* `metadata` and `body` are further JSON fields, or empty. */
void test_forest_put(struct forest *forest, const struct resource *resource, const char *namespace, const char *name,
                     const char *metadata, const char *body);
/* A full namespace; `parent` may be NULL. */
void test_forest_namespace(struct forest *forest, const char *name, const char *parent);
void test_forest_binding(struct forest *forest, const char *namespace, const char *name, const char *role,
                         const char *user);

/* A reconciled forest. A broken one may have any condition, bad anchors and external namespaces. */
struct forest *test_forest_random(GRand *random, bool broken);
/* A change of any kind, often a refused one. */
struct change *test_forest_random_change(GRand *random);
/* That many steps, each allowed on the forest as those before it leave it. */
GPtrArray *test_forest_random_steps(GRand *random, const struct forest *before, guint count);
/* Whether no fact differs. Those that do are printed. */
bool test_forest_alike(const struct forest *a, const struct forest *b);
