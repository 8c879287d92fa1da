#include "cli/commands.h"

const struct command COMMAND_HISTORY = { 0 };
const struct command COMMAND_UNDO = { 0 };
