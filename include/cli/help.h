/* Help, the reference pages and completion, from the tables of commands, flags and keys. */
#pragma once

#include "cli/commands.h"

void print_help(const struct command *command);
/* forester help [COMMAND]. */
enum exit_status run_help(const char *name, GError **error);
/* The parts of the manual that come from the tables, as "markdown" or "man". */
typedef void (*key_lister)(void (*heading)(void *sink, const char *text),
                           void (*entry)(void *sink, const char *keys, const char *command, const char *help),
                           void *sink);
void print_reference(const char *format, key_lister list_keys);
/* The candidates for the last of the arguments, one a line. */
void print_completions(int count, char **arguments);
