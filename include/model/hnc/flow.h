/* The objects of one namespace, sorted by their part in propagation. */
#pragma once

#include "model/hnc/copy_failure.h"
#include "model/hnc/propagation.h"

/* An ancestor's source that has no copy here. */
struct withheld {
    const struct object *source;
    char *rule;
    bool has_failed; /* `rule` is then the server's reason */
};

/* Borrows the objects from the forest. */
struct flow {
    const struct ns *ns;
    GPtrArray *sources, *copies;
    GPtrArray *events; /* only those that are still true */
    GPtrArray *withheld;
    GPtrArray *subtree;
    GHashTable *failures; /* in the subtree: a source → an array of struct copy_failure */
    GTree *all_failures;
};

struct flow *flow_new(const struct ns *ns);
void flow_free(struct flow *flow);
AUTO_FREE(flow, flow_free)

/* Why HNC could not write or remove a copy in the flow's namespace, or NULL. */
const struct copy_failure *flow_failure(const struct flow *flow, const struct object *object);

/* What became of one of the flow's sources in each descendant. All but `failures` are lists of names. */
struct delivery {
    GPtrArray *delivered;
    const GPtrArray *failures; /* struct copy_failure; may be NULL */
    /* Both are NULL in a flow so large that trying every source on every descendant would be slow. */
    GPtrArray *excluded; /* by an exception, a halt or a higher source */
    GPtrArray *pending;  /* nothing stops the copy, and HNC has reported no failure */
};

struct delivery delivery_of(const struct flow *flow, const struct object *source);
void delivery_clear(struct delivery *delivery);
typedef struct delivery delivery;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(delivery, delivery_clear)
