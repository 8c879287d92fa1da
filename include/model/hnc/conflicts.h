/* Objects that have the name of a source above them, for which HNC's webhooks refuse a move or a change of mode. */
#pragma once

#include "model/forest/diagnostic.h"
#include "model/forest/forest.h"

struct conflict {
    const struct object *source, *own;
    bool is_real; /* otherwise the source would not reach it, but the webhook refuses all the same */
};

/* Both return an array of struct conflict, which is valid until the forest changes. */
GArray *conflicts_of_move(const struct ns *ns, const struct ns *parent);
/* `config` is the HNCConfiguration that makes the resource propagate. */
GArray *conflicts_of_mode(const struct forest *forest, const struct object *config, const struct resource *resource);
/* Adds a refusal for each source, with its fixes. `parent` is the new one in a move, and otherwise NULL. */
void refuse_conflicts(GPtrArray *refusals, const struct forest *forest, const GArray *conflicts, const char *parent);
/* The namespace's own object with the resource and name of `other`, or NULL. */
const struct object *own_object_named_like(const struct ns *ns, const struct object *other);
