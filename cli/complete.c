/* Shell completion. */
#include "cli/help.h"

#include "cli/loading.h"
#include "cli/output.h"
#include "model/forest/hierarchy.h"
#include "model/hnc/column.h"

struct completion {
    struct options *options;
    const char *lead;  /* the part of the word that stays, such as "--context=" */
    const char *typed; /* the rest of it */
};

static void suggest_word(const struct completion *completion, const char *candidate)
{
    if (!g_str_has_prefix(candidate, completion->typed))
        return;
    g_autofree char *word = g_strconcat(completion->lead, candidate, NULL);
    print_in_role(stdout, ROLE_TEXT, word);
    putchar('\n');
}

/* Takes the candidates. */
static void suggest_all(const struct completion *completion, GStrv candidates)
{
    for (char **candidate = candidates; *candidate; candidate++)
        suggest_word(completion, *candidate);
    g_strfreev(candidates);
}

static void suggest_namespaces(const struct completion *completion)
{
    const struct options *options = completion->options;
    if (options->files && g_strv_contains((const char *const *)options->files, "-"))
        return;
    g_autoptr(source) loaded = source_peek(options, NULL);
    EACH_VALUE (const struct ns, ns, loaded ? loaded->forest->nodes : NULL)
        if (ns->self)
            suggest_word(completion, ns->name);
}

static void suggest_values(const struct completion *completion, const struct flag *flag)
{
    const struct command *command = command_of(completion->options);
    static const char *const take_namespaces[] = { "namespace", "parent", "anchor-in", "like", NULL };
    if (same(flag->name, "context"))
        suggest_all(completion, kubeconfig_contexts(&completion->options->kube));
    else if (same(flag->name, "theme"))
        suggest_all(completion, theme_names());
    else if (same(flag->name, "output") && command->formats)
        suggest_all(completion, g_strsplit(command->formats, "|", -1));
    else if (same(flag->name, "sort-by"))
        suggest_all(completion, g_strdupv((char **)column_names));
    else if (same(flag->name, "dry-run"))
        suggest_all(completion, g_strsplit("client|server", "|", -1));
    else if (g_strv_contains(take_namespaces, flag->name))
        suggest_namespaces(completion);
}

static void suggest_flags(const struct completion *completion)
{
    for (const struct flag *flag = all_flags(); flag->name; flag++) {
        g_autofree char *word = g_strconcat("--", flag->name, NULL);
        const struct syntax *syntax = &command_of(completion->options)->syntax;
        if (syntax_takes(syntax, syntax->flags | FLAGS_EVERYWHERE, flag))
            suggest_word(completion, word);
    }
}

static void suggest_arguments(const struct completion *completion)
{
    const struct command *command = command_of(completion->options);
    guint position = g_strv_length(completion->options->words) - (*command->syntax.name != '\0');
    bool names_command = false;
    for (const struct command *each = all_commands() + 1; each->syntax.name && !*completion->options->words; each++) {
        suggest_word(completion, each->syntax.name);
        names_command |= g_str_has_prefix(each->syntax.name, completion->typed);
    }
    if (names_command)
        return;
    if (command->syntax.namespace_words < 0 || (int)position < command->syntax.namespace_words)
        suggest_namespaces(completion);
    else if (position == 1 && command->syntax.choices)
        suggest_all(completion, g_strsplit(command->syntax.choices, "|", -1));
}

static const struct flag *flag_spelled(const char *word, size_t length)
{
    for (const struct flag *flag = all_flags(); flag->name; flag++) {
        bool is_long =
            length == strlen(flag->name) + 2 && g_str_has_prefix(word, "--") && g_str_has_prefix(word + 2, flag->name);
        if (is_long || (length == 2 && word[0] == '-' && flag->letter && word[1] == flag->letter))
            return flag;
    }
    return NULL;
}

void print_completions(int count, char **arguments)
{
    if (count < 2)
        return;
    const char *current = arguments[count - 1];
    g_autofree char **before = g_memdup2(arguments, (size_t)count * sizeof *arguments);
    before[count - 1] = NULL;
    g_auto(options) parsed = { 0 };
    options_parse(&parsed, count - 1, before, NULL);
    parsed.first_is_literal = false;

    const struct flag *awaiting = flag_spelled(arguments[count - 2], strlen(arguments[count - 2]));
    const struct flag *joined = strchr(current, '=') ? flag_spelled(current, strcspn(current, "=")) : NULL;
    g_autofree char *lead = g_strndup(current, joined ? strcspn(current, "=") + 1 : 0);
    struct completion completion = { &parsed, lead, current + strlen(lead) };
    if (awaiting && awaiting->value_name && awaiting->kind != FLAG_OPTIONAL)
        suggest_values(&completion, awaiting);
    else if (joined)
        suggest_values(&completion, joined);
    else if (*current == '-')
        suggest_flags(&completion);
    else
        suggest_arguments(&completion);
}
