/* forester apply. */
#include "cli/commands.h"

#include "present/draft_file.h"

enum exit_status run_apply(const struct options *options, char **words, GError **error)
{
    g_autoptr(change) steps = draft_read(words[0], error);
    return steps ? run_change(options, steps, error) : EXIT_USAGE;
}
