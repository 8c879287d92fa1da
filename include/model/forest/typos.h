/* Finds the namespace that was probably meant. */
#pragma once

#include "model/base/suggest.h"
#include "model/forest/forest.h"

/* Namespaces' names, indexed so that a look-up costs the same however many there are. Borrows the forest. */
struct name_index;

struct name_index *name_index_new(const struct forest *forest);
void name_index_free(struct name_index *index);
AUTO_FREE(name_index, name_index_free)
/* Keeps a name from being suggested. Call it before the first look-up. */
void name_index_leave_out(struct name_index *index, const char *name);
/* "; did you mean NAME?" for another namespace that is one typo away, and otherwise "". Valid until the next call. */
const char *name_index_hint(struct name_index *index, const char *typed);
/* For a single look-up, which is not worth an index: that namespace's name, or NULL. */
const char *namespace_meant(const struct forest *forest, const char *typed);
