#include "model/changes/kinds.h"

/* clang-format off */
const struct change_type *const change_types[] = {
    &CHANGE_MOVE,
    &CHANGE_CREATE,
    &CHANGE_CLONE,
    &CHANGE_DELETE,
    &CHANGE_DELETE_ANCHOR,
    &CHANGE_META,
    &CHANGE_CASCADE,
    &CHANGE_CONVERT,
    &CHANGE_MODE,
    &CHANGE_PROPAGATE,
    &CHANGE_QUOTA,
    &CHANGE_GRANT,
    &CHANGE_REVOKE,
    NULL,
};
/* clang-format on */

const GPtrArray *change_commands(void)
{
    static GPtrArray *commands;
    if (commands)
        return commands;
    commands = g_ptr_array_new();
    for (const struct change_type *const *type = change_types; *type; type++)
        for (const struct change_command *command = (*type)->commands; command && command->syntax.name; command++)
            g_ptr_array_add(commands, (void *)command);
    return commands;
}
