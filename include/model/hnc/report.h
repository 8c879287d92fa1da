/* For the files that find problems. */
#pragma once

#include "model/forest/diagnostic.h"
#include "model/forest/forest.h"

/* Takes the message and the summary, and copies the rest. `ns` may be NULL. */
static inline struct diagnostic *report_problem(GPtrArray *problems, const struct ns *ns, struct diagnostic problem)
{
    problem.namespace = ns ? (char *)ns->name : NULL;
    struct diagnostic *added = diagnostics_add(problems, problem);
    g_free(problem.summary);
    return added;
}
