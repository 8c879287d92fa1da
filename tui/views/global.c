/* The actions that work in every view. */
#include "tui/can_i.h"
#include "tui/draft_views.h"
#include "tui/editing.h"
#include "tui/list.h"
#include "tui/prompts.h"
#include "tui/unsaved_steps.h"
#include "tui/views.h"
#include "tui/views/access.h"

static void quit(struct view *view)
{
    struct app *app = view->app;
    if (session_is_writing(app->session))
        app_say(app, ROLE_WARNING, "A change is being written. Press Ctrl-C to stop it and quit.");
    else
        app_quit(app);
}

static void back(struct view *view)
{
    view->closed = view != view->app->views->pdata[0];
}

static void close_or_quit(struct view *view)
{
    back(view);
    if (!view->closed)
        quit(view);
}

static void stop(struct view *view)
{
    const struct job *job = session_running_job(view->app->session);
    if (job)
        run_interrupt(job->run);
    else
        app_say(view->app, ROLE_TEXT, "No change is running.");
}

static void go_to_namespace(struct view *view, const char *name)
{
    if (name)
        app_go_to(view->app, name);
    else
        app_show_tree(view->app);
}

static bool is_outside_draft(const struct view *view)
{
    return !view->app->session->draft;
}

static void toggle_wall(struct view *view)
{
    view->app->wall = !view->app->wall;
    app_show_tree(view->app);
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

/* clang-format off */
const struct action global_actions[] = {
    { "problems", { 'p' }, "List the problems, with their causes and fixes", .run = problems_open },
    { "activity", { 'A' }, "Show changes as they happen, yours and other people's", "activity", .run = activity_open },
    { "modes", { 'M' }, "Show or change which resources propagate", "modes", .run = modes_open },
    { "health", { 'I' }, "Show HNC's health and how it is installed", .run = health_open },
    { "access", { 'R' }, "Show who has which role where; / or a name searches the subjects", .run_with = access_open },
    { "draft", { 'D' }, "Open a draft: each form then adds a step, and nothing is written until you run it", "draft", .run = draft_open },
    { "open", { 'O' }, "Open a saved draft", .run_with = draft_open_file },
    { "save", { 's' }, "Save the changes that you tried out on files as a draft", .when = is_outside_draft, .run_with = draft_save_file },
    { "stop", { 0 }, "Stop the running change after its current step", .run = stop },
    { "search", { '/' }, "Search the list on screen", "search", .when = list_is_searchable, .run = list_search },
    { "ns", { 0 }, "Go to a namespace by name", .run_with = go_to_namespace },
    { "undo", { 'u' }, "Undo the latest change, after a review", "undo", .writes = true, .is_offered = may_label, .when = is_outside_draft, .run = undo_latest },
    { "history", { 'H' }, "List your past changes, to undo or finish one", .when = is_outside_draft, .run = history_open },
    { "wall", { 'w' }, "Show problems and activity beside the tree", .run = toggle_wall },
    { "ctx", { 0 }, "Switch to a context; without a name, list them", .run_with = contexts_open },
    { "theme", { 0 }, "Switch to a theme; without a name, list them", .run_with = themes_open },
    { "command", { ':' }, "Run a command by name; Tab completes it", .run = command_line_open },
    { "help", { '?', INPUT_F1 }, "Show the help", .run = help_open },
    { "back", { INPUT_ESCAPE }, "Close the view", .run = back },
    { "close", { 'q' }, "Close the view; in the tree, quit", .run = close_or_quit },
    { "quit", { 0 }, "Quit. Ctrl-C also quits, and Ctrl-Z suspends", .run = quit },
    { 0 },
};
/* clang-format on */
