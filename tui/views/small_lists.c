/* Help, activity, contexts and themes. */
#include "tui/list.h"

#include "present/badges.h"
#include "present/pages.h"

static void add_heading(void *page, const char *text)
{
    page_heading(page, text);
}

static void add_key(void *page, const char *keys, const char *help)
{
    const char *command = strstr(keys + 1, ", :");
    page_line(page, ROLE_KEY, "%.*s", command ? (int)(command - keys) : (int)strlen(keys), keys);
    page_cell(page, ROLE_TEXT, "%s", help);
    if (command)
        page_add(page, ROLE_DIM, " %s", command + 2);
}

static void build_help(struct page *page, struct app *app G_GNUC_UNUSED)
{
    static const char *const meanings[] = { NULL, "a bad configuration or anchor; propagation goes on",
                                            "halted by an ancestor",
                                            "the cause of a halt: nothing propagates here or below" };
    tui_list_keys(add_heading, add_key, page);
    page_heading(page, "Marks in the tree");
    for (enum severity severity = SEVERITY_CAUSE; severity > SEVERITY_NONE; severity--) {
        page_line(page, severity_role(severity), "%s", severity_glyph(severity));
        page_cell(page, ROLE_TEXT, " %s", meanings[severity]);
    }
}

void help_open(struct view *view)
{
    static const struct list_type type = { .title = "Help", .build = build_help };
    list_open(view->app, &type, NULL);
}

static void build_activity(struct page *page, struct app *app)
{
    page_activity(page, app->session->activity, 200);
}

void activity_open(struct view *view)
{
    static const struct list_type type = { .title = "Activity, newest first", .build = build_activity };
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
    static const struct list_type type = { "Contexts", build_contexts, actions };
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
    static const struct list_type type = { "Themes", build_themes, actions };
    if (theme)
        app_switch_theme(view->app, theme);
    else
        list_open(view->app, &type, view->app->theme->name);
}
