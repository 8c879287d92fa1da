/* Gives the steps of an undo the records that they reverse. */
#pragma once

#include "client/apply/entry.h"

/* For each UID of an object that an undo has created again, the UID of the new object. Borrows from the entries. */
GHashTable *successors_new(const GPtrArray *entries);
/* `steps` are those that reverse the part. */
void steps_take_records(GPtrArray *steps, const struct entry_part *part, GHashTable *successors);
