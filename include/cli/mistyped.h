/* Tells a mistyped command from the name of a namespace to open. */
#pragma once

#include "cli/command.h"

/* The command that was probably meant by a word that is none, or NULL. `commands` are all_commands(). */
const char *command_meant(const struct command *commands, const char *word);
/* For a command line without a command. Fails, with a suggestion, if its first word resembles a command and is not
 * known to be a namespace. */
bool check_not_mistyped(const struct command *commands, const struct options *options, GError **error);
