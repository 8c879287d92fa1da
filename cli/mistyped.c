#include "cli/mistyped.h"

#include "cli/loading.h"
#include "model/base/suggest.h"

#include <unistd.h>

/* What kubectl, kubectl hns or a shell would call it. */
static const struct {
    const char *word, *command;
} synonyms[] = {
    { "reparent", "move" }, { "set", "move" }, { "mv", "move" },     { "rm", "delete" }, { "get", "tree" },
    { "list", "tree" },     { "ls", "tree" },  { "config", "mode" }, { "hrq", "quota" },
};

const char *command_meant(const struct command *commands, const char *word)
{
    for (size_t i = 0; i < G_N_ELEMENTS(synonyms); i++)
        if (same(word, synonyms[i].word))
            return synonyms[i].command;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const struct command *command = commands + 1; command->syntax.name; command++)
        g_ptr_array_add(names, (char *)command->syntax.name);
    g_ptr_array_add(names, "help");
    g_ptr_array_add(names, NULL);
    return word_meant(word, (const char *const *)names->pdata);
}

static bool reads_pipe(const struct options *options)
{
    for (char **path = options->files; path && *path; path++)
        if (!g_file_test(*path, G_FILE_TEST_IS_REGULAR | G_FILE_TEST_IS_DIR))
            return true;
    return false;
}

/* The UI will read everything again, which a pipe does not allow. */
static bool opens_namespace(const struct command *ui, const struct options *options, const char *name)
{
    if (!isatty(STDOUT_FILENO) || reads_pipe(options) || !options_fit(options, &ui->syntax, FLAGS_EVERYWHERE, NULL))
        return false;
    g_autoptr(source) loaded = source_peek(options, (char *[]){ (char *)name, NULL });
    return loaded && forest_namespace(loaded->forest, name);
}

bool check_not_mistyped(const struct command *commands, const struct options *options, GError **error)
{
    const char *word = options->first_is_literal ? NULL : options->words[0];
    const char *meant = word ? command_meant(commands, word) : NULL;
    if (!meant || opens_namespace(commands, options, word))
        return true;
    return usage_fail(error,
                      "unknown command \"%s\". Did you mean \"%s\"?\n"
                      "To open a namespace with that name, run: forester -- %s",
                      word, meant, word);
}
