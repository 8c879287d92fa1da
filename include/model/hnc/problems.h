/* What is wrong in a forest, by root cause, each with its fix. */
#pragma once

#include "model/hnc/tree_problems.h"

/* Errors first, then by how many namespaces they affect. The array owns the problems. */
GPtrArray *problems_find(const struct forest *forest);

/* The same in slices. Once the forest has changed, a search can only be freed. */
struct problem_search *problem_search_new(const struct forest *forest);
/* Looks at so many more namespaces. Returns the problems when those were the last, and NULL until then. */
GPtrArray *problem_search_continue(struct problem_search *search, guint namespaces);
void problem_search_free(struct problem_search *search);
AUTO_FREE(problem_search, problem_search_free)

/* Keeps the problems that affect the named subtrees, HNC's own included. Without names it keeps all. */
void problems_keep_within(GPtrArray *problems, const struct forest *forest, const char *const *roots);
/* A key that no other problem has. It stays the same while the figures in the message change. */
char *problem_identity(const struct diagnostic *problem);
/* Its namespace, or else "HNCConfiguration" or "HNC". */
const char *problem_place(const struct diagnostic *problem);

/* HALTED is for a namespace that is halted by an ancestor. */
enum severity { SEVERITY_NONE, SEVERITY_WARNING, SEVERITY_HALTED, SEVERITY_ERROR };
