/* The kinds of change that a person can ask for. */
#pragma once

#include "model/plan/arguments.h"

#define KIND(type) extern const struct change_type type;
#include "model/changes/kind_table.h"
#undef KIND

/* Ends at NULL. */
extern const struct change_type *const change_types[];
/* The commands of them all, as struct change_command. */
const GPtrArray *change_commands(void);

/* The creation of a namespace as it is now, and the setting of a source's exception to what it is now. */
struct change *change_recreating(const struct ns *ns);
struct change *change_keeping_exception(const struct object *source);
