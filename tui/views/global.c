/* The actions that work in every view. */
#include "tui/app.h"

static void quit(struct view *view)
{
    struct app *app = view->app;
    if (session_is_writing(app->session))
        app_say(app, ROLE_WARNING, "a change is being written; Ctrl-C quits all the same");
    else
        app->quitting = true;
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

static void undo(struct view *view)
{
    const struct session *session = view->app->session;
    g_auto(GStrv) cautions = session->last_writes ? session_undo_cautions(session) : NULL;
    if (session->undo)
        review_open(view->app, session->undo, NULL, cautions);
    else if (cautions)
        app_say(view->app, ROLE_WARNING, "the last change cannot be undone%s%s", *cautions ? "; " : "",
                *cautions ? *cautions : "");
    else
        app_say(view->app, ROLE_TEXT, "there is nothing to undo: no change has been made here yet");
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
    { "modes", { 'M' }, "Which resources propagate: the HNCConfiguration", "modes", .run = modes_open },
    { "undo", { 'u' }, "Review the inverse of the last change", "undo", .writes = true, .run = undo },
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
