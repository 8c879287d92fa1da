/* What the journal keeps of each object that a change writes, so that an undo can put back exactly what was there.
 * A record is JSON. docs/recovery.md describes it. */
#pragma once

#include "model/hnc/write.h"
#include "model/plan/change.h"

#define RECORD_CREATED "created"
#define RECORD_PATCHED "patched"
#define RECORD_DELETED "deleted"

/* Of a write that creates, or that patches an object which the forest follows. `current` is the object that it is sent
 * against, or NULL. */
cJSON *record_of_write(const struct write *write, const struct object *current);
/* Takes the manifest. */
cJSON *record_of_deletion(const struct object *object, cJSON *manifest);
/* The objects that a deletion removes and that a journal may keep whole, borrowed. Never a Secret or a ConfigMap. */
GPtrArray *objects_to_record(const struct write *write, const struct forest *forest);

bool record_is(const cJSON *record, const char *action);
/* As object_subject. */
const char *record_subject(const cJSON *record);
/* Text that is equal for the records of one object. */
char *record_key(const cJSON *record);
/* The fields under "before" or "after", as an object. */
struct object *record_fields(const cJSON *record, const struct resource *resource, const char *side);

/* False for a change that is no undo, and for the undo of a change whose journal entry has only commands. */
bool change_has_records(const struct change *change);
/* The last record of that object among those that the change undoes, or NULL. */
const cJSON *change_record(const struct change *change, const struct resource *resource, const char *namespace,
                           const char *name);
