#include "tui/action.h"

#include "tui/tui.h"

enum { TO_THE_END = 1 << 24, WHEEL_ROWS = 3 };

static const struct {
    int keys[3];
    int rows, pages;
    const char *help;
} motions[] = {
    { { INPUT_DOWN, 'j' }, .rows = 1, .help = "Move down" },
    { { INPUT_UP, 'k' }, .rows = -1, .help = "Move up" },
    { { INPUT_PAGE_DOWN, CONTROL('f') }, .pages = 1, .help = "Move down a page" },
    { { INPUT_PAGE_UP, CONTROL('b') }, .pages = -1, .help = "Move up a page" },
    { { INPUT_HOME, 'g' }, .rows = -TO_THE_END, .help = "Go to the top" },
    { { INPUT_END, 'G' }, .rows = TO_THE_END, .help = "Go to the bottom" },
};

/* Forms and reviews read their keys themselves, because most of what they get is text. */
static const char *const form_keys[][2] = {
    { "Tab, Shift-Tab", "Go to the next or the previous field; Down and Up do the same" },
    { "Left, Right, Space", "Change a choice" },
    { "Ctrl-A, Ctrl-E", "Go to the start or the end of the line; Home and End do the same" },
    { "Ctrl-W, Ctrl-U, Ctrl-K", "Erase a word, everything before the cursor, or everything after it" },
    { "Enter", "Go on to the review, or add the step to the draft. Enter alone never applies a change" },
    { "y", "Apply the reviewed change. If it destroys data, you type a name instead" },
    { "Tab (in a review)", "Show the review's next tab" },
    { "Ctrl-O", "In a review, save a backup of what the change destroys before applying it" },
    { "Ctrl-Y", "Copy the review's manifests" },
    { "s (while it runs)", "Stop after the current step" },
    { "Esc", "Go back from a review to its form, or cancel the form" },
};

bool key_is_among(int code, const int *keys)
{
    while (*keys && *keys != code)
        keys++;
    return *keys != 0;
}

int motion_rows(const struct key *key, int page_height)
{
    if (key->code == INPUT_WHEEL_UP || key->code == INPUT_WHEEL_DOWN)
        return key->code == INPUT_WHEEL_UP ? -WHEEL_ROWS : WHEEL_ROWS;
    for (size_t i = 0; i < G_N_ELEMENTS(motions); i++)
        if (key_is_among(key->code, motions[i].keys))
            return motions[i].rows + motions[i].pages * MAX(page_height - 1, 1);
    return 0;
}

static GString *key_names(const int *keys)
{
    GString *names = g_string_new(NULL);
    for (; *keys; keys++) {
        g_string_append(names, names->len ? ", " : "");
        key_append_name(names, *keys);
    }
    return names;
}

void actions_list(const struct action *actions, key_reader entry, void *sink)
{
    for (const struct action *action = actions; action->name; action++) {
        g_autoptr(GString) names = key_names(action->keys);
        entry(sink, names->str, action->name, action->help);
    }
}

void tui_list_keys(void (*heading)(void *sink, const char *text), key_reader entry, void *sink)
{
    static const struct {
        const char *heading;
        const struct action *actions;
    } tables[] = { { "Keys in the tree", tree_actions },          { "Keys everywhere", global_actions },
                   { "Keys in the details", detail_actions },     { "Keys in the list of problems", problem_actions },
                   { "Keys in the list of modes", mode_actions }, { "Keys in the health view", health_actions },
                   { "Keys in the access view", access_actions }, { "Keys in the history", history_actions },
                   { "Keys in a draft", draft_actions },          { "Keys in a draft's steps", step_actions } };
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        heading(sink, tables[i].heading);
        actions_list(tables[i].actions, entry, sink);
        for (size_t motion = 0; tables[i].actions == global_actions && motion < G_N_ELEMENTS(motions); motion++) {
            g_autoptr(GString) names = key_names(motions[motion].keys);
            entry(sink, names->str, NULL, motions[motion].help);
        }
    }
    heading(sink, "Keys in forms and reviews");
    for (size_t i = 0; i < G_N_ELEMENTS(form_keys); i++)
        entry(sink, form_keys[i][0], NULL, form_keys[i][1]);
}
