/* The kinds of change that a person can ask for. */
#pragma once

#include "model/plan/arguments.h"

extern const struct change_type CHANGE_MOVE, CHANGE_CREATE, CHANGE_CLONE, CHANGE_DELETE, CHANGE_DELETE_ANCHOR,
    CHANGE_META, CHANGE_CASCADE, CHANGE_CONVERT, CHANGE_MODE, CHANGE_PROPAGATE, CHANGE_QUOTA, CHANGE_GRANT,
    CHANGE_REVOKE;

/* Ends at NULL. */
extern const struct change_type *const change_types[];
/* The commands of them all, as struct change_command. */
const GPtrArray *change_commands(void);

/* The creation of a namespace as it is now, and the setting of a source's exception to what it is now. */
struct change *change_recreating(const struct ns *ns);
struct change *change_keeping_exception(const struct object *source);
