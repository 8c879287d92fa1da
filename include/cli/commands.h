/* The commands. One table drives dispatch, help, completion and the manual. */
#pragma once

#include "cli/command.h"

/* The terminal UI comes first, and a NULL name ends them. */
const struct command *all_commands(void);
/* NULL if there is no such command. */
const struct command *command_named(const char *name);
/* The terminal UI, unless the first word names another command. */
const struct command *command_of(const struct options *options);
enum exit_status command_run(struct options *options, command_runner run_screen, GError **error);
