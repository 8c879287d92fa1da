/* The help: a first screen with the legend and the everyday keys, and below it every key. */
#include "tui/list.h"

#include "model/base/matching.h"
#include "tui/views.h"

enum { EVERYDAY_COLUMNS = 3 };

/* clang-format off */
static const char *const everyday_keys[][EVERYDAY_COLUMNS][2] = {
    { { NULL, "Change" },            { NULL, "Find" },                { NULL, "Views" } },
    { { "m", "Move (reparent)" },    { "/", "Filter" },               { "Enter", "Details" } },
    { { "a", "Create" },             { "n", "Next problem" },         { "1-7", "Tabs of the details" } },
    { { "e", "Edit labels" },        { ":ns", "Go to a namespace" },  { "z", "Zoom the details" } },
    { { "^D", "Delete" },            { "Space", "Fold or unfold" },   { "p", "Problems" } },
    { { "f", "Fix the problem" },    { "x", "Mark" },                 { "A", "Activity" } },
    { { "Q", "Set a quota" },        { ":ctx", "Switch context" },    { "H", "History" } },
    { { "u", "Undo" },               { ":", "Run a command" },        { "R", "Access" } },
    { { "D", "Plan in a draft" },    { "Esc", "Go back" },            { "M", "Propagation modes" } },
    { { "^O", "Back up (in a review)" }, { "q", "Close or quit" },    { "I", "HNC's health" } },
};
/* clang-format on */

/* Other words that people search for, by the name of the action. */
static const char *const synonyms[][2] = {
    { "move", "reparent, set parent, adopt, relocate" },
    { "add", "create, new subnamespace, child" },
    { "labels", "annotate, metadata" },
    { "delete", "remove, destroy" },
    { "cascade", "allowCascadingDeletion" },
    { "convert", "promote, demote, anchor" },
    { "quota", "HRQ, limit" },
    { "fix", "repair, resolve" },
    { "problems", "errors, warnings, conditions, issues" },
    { "filter", "search, find, grep" },
    { "describe", "inspect" },
    { "zoom", "maximize, fullscreen" },
    { "fold", "collapse, expand" },
    { "mark", "select, bulk" },
    { "undo", "revert, rollback, roll back" },
    { "activity", "events, log" },
    { "access", "RBAC, RoleBindings, permissions" },
    { "draft", "batch, stage, preview" },
    { "theme", "colors, colours, dark, light" },
    { "ctx", "cluster, kubeconfig" },
    { "wall", "dashboard, monitor" },
    { "quit", "exit" },
};

static void add_legend(struct page *page)
{
    page_line(page, ROLE_ERROR, "✗ error");
    page_add(page, ROLE_WARNING, "   ! warning");
    page_add(page, ROLE_HALTED, "   ↳ halted by an ancestor");
    page_add(page, ROLE_TEXT, "   … in progress   ◆ marked");
    page_line(page, ROLE_TEXT, "In a draft:  ");
    page_add(page, ROLE_ADDED, "+ new");
    page_add(page, ROLE_CHANGED, "   ~ changed or moved");
    page_add(page, ROLE_REMOVED, "   - deleted");
    static const char *const kinds[][4] = {
        { "full", "an ordinary namespace", "sub", "created by a SubnamespaceAnchor" },
        { "unmanaged", "excluded from HNC", "anchor", "an anchor without its namespace" },
        { "external", "in another tool's tree", "", "" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        page_line(page, ROLE_TITLE, "%s", kinds[i][0]);
        for (int part = 1; part < 4; part++)
            page_cell(page, part % 2 ? ROLE_TEXT : ROLE_TITLE, "%s", kinds[i][part]);
    }
}

static void add_everyday_keys(struct page *page)
{
    page_gap(page);
    for (size_t row = 0; row < G_N_ELEMENTS(everyday_keys); row++) {
        for (int column = 0; column < EVERYDAY_COLUMNS; column++) {
            const char *key = everyday_keys[row][column][0];
            (column ? page_cell : page_line)(page, ROLE_KEY, "%-*s", key ? (column ? 6 : 3) : 0, key ? key : "");
            page_add(page, key ? ROLE_TEXT : ROLE_TITLE, "%s", everyday_keys[row][column][1]);
        }
    }
    page_gap(page);
    page_line(page, ROLE_DIM, "All keys are listed below. Press / to search them.");
}

struct listing {
    struct page *page;
    const char *sought;
    const char *heading; /* to be shown before the next entry that matches */
};

static void note_heading(void *listing, const char *text)
{
    ((struct listing *)listing)->heading = text;
}

static bool has_synonym(const char *command, const char *sought)
{
    for (size_t i = 0; i < G_N_ELEMENTS(synonyms); i++)
        if (same(synonyms[i][0], command) && contains_ignoring_case(synonyms[i][1], sought))
            return true;
    return false;
}

static void add_key(void *data, const char *keys, const char *command, const char *meaning)
{
    struct listing *listing = data;
    g_autofree char *typed = command ? g_strconcat(":", command, NULL) : g_strdup("");
    if (!contains_ignoring_case(keys, listing->sought) && !contains_ignoring_case(meaning, listing->sought) &&
        !contains_ignoring_case(typed, listing->sought) && !has_synonym(command, listing->sought))
        return;
    if (listing->heading)
        page_heading(listing->page, g_steal_pointer(&listing->heading));
    page_line(listing->page, ROLE_KEY, "%s", *keys ? keys : typed);
    page_cell(listing->page, ROLE_TEXT, "%s", meaning);
    if (*keys && *typed)
        page_add(listing->page, ROLE_DIM, " %s", typed);
}

static void build(struct page *page, struct app *app, const char *sought)
{
    if (!sought) {
        add_legend(page);
        add_everyday_keys(page);
    }
    struct listing listing = { page, sought, "Your commands" };
    actions_list(app->user_actions, add_key, &listing);
    tui_list_keys(note_heading, add_key, &listing);
}

void help_open(struct view *view)
{
    static const struct list_type type = { .title = "Help", .build_matching = build };
    list_open(view->app, &type, NULL);
}
