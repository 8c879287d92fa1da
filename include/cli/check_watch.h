/* forester check --watch. */
#pragma once

#include "cli/command.h"

/* Prints a line for each problem that opens or resolves in those subtrees, until it is told to stop. */
enum exit_status watch_problems(const struct options *options, char **roots, GError **error);
