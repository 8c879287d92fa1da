/* Switching to another context or theme. */
#include "tui/can_i.h"
#include "tui/list.h"
#include "tui/unsaved_steps.h"
#include "tui/views.h"

static void switch_theme(struct app *app, const char *name)
{
    g_autoptr(GError) error = NULL;
    struct theme *theme = theme_load(name, &error);
    if (!theme) {
        app_say(app, ROLE_ERROR, "%s", error->message);
        return;
    }
    theme_free(app->theme);
    app->theme = theme;
    app_apply_theme(app);
}

static void switch_context(struct app *app, const char *context)
{
    /* A token or a server given on the command line was meant only for the first context. */
    const struct source_options *first = &app->options->source;
    struct source_options options = { .read_only = first->read_only };
    options.kube = (struct kube_flags){ .kubeconfig = first->kube.kubeconfig,
                                        .context = (char *)context,
                                        .as = first->kube.as,
                                        .as_uid = first->kube.as_uid,
                                        .as_groups = first->kube.as_groups };
    g_autoptr(GError) error = NULL;
    struct session *session = app_open_session(app, options, &error);
    if (!session) {
        app_say(app, ROLE_ERROR, "%s", error->message);
        return;
    }
    app_show_tree(app);
    detail_clear(&app->detail);
    struct tree *tree = tree_new(session);
    tree_set_columns(tree, (const char *const *)app->tree->columns);
    tree_set_order(tree, app->tree->order);
    tree_free(app->tree);
    session_free(app->session);
    app->session = session;
    app->kube = options.kube;
    app->kube.context = NULL;
    app->problems_rung_for = 0;
    access_reviews_clear(&app->access_reviews);
    app->tree = tree;
    app_apply_theme(app);
}

static void ask_to_switch_context(struct app *app, const char *context)
{
    if (session_is_writing(app->session))
        app_say(app, ROLE_WARNING, "A change is being written. Switch when it has finished.");
    else
        app_leave_session(app, (struct continuation){ switch_context, (char *)context });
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
        ask_to_switch_context(view->app, list_selection(view));
}

void contexts_open(struct view *view, const char *context)
{
    static const struct action actions[] = { { "switch", { INPUT_ENTER }, .hint = "switch", .run = choose_context },
                                             { 0 } };
    static const struct list_type type = { "Contexts", build_contexts, .actions = actions };
    if (context)
        ask_to_switch_context(view->app, context);
    else
        list_open(view->app, &type, view->app->session->source->name);
}

static void build_themes(struct page *page, struct app *app G_GNUC_UNUSED)
{
    add_choices(page, theme_names());
}

static void choose_theme(struct view *view)
{
    switch_theme(view->app, list_selection(view));
}

void themes_open(struct view *view, const char *theme)
{
    static const struct action actions[] = { { "switch", { INPUT_ENTER }, .hint = "use it", .run = choose_theme },
                                             { 0 } };
    static const struct list_type type = { "Themes", build_themes, .actions = actions };
    if (theme)
        switch_theme(view->app, theme);
    else
        list_open(view->app, &type, view->app->theme->name);
}
