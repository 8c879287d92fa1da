/* The commands. One table drives dispatch, help, completion and the manual. */
#pragma once

#include "present/change_commands.h"

enum exit_status { EXIT_DONE, EXIT_REFUSED, EXIT_USAGE, EXIT_UNREACHED };

typedef enum exit_status (*command_runner)(const struct options *options, char **words, GError **error);

struct command {
    struct syntax syntax;
    const char *formats; /* with "|" between, the default first */
    /* A command has one of these two, and the terminal UI neither. `words` follow its name. */
    command_runner run;
    struct change *(*build)(const struct options *options, char **words, GError **error);
};

/* The terminal UI comes first, and a NULL name ends them. */
const struct command *all_commands(void);
/* The terminal UI, unless the first word names another command. */
const struct command *command_of(const struct options *options);
enum exit_status command_run(struct options *options, command_runner run_screen, GError **error);

extern const struct command COMMAND_TREE, COMMAND_DESCRIBE, COMMAND_ACCESS, COMMAND_CHECK, COMMAND_DIFF,
    COMMAND_SNAPSHOT, COMMAND_EXPORT, COMMAND_HISTORY, COMMAND_UNDO, COMMAND_APPLY;

enum exit_status run_change(const struct options *options, const struct change *change, GError **error);

/* For a credential plugin. */
struct plugin_terminal command_terminal(void);
/* Opens a source and waits, for a bounded time, until what was asked for has been read. */
struct source *source_load(const struct options *options, struct source_options wanted, GError **error);
/* Likewise without watches, and the subtrees named must exist. */
struct source *source_read_once(const struct options *options, char **roots, bool tree_only, GError **error);
struct source *source_read_as(const struct options *options, struct source_options wanted, GError **error);
/* Waits likewise for what source_want has asked for since. */
bool source_await(struct source *source, const struct options *options, GError **error);
enum exit_status exit_status_of(const GError *error);

void print_help(const struct command *command);
/* The parts of the manual that come from the tables, as "markdown" or "man". */
typedef void (*key_lister)(void (*heading)(void *sink, const char *text),
                           void (*entry)(void *sink, const char *keys, const char *command, const char *help),
                           void *sink);
void print_reference(const char *format, key_lister list_keys);
/* The candidates for the last of the arguments, one a line. */
void print_completions(int count, char **arguments);
