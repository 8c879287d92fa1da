/* What a command is. Each is defined in its own file, and commands.c lists them. */
#pragma once

#include "client/config/options.h"

enum exit_status { EXIT_DONE, EXIT_REFUSED, EXIT_USAGE, EXIT_UNREACHED };

enum exit_status exit_status_of(const GError *error);

typedef enum exit_status (*command_runner)(const struct options *options, char **words, GError **error);

struct command {
    struct syntax syntax;
    const char *formats; /* with "|" between, the default first */
    /* A command has one of these two, and the terminal UI neither. `words` follow its name. */
    command_runner run;
    struct change *(*parse)(const struct arguments *arguments, GError **error);
    command_runner list; /* runs instead if the command gets no arguments; or NULL */
};

enum exit_status list_modes(const struct options *options, char **words, GError **error);

extern const struct command COMMAND_TREE, COMMAND_DESCRIBE, COMMAND_ACCESS, COMMAND_CHECK, COMMAND_DIFF,
    COMMAND_SNAPSHOT, COMMAND_EXPORT, COMMAND_HISTORY, COMMAND_UNDO, COMMAND_APPLY;
