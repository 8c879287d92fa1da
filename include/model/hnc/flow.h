/* The objects of one namespace, sorted by their part in propagation. */
#pragma once

#include "model/hnc/propagation.h"

/* An ancestor's source that does not arrive. */
struct withheld {
    const struct object *source;
    char *rule;
};

/* Borrows the objects from the forest. */
struct flow {
    GPtrArray *sources, *copies, *events;
    GPtrArray *withheld;
};

struct flow *flow_new(const struct ns *ns);
void flow_free(struct flow *flow);
AUTO_FREE(flow, flow_free)
