#include "client/config/command_line.h"

#include "client/config/options.h"
#include "model/changes/kinds.h"

static const struct change_command *find_command(const char *name, GError **error)
{
    g_autoptr(GString) known = g_string_new(NULL);
    EACH_ITEM (const struct change_command, command, change_commands()) {
        if (same(command->syntax.name, name))
            return command;
        g_string_append_printf(known, "%s%s", known->len ? ", " : "", command->syntax.name);
    }
    usage_fail(error, "\"%s\" is not a change; a step starts with one of %s", name ? name : "", known->str);
    return NULL;
}

static bool has_only_step_flags(const struct options *options, GError **error)
{
    EACH_ITEM (const struct flag, flag, options->given)
        if (flag->set & (FLAGS_EVERYWHERE | FLAGS_CHANGE | FLAGS_OUTPUT))
            return usage_fail(error, "a step cannot carry --%s; give it to apply instead", flag->name);
    return true;
}

struct change *step_from_words(const char *text, GError **error)
{
    g_autofree char *line = g_strconcat(g_str_has_prefix(text, "forester ") ? "" : "forester ", text, NULL);
    g_auto(GStrv) words = NULL;
    int count = 0;
    if (!g_shell_parse_argv(line, &count, &words, NULL)) {
        usage_fail(error, "a quote is not closed, or a backslash ends the step");
        return NULL;
    }
    g_auto(options) parsed = { 0 };
    if (!options_parse(&parsed, count, words, error) || !has_only_step_flags(&parsed, error))
        return NULL;
    const struct change_command *command = find_command(parsed.words[0], error);
    return command && options_fit(&parsed, &command->syntax, 0, error)
               ? command->parse(&(struct arguments){ parsed.words + 1, parsed.own_flags }, error)
               : NULL;
}

char *change_command(const struct change *step, const struct source *source)
{
    return step_command(step, source->chosen_by);
}
