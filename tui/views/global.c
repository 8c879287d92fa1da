/* The actions that work in every view. */
#include "tui/can_i.h"
#include "tui/list.h"
#include "tui/views/access.h"

static void quit(struct view *view)
{
    struct app *app = view->app;
    if (session_is_writing(app->session))
        app_say(app, ROLE_WARNING, "a change is being written; Ctrl-C stops it and quits");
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
        app_say(view->app, ROLE_TEXT, "no change is running");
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

/* clang-format off */
const struct action global_actions[] = {
    { "problems", { 'p' }, "Problems by root cause, with their fixes", .run = problems_open },
    { "activity", { 'A' }, "Changes as they happen, ours and others'", "activity", .run = activity_open },
    { "modes", { 'M' }, "Health: which resources propagate, and which HNC this is", "modes", .run = modes_open },
    { "access", { 'R' }, "Who has which role where; / or a name narrows it to one subject", .run_with = access_open },
    { "draft", { 'D' }, "Open a draft, in which every form adds a step and nothing is written", "draft", .run = draft_open },
    { "open", { 'O' }, "Open a draft's file", .run_with = draft_open_file },
    { "save", { 's' }, "Save the changes rehearsed on files as a draft", .when = is_outside_draft, .run_with = draft_save_file },
    { "stop", { 0 }, "Stop the running change between steps", .run = stop },
    { "search", { '/' }, "Narrow the problems, the activity or the help to what holds a text", "search", .when = list_is_searchable, .run = list_search },
    { "ns", { 0 }, "Go to the namespace of that name", .run_with = go_to_namespace },
    { "undo", { 'u' }, "Review the reverse of the latest change that still stands", "undo", .writes = true, .is_offered = may_label, .when = is_outside_draft, .run = undo_latest },
    { "history", { 'H' }, "The journal of changes, to undo or finish one", .when = is_outside_draft, .run = history_open },
    { "wall", { 'w' }, "Keep problems and activity beside the tree", .run = toggle_wall },
    { "ctx", { 0 }, "Switch context; with no name, list them", .run_with = contexts_open },
    { "theme", { 0 }, "Switch theme; with no name, list them", .run_with = themes_open },
    { "command", { ':' }, "Run any of these by name; Tab completes", .run = command_line_open },
    { "help", { '?', INPUT_F1 }, "The keys", .run = help_open },
    { "back", { INPUT_ESCAPE }, "Close the view", .run = back },
    { "close", { 'q' }, "Close the view, or at the tree quit", .run = close_or_quit },
    { "quit", { 0 }, "Quit; so does Ctrl-C, and Ctrl-Z suspends", .run = quit },
    { 0 },
};
/* clang-format on */
