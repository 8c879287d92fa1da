/* Which earlier parts a part relies on: those that changed something in its subtree, or above its old or new place. */
#pragma once

#include "model/plan/plan.h"
#include "model/plan/simulation.h"

struct reliance;

struct reliance *reliance_new(void);
void reliance_free(struct reliance *reliance);

/* Fills in relies_on of the part with that index, from the forest as the earlier ones leave it. */
void reliance_find(const struct reliance *reliance, struct part *part, guint index, const struct forest *forest);
/* Notes that a part is about a namespace, or with an empty name about all. */
void reliance_note_subject(struct reliance *reliance, guint index, const char *name);
/* Notes what one of its writes has changed since the baseline. */
void reliance_note_write(struct reliance *reliance, guint index, const struct write *write,
                         const struct baseline *before, const GPtrArray *effects);
