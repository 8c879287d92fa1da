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

/* Takes the names. */
static void add_choices(struct page *page, GStrv names)
{
    if (!*names)
        page_line(page, ROLE_DIM, "There are none.");
    for (char **name = names; *name; name++) {
        page_line(page, ROLE_TEXT, "%s", *name);
        page_link(page, *name);
    }
    g_strfreev(names);
}

static void build_contexts(struct page *page, struct app *app)
{
    add_choices(page, kubeconfig_contexts(&app->options->source.kube));
}

static void choose_context(struct view *view)
{
    if (list_selection(view))
        app_switch_context(view->app, list_selection(view));
}

void contexts_open(struct view *view, const char *context)
{
    static const struct action actions[] = { { "switch", { INPUT_ENTER }, .hint = "switch", .run = choose_context },
                                             { 0 } };
    static const struct list_type type = { "Contexts", build_contexts, .actions = actions };
    if (context)
        app_switch_context(view->app, context);
    else
        list_open(view->app, &type, view->app->session->source->name);
}

static void build_themes(struct page *page, struct app *app G_GNUC_UNUSED)
{
    add_choices(page, theme_names());
}

static void choose_theme(struct view *view)
{
    app_switch_theme(view->app, list_selection(view));
}

void themes_open(struct view *view, const char *theme)
{
    static const struct action actions[] = { { "switch", { INPUT_ENTER }, .hint = "try it", .run = choose_theme },
                                             { 0 } };
    static const struct list_type type = { "Themes", build_themes, .actions = actions };
    if (theme)
        app_switch_theme(view->app, theme);
    else
        list_open(view->app, &type, view->app->theme->name);
}
