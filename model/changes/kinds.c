#include "model/changes/kinds.h"

#define KIND(type) &(type),
const struct change_type *const change_types[] = {
#include "model/changes/kind_table.h"
    NULL,
};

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
