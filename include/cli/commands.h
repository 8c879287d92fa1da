/* The commands. One table drives dispatch, help, completion and the manual. */
#pragma once

#include "cli/options.h"
#include "model/change.h"

enum exit_status { EXIT_DONE, EXIT_REFUSED, EXIT_USAGE, EXIT_UNREACHED };

struct command {
    const char *name; /* empty for the terminal UI; NULL ends the table */
    const char *arguments;
    const char *summary;
    enum flag_set flags;
    const char *formats;          /* with "|" between, the default first */
    int fewest_words, most_words; /* -1 for any number */
    /* A command has one of these two. `words` follow its name. */
    enum exit_status (*run)(const struct options *options, char **words, GError **error);
    struct change *(*build)(const struct options *options, char **words, GError **error);
};

extern const struct command commands[];

/* The terminal UI, unless the first word names another command. */
const struct command *command_of(const struct options *options);
enum exit_status command_run(const struct command *command, struct options *options, GError **error);

enum exit_status run_tree(const struct options *options, char **words, GError **error);
enum exit_status run_describe(const struct options *options, char **words, GError **error);
enum exit_status run_check(const struct options *options, char **words, GError **error);
enum exit_status run_snapshot(const struct options *options, char **words, GError **error);
enum exit_status run_change(const struct options *options, const struct change *change, GError **error);

struct change *build_move(const struct options *options, char **words, GError **error);
struct change *build_create(const struct options *options, char **words, GError **error);
struct change *build_delete(const struct options *options, char **words, GError **error);
struct change *build_label(const struct options *options, char **words, GError **error);
struct change *build_annotate(const struct options *options, char **words, GError **error);
struct change *build_cascade(const struct options *options, char **words, GError **error);
struct change *build_convert(const struct options *options, char **words, GError **error);
struct change *build_mode(const struct options *options, char **words, GError **error);
struct change *build_propagate(const struct options *options, char **words, GError **error);
struct change *build_quota(const struct options *options, char **words, GError **error);

/* Opens a source and waits, for a bounded time, until what was asked for has been read. */
struct source *source_load(const struct options *options, struct source_options wanted, GError **error);
enum exit_status exit_status_of(const GError *error);

void print_help(const struct command *command);
/* The parts of the manual that come from the tables, as "markdown" or "man". */
void print_reference(const char *format);
/* The candidates for the last of the arguments, one a line. */
void print_completions(int count, char **arguments);
