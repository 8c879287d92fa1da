/* The actions that open a draft, add to it, and end it. */
#include "tui/app.h"

#include "client/config/command_line.h"
#include "model/plan/engine.h"
#include "present/draft_file.h"
#include "tui/draft_views.h"
#include "tui/unsaved_steps.h"

bool source_runs_drafts(const struct source *source)
{
    return !source->read_only && (source->is_cluster || source->is_demo);
}

void draft_open(struct view *view)
{
    struct app *app = view->app;
    struct session *session = app->session;
    if (!session->source->has_tree)
        app_say(app, ROLE_WARNING, "You can open a draft when the namespaces have been read.");
    else if (session->draft)
        steps_open(view);
    else
        session->draft = draft_new(session->source);
}

bool draft_take_change(struct app *app, const struct change *change)
{
    struct draft *draft = app->session->draft;
    g_autoptr(GPtrArray) steps = steps_of(change);
    g_autoptr(plan) plan = plan_new(draft->preview->forest, change);
    if (!plan_allowed(plan)) {
        app_say(app, ROLE_ERROR, "The step was not added: %s",
                ((const struct diagnostic *)plan->findings->pdata[0])->message);
    } else if (!plan->writes->len) {
        app_say(app, ROLE_TEXT, "The step was not added, because it changes nothing.");
    } else if (draft->steps->len + steps->len > MOST_DRAFT_STEPS) {
        app_say(app, ROLE_ERROR, "The step was not added, because a draft has at most %d steps.", MOST_DRAFT_STEPS);
    } else {
        draft_add(draft, steps);
        app_show_result(app, change);
        return true;
    }
    return false;
}

static void review(struct view *view)
{
    if (view->app->session->draft->steps->len)
        review_open_draft(view->app);
    else
        app_say(view->app, ROLE_TEXT,
                "The draft has no steps yet. Make a change to add one, or press d for the details.");
}

static void drop_last(struct view *view)
{
    struct draft *draft = view->app->session->draft;
    if (!draft->steps->len) {
        app_say(view->app, ROLE_TEXT, "The draft has no steps. Esc closes it.");
        return;
    }
    g_autofree char *words = step_words(draft_change_at(draft, draft->steps->len - 1));
    app_say(view->app, ROLE_TEXT, "Removed step %u: %s", draft->steps->len, words);
    draft_drop(draft, draft->steps->len - 1);
}

static void close_draft(struct app *app, const char *word G_GNUC_UNUSED)
{
    session_close_draft(app->session);
}

static void leave(struct view *view)
{
    app_leave_draft(view->app, (struct continuation){ .run = close_draft });
}

static bool is_at_tree(const struct view *view)
{
    return view == view->app->views->pdata[0];
}

static bool has_nothing_to_clear(const struct view *view)
{
    return is_at_tree(view) && !view->app->tree->filter && !g_hash_table_size(view->app->tree->marked);
}

/* clang-format off */
const struct action draft_actions[] = {
    { "review", { INPUT_ENTER }, "Review the whole draft and apply it", "review", .writes = true, .when = is_at_tree, .run = review },
    { "steps", { 'D' }, "Go to the steps, to reorder or remove them", "steps", .when = is_at_tree, .run = steps_open },
    { "save", { 's' }, "Save the draft to a file", "save", .run_with = draft_save_file },
    { "drop-last", { 'u' }, "Remove the last step", "remove last", .writes = true, .run = drop_last },
    { "leave", { INPUT_ESCAPE }, "Close the draft, asking first if it has unsaved steps", "leave", .when = has_nothing_to_clear, .run = leave },
    { 0 },
};
/* clang-format on */
