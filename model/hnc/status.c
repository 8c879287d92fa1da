#include "model/hnc/problems.h"

struct ns_status ns_status(const struct ns *ns)
{
    const char *halt = ns_reason(ns, ACTIVITIES_HALTED);
    const char *bad = ns_reason(ns, BAD_CONFIGURATION);
    if (halt)
        return (struct ns_status){ same(halt, ANCESTOR_HALTED) ? SEVERITY_HALTED : SEVERITY_ERROR, halt };
    return (struct ns_status){ bad ? SEVERITY_ERROR : SEVERITY_NONE, bad };
}
