#include "cli/commands.h"

const struct command COMMAND_ACCESS = { 0 };
