#include "cli/commands.h"

#include "cli/changing.h"
#include "cli/mistyped.h"
#include "cli/output.h"
#include "model/base/error.h"
#include "model/base/names.h"
#include "model/changes/kinds.h"
#include "model/forest/diagnostic.h"

#include <unistd.h>

enum { REMARKS_SHOWN = 3 };

static const struct command screen = {
    .syntax = { "", "[NAMESPACE...]", "Open the terminal UI on all namespaces, or on the given subtrees",
                FLAGS_SCREEN | FLAGS_TREE | FLAGS_NAMESPACE, 0, -1, -1, NULL,
                .examples = "--demo\nshop\n--filter is:problem --read-only" },
};

static const struct command *const own_commands[] = {
    &screen,           &COMMAND_TREE,   &COMMAND_DESCRIBE, &COMMAND_ACCESS, &COMMAND_CHECK, &COMMAND_DIFF,
    &COMMAND_SNAPSHOT, &COMMAND_EXPORT, &COMMAND_HISTORY,  &COMMAND_UNDO,   &COMMAND_APPLY,
};

const struct command *all_commands(void)
{
    static GArray *all;
    if (all)
        return &g_array_index(all, struct command, 0);
    all = g_array_new(true, true, sizeof(struct command));
    for (size_t i = 0; i < G_N_ELEMENTS(own_commands); i++)
        if (own_commands[i]->syntax.name)
            g_array_append_vals(all, own_commands[i], 1);
    EACH_ITEM (const struct change_command, change, change_commands()) {
        struct command command = { change->syntax, "text|json|yaml|markdown", .parse = change->parse };
        command.syntax.flags |= FLAGS_CHANGE | FLAGS_OUTPUT;
        command.list = same(command.syntax.name, "mode") ? list_modes : NULL;
        g_array_append_val(all, command);
    }
    return &g_array_index(all, struct command, 0);
}

const struct command *command_named(const char *name)
{
    for (const struct command *command = all_commands() + 1; command->syntax.name; command++)
        if (same(command->syntax.name, name))
            return command;
    return NULL;
}

const struct command *command_of(const struct options *options)
{
    const struct command *named = options->first_is_literal ? NULL : command_named(options->words[0]);
    return named ? named : all_commands();
}

static bool only_lists(const struct command *command, const struct options *options)
{
    return command->list && !options->words[1] && !options->own_flags;
}

static bool check_file_flags(const struct command *command, const struct options *options, GError **error)
{
    bool reads_files = options_name_files(options);
    if (options->demo && reads_files)
        return usage_fail(error, "give --demo or %s, not both", options->files ? "-f" : "-k");
    if (options->file.existing && !reads_files)
        return usage_fail(error, "--existing is for files; give them with -f or -k");
    if (options->file.excluded && !options->files && !(command->syntax.flags & FLAGS_DIFF))
        return usage_fail(error, "--exclude is for a directory that is given with -f");
    for (char **name = options->file.existing; name && *name; name++)
        if (namespace_name_error(*name))
            return usage_fail(error, "--existing takes one namespace, and \"%s\" %s", *name,
                              namespace_name_error(*name));
    EACH_ITEM (const struct flag, flag, reads_files ? options->given : NULL) {
        if (flag->kind == FLAG_OWN || flag->offset - offsetof(struct options, kube) >= sizeof options->kube)
            continue;
        g_autofree char *note =
            g_strdup_printf("--%s is not used, because files are read instead of a cluster. To compare "
                            "files with a cluster, run forester diff PATH --%s %s",
                            flag->name, flag->name, flag->value_name ? flag->value_name : "");
        print_complaint(g_strchomp(note));
        break;
    }
    return true;
}

static bool check_usage(const struct command *command, struct options *options, GError **error)
{
    struct syntax syntax = command->syntax;
    if (only_lists(command, options))
        syntax.fewest_words = 0;
    if (!*syntax.name && !check_not_mistyped(all_commands(), options, error))
        return false;
    if (!options_fit(options, &syntax, FLAGS_EVERYWHERE | (options_name_files(options) ? FLAGS_NAMESPACE : 0), error))
        return false;
    g_auto(GStrv) formats = g_strsplit(command->formats ? command->formats : "text", "|", -1);
    if (!options->output)
        options->output = g_strdup(formats[0]);
    if (!g_strv_contains((const char *const *)formats, options->output))
        return usage_fail(error, "-o takes %s, not \"%s\"", command->formats, options->output);
    if (seconds_of(options->request_timeout) < 0 || seconds_of(options->timeout) < 0)
        return usage_fail(error, "a timeout must be a duration, such as 30s or 2m");
    if (options->dry_run && !g_strv_contains((const char *[]){ "", "client", "server", NULL }, options->dry_run))
        return usage_fail(error, "--dry-run takes =client or =server, not \"%s\"", options->dry_run);
    return check_file_flags(command, options, error);
}

static enum exit_status run(const struct command *command, const struct options *options, char **words,
                            command_runner run_screen, GError **error)
{
    if (only_lists(command, options))
        return command->list(options, words, error);
    if (options->all_namespaces) /* as in kubectl hns tree, it overrides the names */
        words += g_strv_length(words);
    if (!command->parse)
        return (command->run ? command->run : run_screen)(options, words, error);
    g_autoptr(change) built = command->parse(&(struct arguments){ words, options->own_flags }, error);
    return built ? run_change(options, built, error) : EXIT_USAGE;
}

/* What was skipped in the files can affect any result. check and diff report it themselves. */
static void print_skipped(const GPtrArray *remarks)
{
    guint count = 0;
    EACH_ITEM (const struct diagnostic, remark, remarks) {
        if (remark->code->level != LEVEL_WARNING || ++count > REMARKS_SHOWN)
            continue;
        g_autofree char *line = diagnostic_sentence(remark);
        print_complaint(line);
    }
    if (count > REMARKS_SHOWN)
        print_complaint("more was skipped; `forester check` lists all of it");
}

enum exit_status command_run(struct options *options, command_runner run_screen, GError **error)
{
    const struct command *command = command_of(options);

    char **words = options->words + (*command->syntax.name != '\0');
    if (!check_usage(command, options, error))
        return EXIT_USAGE;
    g_autoptr(GPtrArray) remarks = options->file.remarks = diagnostics_new();
    enum exit_status status = run(command, options, words, run_screen, error);
    print_skipped(remarks);
    options->file.remarks = NULL;
    return status;
}
