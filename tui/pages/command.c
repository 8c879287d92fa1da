/* A change as the command that makes it. */
#include "tui/pages.h"

static void add_word(GString *command, const char *word)
{
    bool plain = *word && !word[strspn(word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_./=,:@+")];
    g_autofree char *quoted = g_shell_quote(word);
    g_string_append_printf(command, " %s", plain ? word : quoted);
}

static void add_flag(GString *command, const char *flag, const char *value)
{
    if (flag)
        add_word(command, flag);
    if (value)
        add_word(command, value);
}

static void add_edits(GString *command, const char *flag, const struct pair *edits)
{
    EACH_PAIR (edit, edits) {
        g_autofree char *word = g_strconcat(edit->key, edit->value ? "=" : "-", edit->value, NULL);
        add_flag(command, flag, word);
    }
}

static void add_placement(GString *command, const struct change *change, const char *verb, const char *option)
{
    add_flag(command, verb, change->namespace);
    add_flag(command, change->parent ? "--parent" : "--root", change->parent);
    add_flag(command, option, NULL);
    add_edits(command, "--label", change->edits[META_LABEL]);
    add_edits(command, "--annotation", change->edits[META_ANNOTATION]);
}

char *change_command(const struct change *change, const struct source *source)
{
    GString *command = g_string_new("forester");
    if (change->type == &CHANGE_MOVE) {
        add_placement(command, change, "move", change->reanchor ? "--reanchor" : NULL);
    } else if (change->type == &CHANGE_CREATE) {
        add_placement(command, change, "create", change->full ? "--full" : NULL);
    } else if (change->type == &CHANGE_META) {
        bool labels = change->edits[META_LABEL] != NULL;
        add_flag(command, labels ? "label" : "annotate", change->namespace);
        add_edits(command, NULL, change->edits[META_LABEL]);
        add_edits(command, labels ? "--annotation" : NULL, change->edits[META_ANNOTATION]);
    } else if (change->type == &CHANGE_DELETE) {
        add_flag(command, "delete", change->namespace);
        add_flag(command, change->parent ? "--anchor-in" : NULL, change->parent);
    } else if (change->type == &CHANGE_CONVERT) {
        add_flag(command, "convert", change->namespace);
        add_word(command, change->full ? "full" : "sub");
    } else {
        g_string_free(command, true);
        return NULL;
    }
    for (char **word = source->chosen_by; word && *word; word++)
        add_word(command, *word);
    return g_string_free(command, false);
}
