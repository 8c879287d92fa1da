/* Which earlier parts a part relies on: those that changed something in its subtree, or above its old or new place. */
#pragma once

#include "model/plan/plan.h"
#include "model/plan/simulation.h"

struct dependencies;

struct dependencies *dependencies_new(void);
void dependencies_free(struct dependencies *dependencies);

/* Fills in depends_on of the part with that index, from the forest as the earlier ones leave it. */
void dependencies_find(const struct dependencies *dependencies, struct part *part, guint index,
                       const struct forest *forest);
/* Notes that a part is about a namespace, or with an empty name about all. */
void dependencies_note_subject(struct dependencies *dependencies, guint index, const char *name);
/* Notes what one of its writes has changed since the baseline. */
void dependencies_note_write(struct dependencies *dependencies, guint index, const struct write *write,
                             const struct baseline *before, const GPtrArray *effects);
