#include "model/plan/arguments.h"

#include "model/base/error.h"

const char *argument_value(const struct arguments *arguments, const char *flag)
{
    return pairs_get(arguments->flags, flag);
}

bool argument_is_set(const struct arguments *arguments, const char *flag)
{
    return same(argument_value(arguments, flag), "true");
}

bool word_is_edit(const char *word)
{
    return strchr(word, '=') || g_str_has_suffix(word, "-");
}

static bool read_edit(struct pair **edits, const char *word, bool may_remove, GError **error)
{
    const char *equals = strchr(word, '=');
    if (!g_utf8_validate(word, -1, NULL))
        return usage_fail(error, "\"%s\" is not UTF-8", word);
    if (!equals && !(may_remove && word_is_edit(word)))
        return usage_fail(error, "\"%s\" is not KEY=VALUE%s", word, may_remove ? " or KEY-" : "");
    g_autofree char *key = g_strndup(word, equals ? (size_t)(equals - word) : strlen(word) - 1);
    pairs_set(edits, key, equals ? equals + 1 : NULL);
    return true;
}

bool edits_read(struct pair **edits, char **words, bool may_remove, GError **error)
{
    for (char **word = words; *word; word++)
        if (!read_edit(edits, *word, may_remove, error))
            return false;
    return true;
}

bool arguments_read_edits(const struct arguments *arguments, struct change *change, bool may_remove, GError **error)
{
    EACH_PAIR (flag, arguments->flags)
        for (enum meta meta = 0; meta < META_COUNT; meta++)
            if (same(flag->key, meta_noun(meta)) && !read_edit(&change->edits[meta], flag->value, may_remove, error))
                return false;
    return true;
}

bool arguments_read_parent(const struct arguments *arguments, struct change *change, bool needs_parent, GError **error)
{
    const char *parent = argument_value(arguments, "parent");
    bool is_root = argument_is_set(arguments, "root");
    if (parent && is_root)
        return usage_fail(error, "--parent and --root conflict, as a root has no parent; give %s",
                          needs_parent ? "--parent NAMESPACE alone" : "either --parent NAMESPACE or --root");
    if (is_root && needs_parent)
        return usage_fail(error, "a subnamespace cannot be a root; give --parent NAMESPACE, or %s",
                          change->reanchor ? "leave out --reanchor" : "add --full");
    if (parent ? !*parent : !is_root)
        return usage_fail(error, needs_parent ? "give --parent NAMESPACE" : "give either --parent NAMESPACE or --root");
    change->parent = g_strdup(parent);
    return true;
}

bool choice_read(bool *is_first, const char *word, const char *first, const char *second, GError **error)
{
    *is_first = same(word, first);
    return *is_first || same(word, second) || usage_fail(error, "give %s or %s, not \"%s\"", first, second, word);
}

struct argv {
    const char *command;
    GString *words, *flags;
    bool needs_dashes; /* one of the words would be read as a flag */
};

void append_quoted(GString *text, const char *word)
{
    bool plain = *word && !word[strspn(word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_./=,:@+")];
    g_autofree char *quoted = g_shell_quote(word);
    g_string_append_printf(text, " %s", plain ? word : quoted);
}

void argv_begin(struct argv *argv, const char *command, const struct change *changes)
{
    argv->command = command;
    for (const struct change *at = changes; at; at = change_has(at, TAKES_MANY_NAMESPACES) ? at->next : NULL)
        argv_add_word(argv, at->namespace);
}

void argv_add_word(struct argv *argv, const char *word)
{
    argv->needs_dashes |= *word == '-';
    append_quoted(argv->words, word);
}

void argv_add_switch(struct argv *argv, const char *flag, bool is_set)
{
    if (is_set)
        append_quoted(argv->flags, flag);
}

void argv_add_flag(struct argv *argv, const char *flag, const char *value)
{
    argv_add_switch(argv, flag, value != NULL);
    if (value)
        append_quoted(argv->flags, value);
}

void argv_add_edits(struct argv *argv, const char *flag, const struct pair *edits)
{
    EACH_PAIR (edit, edits) {
        g_autofree char *word = g_strconcat(edit->key, edit->value ? "=" : "-", edit->value, NULL);
        if (flag)
            argv_add_flag(argv, flag, word);
        else
            argv_add_word(argv, word);
    }
}

void argv_add_edit_flags(struct argv *argv, const struct change *change)
{
    argv_add_edits(argv, "--label", change->edits[META_LABEL]);
    argv_add_edits(argv, "--annotation", change->edits[META_ANNOTATION]);
}

void argv_add_parent(struct argv *argv, const struct change *change)
{
    argv_add_flag(argv, "--parent", change->parent);
    argv_add_switch(argv, "--root", !change->parent);
}

static char *print_command(const struct change *step, const char *program, GStrv more_flags)
{
    g_autoptr(GString) words = g_string_new(NULL);
    g_autoptr(GString) flags = g_string_new(NULL);
    struct argv argv = { .words = words, .flags = flags };
    step->type->to_argv(&argv, step);
    for (char **word = more_flags; word && *word; word++)
        append_quoted(flags, *word);
    if (argv.needs_dashes)
        return g_strconcat(program, argv.command, flags->str, " --", words->str, NULL);
    return g_strconcat(program, argv.command, words->str, flags->str, NULL);
}

char *step_words(const struct change *step)
{
    return print_command(step, "", NULL);
}

char *step_command(const struct change *step, GStrv more_flags)
{
    return print_command(step, "forester ", more_flags);
}
