/* Help, and the manual's reference, from the tables of commands, flags and keys. */
#include "cli/help.h"

#include "cli/mistyped.h"
#include "cli/output.h"

static const struct {
    enum flag_set set;
    const char *heading;
} flag_sections[] = {
    { FLAGS_CHANGE, "Flags of every change" },
    { FLAGS_SOURCE, "Flags that choose the cluster or the files" },
    { FLAGS_POLICY, "HNC's own flags, for when its Deployment cannot be read" },
    { FLAGS_GENERAL, "General flags" },
};

/* How a heading and an entry are written in each format. */
struct format {
    void (*heading)(void *sink, const char *text);
    void (*entry)(void *sink, const char *term, const char *meaning);
    void *sink;
};

/* Two commands can give one flag different meanings. */
static const char *meaning_of(const struct flag *flag, const struct command *command)
{
    for (const struct change_flag *own = command ? command->syntax.own_flags : NULL; own && own->name; own++)
        if (same(own->name, flag->name))
            return own->help;
    return flag->help;
}

static void list_flags(const struct format *format, enum flag_set sets, const struct command *command)
{
    for (const struct flag *flag = all_flags(); flag->name; flag++) {
        if (!(syntax_takes(command ? &command->syntax : NULL, sets, flag)))
            continue;
        g_autoptr(GString) term = g_string_new(NULL);
        if (flag->letter)
            g_string_append_printf(term, "-%c, ", flag->letter);
        g_string_append_printf(term, "--%s", flag->name);
        if (flag->value_name)
            g_string_append_printf(term, flag->kind == FLAG_OPTIONAL ? "[=%s]" : " %s",
                                   command && flag->set == FLAGS_OUTPUT ? command->formats : flag->value_name);
        format->entry(format->sink, term->str, meaning_of(flag, command));
    }
}

static char *usage_of(const struct command *command)
{
    return g_strstrip(g_strdup_printf("forester %s%s%s", command->syntax.name, *command->syntax.name ? " " : "",
                                      command->syntax.arguments));
}

static void list_sections(const struct format *format, enum flag_set sets)
{
    for (size_t i = 0; i < G_N_ELEMENTS(flag_sections); i++) {
        if (flag_sections[i].set & sets) {
            format->heading(format->sink, flag_sections[i].heading);
            list_flags(format, flag_sections[i].set, NULL);
        }
    }
}

static void text_heading(void *page, const char *text)
{
    page_heading(page, text);
}

static void text_entry(void *page, const char *term, const char *meaning)
{
    page_line(page, ROLE_TEXT, "  %s", term);
    page_cell(page, ROLE_TEXT, "%s", meaning);
}

static void add_examples(struct page *help, const struct command *command)
{
    g_auto(GStrv) examples = g_strsplit(command->syntax.examples ? command->syntax.examples : "", "\n", -1);
    if (*examples)
        page_heading(help, "Examples");
    for (char **example = examples; *example; example++)
        page_line(help, ROLE_TEXT, "  forester %s", *example);
}

void print_help(const struct command *command)
{
    g_autoptr(page) help = page_new();
    const struct format text = { text_heading, text_entry, help };
    g_autofree char *usage = usage_of(command);
    page_line(help, ROLE_TITLE, "%s", usage);
    page_line(help, ROLE_TEXT, "%s.",
              *command->syntax.name ? command->syntax.summary
                                    : "Browse and change Kubernetes hierarchical namespaces (HNC) in a terminal UI");
    add_examples(help, command);
    if (!*command->syntax.name) {
        page_heading(help, "Commands");
        for (const struct command *each = all_commands() + 1; each->syntax.name; each++)
            text_entry(help, each->syntax.name, each->syntax.summary);
    }
    page_heading(help, "Flags");
    list_flags(&text, command->syntax.flags & ~FLAGS_CHANGE, command);
    list_sections(&text, *command->syntax.name ? command->syntax.flags : FLAGS_EVERYWHERE);
    page_gap(help);
    page_line(help, ROLE_DIM, "%s",
              *command->syntax.name
                  ? "forester --help lists the flags that every command takes."
                  : "For a command's flags and examples, run forester help COMMAND. See also man forester.");
    print_page(stdout, help);
}

enum exit_status run_help(const char *name, GError **error)
{
    const struct command *command = name && !same(name, "help") ? command_named(name) : all_commands();
    if (command) {
        print_help(command);
        return EXIT_DONE;
    }
    const char *meant = command_meant(all_commands(), name);
    if (meant)
        usage_fail(error, "unknown command \"%s\". Did you mean \"%s\"?", name, meant);
    else
        usage_fail(error, "unknown command \"%s\"; forester help lists the commands", name);
    return EXIT_USAGE;
}

static void print_replacing(const char *text, const char *special, const char *escaped)
{
    g_autoptr(GString) string = g_string_new(text);
    g_string_replace(string, special, escaped, 0);
    fputs(string->str, stdout);
}

static void markdown_heading(void *sink G_GNUC_UNUSED, const char *text)
{
    printf("\n## %s\n\n| | |\n|---|---|\n", text);
}

static void markdown_entry(void *sink G_GNUC_UNUSED, const char *term, const char *meaning)
{
    fputs("| `", stdout);
    print_replacing(term, "|", "\\|");
    printf("` | %s |\n", meaning);
}

static void man_heading(void *sink G_GNUC_UNUSED, const char *text)
{
    printf(".SS %s\n", text);
}

static void man_entry(void *sink G_GNUC_UNUSED, const char *term, const char *meaning)
{
    fputs(".TP\n\\fB", stdout);
    print_replacing(term, "-", "\\-");
    fputs("\\fR\n", stdout);
    print_replacing(meaning, "--", "\\-\\-");
    putchar('\n');
}

static void add_key(void *data, const char *keys, const char *command, const char *meaning)
{
    const struct format *format = data;
    g_autofree char *term = g_strconcat(keys, *keys && command ? ", " : "", command ? ":" : NULL, command, NULL);
    format->entry(NULL, term, meaning);
}

static void markdown_flag(void *is_first, const char *term, const char *meaning G_GNUC_UNUSED)
{
    fputs(*(bool *)is_first ? " `" : ", `", stdout);
    *(bool *)is_first = false;
    print_replacing(term, "|", "\\|");
    putchar('`');
}

/* One row for each command. Its help and the man page say what its own flags mean. */
static void list_commands_briefly(void)
{
    fputs("\n## Commands\n\n| Usage | What it does | Its own flags |\n|---|---|---|\n", stdout);
    for (const struct command *command = all_commands(); command->syntax.name; command++) {
        g_autofree char *usage = usage_of(command);
        fputs("| `", stdout);
        print_replacing(usage, "|", "\\|");
        printf("` | %s |", command->syntax.summary);
        bool is_first = true;
        list_flags(&(struct format){ NULL, markdown_flag, &is_first }, command->syntax.flags & ~FLAGS_CHANGE, command);
        fputs(" |\n", stdout);
    }
}

static void list_commands_in_full(const struct format *format)
{
    for (const struct command *command = all_commands(); command->syntax.name; command++) {
        g_autofree char *usage = usage_of(command);
        g_autofree char *heading = g_strstrip(g_strconcat("forester ", command->syntax.name, NULL));
        format->heading(NULL, heading);
        format->entry(NULL, usage, command->syntax.summary);
        list_flags(format, command->syntax.flags & ~FLAGS_CHANGE, command);
    }
}

void print_reference(const char *name, key_lister list_keys)
{
    const struct format markdown = { markdown_heading, markdown_entry, NULL };
    const struct format man = { man_heading, man_entry, NULL };
    const struct format *format = same(name, "man") ? &man : &markdown;
    list_keys(format->heading, add_key, (void *)format);
    if (format == &man)
        list_commands_in_full(format);
    else
        list_commands_briefly();
    list_sections(format, FLAGS_CHANGE | FLAGS_EVERYWHERE);
}
