#include "cli/commands.h"

#include "model/error.h"
#include "tui/tui.h"

#include <unistd.h>

#define CHANGES (FLAGS_CHANGE | FLAGS_OUTPUT)
#define PLAN_FORMATS "text|json|yaml"

static enum exit_status run_screen(const struct options *options, char **words, GError **error)
{
    if (!isatty(STDOUT_FILENO)) {
        usage_fail(error, "%s%sthe live tree needs a terminal; `forester tree` prints it instead", *words ? *words : "",
                   *words ? " is not a command, and " : "");
        return EXIT_USAGE;
    }
    char *named[] = { options->namespace, NULL };
    struct tui_options screen = { .source = options_for_source(options),
                                  .theme = options->theme,
                                  .ascii = options->ascii,
                                  .wall = options->wall,
                                  .mouse = !options->no_mouse };
    screen.source.tops = *words || !options->namespace ? words : named;
    return tui_run(&screen, error) ? EXIT_DONE : exit_status_of(*error);
}

/* clang-format off */
const struct command commands[] = {
    { "", "[NAMESPACE...]", "The live tree, of the whole forest or those subtrees", FLAGS_SCREEN | FLAGS_NAMESPACE, NULL, 0, -1, .run = run_screen },
    { "tree", "[NAMESPACE...]", "Print the forest, or those subtrees", FLAGS_OUTPUT, "text|json|name", 0, -1, .run = run_tree },
    { "describe", "NAMESPACE", "Print a namespace's place, labels, objects, access and quota", FLAGS_OUTPUT, "text|json", 1, 1, .run = run_describe },
    { "check", "[NAMESPACE...]", "List problems by root cause; exit 1 if any is an error", FLAGS_OUTPUT, "text|json", 0, -1, .run = run_check },
    { "snapshot", "", "Save the forest for -f, without any Secret's data", FLAGS_OUTPUT | FLAGS_NAMESPACE, "yaml|json", 0, 0, .run = run_snapshot },
    { "move", "NAMESPACE... --parent P | --root", "Give namespaces another parent", CHANGES | FLAGS_PLACE | FLAGS_MOVE | FLAGS_VALUES, PLAN_FORMATS, 1, -1, .build = build_move },
    { "create", "NAME --parent P", "Create a subnamespace, or with --full a full namespace", CHANGES | FLAGS_PLACE | FLAGS_CREATE | FLAGS_VALUES, PLAN_FORMATS, 1, 1, .build = build_create },
    { "delete", "NAMESPACE [--anchor-in P]", "Delete a namespace, or only a bad anchor", CHANGES | FLAGS_DELETE, PLAN_FORMATS, 1, 1, .build = build_delete },
    { "label", "NAMESPACE... K=V... K-...", "Set and remove managed labels", CHANGES | FLAGS_VALUES, PLAN_FORMATS, 2, -1, .build = build_label },
    { "annotate", "NAMESPACE... K=V... K-...", "Set and remove managed annotations", CHANGES | FLAGS_VALUES, PLAN_FORMATS, 2, -1, .build = build_annotate },
    { "cascade", "NAMESPACE on|off", "Allow or forbid cascading deletion", CHANGES, PLAN_FORMATS, 2, 2, .build = build_cascade },
    { "convert", "NAMESPACE full|sub", "Make a namespace full, or a subnamespace of its parent", CHANGES, PLAN_FORMATS, 2, 2, .build = build_convert },
    { "mode", "RESOURCE[.GROUP] Propagate|AllowPropagate|Ignore|Remove | --unset", "Set how a resource propagates", CHANGES | FLAGS_MODE, PLAN_FORMATS, 1, 2, .build = build_mode },
    { "propagate", "RESOURCE[.GROUP]/NAME -n NAMESPACE --select S | --tree-select S | --none | --all | --default", "Set where one object propagates", CHANGES | FLAGS_PROPAGATE | FLAGS_NAMESPACE, PLAN_FORMATS, 1, 1, .build = build_propagate },
    { "quota", "NAMESPACE NAME RESOURCE=QUANTITY... RESOURCE-... | --delete", "Set or delete a hierarchical quota", CHANGES | FLAGS_QUOTA, PLAN_FORMATS, 2, -1, .build = build_quota },
    { 0 },
};
/* clang-format on */

const struct command *command_of(const struct options *options)
{
    for (const struct command *command = commands + 1; command->name && !options->first_is_literal; command++)
        if (same(command->name, options->words[0]))
            return command;
    return commands;
}

enum exit_status exit_status_of(const GError *error)
{
    if (error->domain != FORESTER_ERROR || error->code == ERROR_INPUT)
        return EXIT_USAGE;
    return error->code == ERROR_REFUSED ? EXIT_REFUSED : EXIT_UNREACHED;
}

static bool check_usage(const struct command *command, struct options *options, char **words, GError **error)
{
    EACH_ITEM (const struct flag, flag, options->given)
        if (!(flag->set & (command->flags | FLAGS_EVERYWHERE)))
            return *command->name ? usage_fail(error, "%s takes no --%s", command->name, flag->name)
                                  : usage_fail(error, "--%s needs a command%s%s", flag->name,
                                               *words ? ", and there is none called " : "", *words ? *words : "");
    int count = (int)g_strv_length(words);
    if (count < command->fewest_words || (command->most_words >= 0 && count > command->most_words))
        return usage_fail(error, "usage: forester %s %s", command->name, command->arguments);
    g_auto(GStrv) formats = g_strsplit(command->formats ? command->formats : "text", "|", -1);
    if (!options->output)
        options->output = g_strdup(formats[0]);
    if (!g_strv_contains((const char *const *)formats, options->output))
        return usage_fail(error, "-o takes %s, not \"%s\"", command->formats, options->output);
    if (seconds_of(options->request_timeout) < 0 || seconds_of(options->timeout) < 0)
        return usage_fail(error, "a timeout is a duration such as 30s or 2m");
    if (options->dry_run && !g_strv_contains((const char *[]){ "", "client", "server", NULL }, options->dry_run))
        return usage_fail(error, "--dry-run takes =client or =server, not \"%s\"", options->dry_run);
    return !(options->demo && options->files) || usage_fail(error, "give --demo or -f, not both");
}

enum exit_status command_run(const struct command *command, struct options *options, GError **error)
{
    char **words = options->words + (*command->name != '\0');
    if (!check_usage(command, options, words, error))
        return EXIT_USAGE;
    if (command->run)
        return command->run(options, words, error);
    g_autoptr(change) built = command->build(options, words, error);
    return built ? run_change(options, built, error) : EXIT_USAGE;
}
