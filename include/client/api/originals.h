/* Objects read from the server with all their fields, including those that the forest does not keep. */
#pragma once

#include "client/source/source.h"

struct originals;

/* `objects` may hold NULLs, and the source must be a cluster. `done` may be NULL; it must not free the originals. */
struct originals *originals_start(struct source *source, const GPtrArray *objects, void (*done)(void *data),
                                  void *data);
/* Before the source is freed. */
void originals_free(struct originals *originals);
AUTO_FREE(originals, originals_free)

bool originals_are_done(const struct originals *originals);
/* Whether these are the same versions of the same objects as those that were asked for. */
bool originals_are_of(const struct originals *originals, const GPtrArray *objects);
/* Why one of them could not be read, or NULL. */
const char *originals_error(const struct originals *originals);
/* As the server sent the object at that index; NULL if it was not read, or is gone. */
const cJSON *originals_get(const struct originals *originals, guint index);
/* All of them as documents. Like kubectl, it leaves out managedFields. */
char *originals_yaml(const struct originals *originals);

/* Adds three elements: the Namespace, its HierarchyConfiguration or NULL, and its anchor or NULL. */
void ns_add_own_objects(const struct ns *ns, GPtrArray *objects);
enum { OWN_NAMESPACE, OWN_HIERARCHY, OWN_ANCHOR, OWN_OBJECTS };
