/* HNC's verdict on a new parent, cheap enough to ask for each row of a picker. */
#pragma once

#include "model/forest.h"

struct refusal {
    const char *code; /* NULL when the parent is accepted */
    char *message;    /* the caller's to free */
};

/* As if `ns` were a full namespace. A NULL parent makes it a root. */
struct refusal refusal_of_parent(const struct ns *ns, const char *parent);
