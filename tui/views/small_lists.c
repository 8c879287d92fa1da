/* Help, activity, contexts and themes. */
#include "tui/list.h"

#include "present/badges.h"
#include "present/pages.h"
#include "present/text.h"

struct help {
    struct page *page;
    const char *sought;
    const char *heading; /* that is yet to be shown, before its first entry */
};

static void note_heading(void *help, const char *text)
{
    ((struct help *)help)->heading = text;
}

static bool begin_entry(struct help *help, enum role role, const char *keys, const char *meaning, const char *command)
{
    if (!text_holds(keys, help->sought) && !text_holds(meaning, help->sought) &&
        !(command && text_holds(command, help->sought)))
        return false;
    if (help->heading)
        page_heading(help->page, g_steal_pointer(&help->heading));
    page_line(help->page, role, "%s", keys);
    page_cell(help->page, ROLE_TEXT, "%s", meaning);
    return true;
}

static void add_key(void *data, const char *keys, const char *command, const char *meaning)
{
    struct help *help = data;
    g_autofree char *typed = command ? g_strconcat(":", command, NULL) : NULL;
    if (begin_entry(help, ROLE_KEY, *keys || !typed ? keys : typed, meaning, typed) && *keys && typed)
        page_add(help->page, ROLE_DIM, " %s", typed);
}

static void build_help(struct page *page, struct app *app, const char *sought)
{
    static const char *const meanings[] = { NULL, "a bad configuration or anchor; propagation goes on",
                                            "halted by an ancestor",
                                            "the cause of a halt: nothing propagates here or below" };
    struct help help = { page, sought, "Your commands" };
    actions_list(app->user_actions, add_key, &help);
    tui_list_keys(note_heading, add_key, &help);
    note_heading(&help, "Marks in the tree");
    for (enum severity severity = SEVERITY_CAUSE; severity > SEVERITY_NONE; severity--)
        begin_entry(&help, severity_role(severity), severity_glyph(severity), meanings[severity], NULL);
    begin_entry(&help, ROLE_KEY, "+ ~ -", "what a draft makes, changes or moves, and deletes", NULL);
}

void help_open(struct view *view)
{
    static const struct list_type type = { .title = "Help", .build_matching = build_help };
    list_open(view->app, &type, NULL);
}

static void build_activity(struct page *page, struct app *app, const char *sought)
{
    page_activity(page, app->session->activity, 200, sought);
}

void activity_open(struct view *view)
{
    static const struct list_type type = { .title = "Activity, newest first", .build_matching = build_activity };
    list_open(view->app, &type, NULL);
}
