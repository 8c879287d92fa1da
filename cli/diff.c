#include "cli/commands.h"

const struct command COMMAND_DIFF = { 0 };
