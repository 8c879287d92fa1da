/* Problems of propagated objects: bad exceptions, and copies that are missing, stale or left behind. */
#pragma once

#include "model/forest/forest.h"

/* It adds to `problems`, which it borrows. */
struct object_search *object_search_new(GPtrArray *problems);
void object_search_free(struct object_search *search);
/* Call it for each namespace, parents first. */
void object_search_visit(struct object_search *search, const struct ns *ns);
void object_search_finish(struct object_search *search);
