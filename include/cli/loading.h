/* Opens the source that the flags choose, and waits until it has been read. */
#pragma once

#include "cli/command.h"

/* For a credential plugin. */
struct plugin_terminal command_terminal(void);
/* Opens a source and waits, for a bounded time, until what was asked for has been read. */
struct source *source_load(const struct options *options, struct source_options wanted, GError **error);
/* The same without watches. The subtrees that are named must exist. */
struct source *source_read_once(const struct options *options, char **roots, bool tree_only, GError **error);
struct source *source_read_as(const struct options *options, struct source_options wanted, GError **error);
/* Reads only the tree, gives up after two seconds of silence, and reports no error. `roots` may be NULL. */
struct source *source_peek(const struct options *options, char **roots);
/* Waits in the same way for what source_want has asked for since. */
bool source_await(struct source *source, const struct options *options, GError **error);
