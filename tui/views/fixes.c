#include "tui/fixes.h"

#include "model/changes/fixes.h"
#include "present/problems_page.h"
#include "tui/app.h"
#include "tui/editing.h"

void fix_open(struct app *app, const struct diagnostic *problem)
{
    const struct forest *forest = session_forest(app->session);
    g_autoptr(change) fix = problem_fix(problem, forest);
    g_autofree char *advice = problem->advice ? problem_sentence(problem->advice, forest) : g_strdup("");
    if (!fix) {
        app_say(app, ROLE_TEXT, "forester cannot fix this for you. %s", advice);
        return;
    }
    tree_reveal(app->tree, problem->namespace);
    form_open(app, fix);
}

bool fix_is_offered(const struct app *app, const struct diagnostic *problem)
{
    if (problem->fix == FIX_NONE)
        return false;
    const struct resource *changed = problem->object ? problem->object->resource : &HIERARCHIES;
    const char *namespace = *problem->namespace ? problem->namespace : NULL;
    return app->session->draft || source_can_i(app->session->source, "patch", changed, namespace) != PERMISSION_DENIED;
}

const char *fix_key(const struct app *app, const char *key)
{
    return app->session->source->read_only && !app->session->draft ? NULL : key;
}

void fix_selected_row(struct view *view)
{
    struct app *app = view->app;
    const struct row *row = tree_cursor(app->tree);
    g_autoptr(GPtrArray) problems = row ? problems_of_row(session_problems(app->session), row) : g_ptr_array_new();
    bool in_details = view->ops->actions == detail_actions;
    const char *selected = in_details && app->detail.tab == TAB_OVERVIEW ? app->detail.pager.link : NULL;
    g_autoptr(GPtrArray) candidates = g_ptr_array_new();
    EACH_ITEM (struct diagnostic, problem, problems) {
        g_autofree char *identity = problem_identity(problem);
        if (problem->fix != FIX_NONE && (!selected || same(identity, selected)))
            g_ptr_array_add(candidates, problem);
    }
    if (!problems->len) {
        app_say(app, ROLE_TEXT, "There is nothing to fix here. In the tree, n goes to the next problem.");
    } else if (candidates->len <= 1) {
        fix_open(app, candidates->len ? candidates->pdata[0] : problems->pdata[0]);
    } else {
        if (!in_details)
            detail_open(app, TAB_OVERVIEW);
        app->detail.tab = TAB_OVERVIEW;
        app_say(app, ROLE_TEXT, "There are %u fixes. Select one with ↑ and ↓, then press f.", candidates->len);
    }
}
