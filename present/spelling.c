#include "present/spelling.h"

#include "model/hnc/access.h"

struct words {
    GString *before, *flags;
    bool needs_dashes; /* one of the words would pass for a flag */
};

void append_quoted(GString *text, const char *word)
{
    bool plain = *word && !word[strspn(word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_./=,:@+")];
    g_autofree char *quoted = g_shell_quote(word);
    g_string_append_printf(text, " %s", plain ? word : quoted);
}

static void add_word(struct words *words, const char *word)
{
    words->needs_dashes |= *word == '-';
    append_quoted(words->before, word);
}

/* `value` is NULL for a switch, and `flag` is NULL to add nothing. */
static void add_flag(struct words *words, const char *flag, const char *value)
{
    if (flag)
        append_quoted(words->flags, flag);
    if (flag && value)
        append_quoted(words->flags, value);
}

static void add_edits(struct words *words, const char *flag, const struct pair *edits)
{
    EACH_PAIR (edit, edits) {
        g_autofree char *word = g_strconcat(edit->key, edit->value ? "=" : "-", edit->value, NULL);
        if (flag)
            add_flag(words, flag, word);
        else
            add_word(words, word);
    }
}

static void add_placement(struct words *words, const struct change *change)
{
    add_flag(words, change->parent ? "--parent" : "--root", change->parent);
    if (change->type == &CHANGE_MOVE)
        add_flag(words, change->reanchor ? "--reanchor" : NULL, NULL);
    else
        add_flag(words, change->full ? "--full" : NULL, NULL);
    add_flag(words, change->like ? "--like" : NULL, change->like);
    add_edits(words, "--label", change->edits[META_LABEL]);
    add_edits(words, "--annotation", change->edits[META_ANNOTATION]);
}

static void add_exception(struct words *words, const struct change *change)
{
    static const char *const flags[] = { "--select", "--tree-select", "--none", "--all", "--default" };
    g_autofree char *reference = g_strconcat(change->resource, "/", change->name, NULL);
    add_word(words, reference);
    add_flag(words, "-n", change->namespace);
    add_flag(words, flags[change->exception], change->exception <= EXCEPTION_TREE_SELECT ? change->value : NULL);
}

/* Adds what follows the namespaces, and returns the command's name. */
static const char *add_rest(struct words *words, const struct change *change)
{
    const struct change_type *type = change->type;
    if (type == &CHANGE_MOVE || type == &CHANGE_CREATE) {
        add_placement(words, change);
        return type == &CHANGE_MOVE ? "move" : "create";
    }
    if (type == &CHANGE_META) {
        bool labels = change->edits[META_LABEL] != NULL;
        add_edits(words, NULL, change->edits[META_LABEL]);
        add_edits(words, labels ? "--annotation" : NULL, change->edits[META_ANNOTATION]);
        return labels ? "label" : "annotate";
    }
    if (type == &CHANGE_DELETE) {
        add_flag(words, change->parent ? "--anchor-in" : NULL, change->parent);
        return "delete";
    }
    if (type == &CHANGE_CONVERT) {
        add_word(words, change->full ? "full" : "sub");
        return "convert";
    }
    if (type == &CHANGE_CASCADE) {
        add_word(words, change->on ? "on" : "off");
        return "cascade";
    }
    if (type == &CHANGE_MODE) {
        add_word(words, change->resource);
        if (change->value)
            add_word(words, change->value);
        add_flag(words, change->value ? NULL : "--unset", NULL);
        return "mode";
    }
    if (type == &CHANGE_PROPAGATE) {
        add_exception(words, change);
        return "propagate";
    }
    if (change->role) {
        add_word(words, change->role);
        EACH_PAIR (subject, change->subjects) {
            g_autofree char *word = subject_word(subject);
            add_word(words, word);
        }
        add_flag(words, change->name ? "--binding" : NULL, change->name);
        return type == &CHANGE_GRANT ? "grant" : "revoke";
    }
    add_word(words, change->name);
    add_edits(words, NULL, change->remove ? NULL : change->limits);
    add_flag(words, change->remove ? "--delete" : NULL, NULL);
    return "quota";
}

static char *spell(const struct change *step, const char *program, GStrv source_flags)
{
    g_autoptr(GString) before = g_string_new(NULL);
    g_autoptr(GString) flags = g_string_new(NULL);
    struct words words = { before, flags, false };
    for (const struct change *part = step; part == step || (part && part->joins_previous); part = part->next)
        if (part->namespace && part->type != &CHANGE_PROPAGATE)
            add_word(&words, part->namespace);
    const char *name = add_rest(&words, step);
    for (char **word = source_flags; word && *word; word++)
        append_quoted(flags, *word);
    if (words.needs_dashes)
        return g_strconcat(program, name, flags->str, " --", before->str, NULL);
    return g_strconcat(program, name, before->str, flags->str, NULL);
}

char *step_words(const struct change *step)
{
    return spell(step, "", NULL);
}

char *change_command(const struct change *step, const struct source *source)
{
    return spell(step, "forester ", source->chosen_by);
}
