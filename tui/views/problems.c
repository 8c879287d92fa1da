#include "tui/list.h"

#include "model/plan/cures.h"
#include "present/pages.h"
#include "present/problems_page.h"

enum { PROBLEMS_LISTED = 300 };

static void build(struct page *page, struct app *app)
{
    const GPtrArray *all = session_problems(app->session);
    g_autoptr(GPtrArray) listed = g_ptr_array_new();
    EACH_ITEM (struct problem, problem, all)
        if (listed->len < PROBLEMS_LISTED)
            g_ptr_array_add(listed, problem);
    page_problems(page, listed, app->session->source);
    if (!all)
        page_line(page, ROLE_DIM, "The forest has not been read yet.");
    else if (!all->len)
        page_line(page, ROLE_OK, "✓ No problems.");
    else if (listed->len < all->len)
        page_line(page, ROLE_DIM, "… and %u more, which forester check lists", all->len - listed->len);
    page_gap(page);
    page_caveats(page, session_forest(app->session));
}

static const struct problem *selected(const struct view *view)
{
    EACH_ITEM (const struct problem, problem, session_problems(view->app->session)) {
        g_autofree char *key = problem_key(problem);
        if (same(key, list_selection(view)))
            return problem;
    }
    return NULL;
}

static void fix(struct view *view)
{
    const struct problem *problem = selected(view);
    g_autoptr(change) cure = problem ? problem_fix(problem, session_forest(view->app->session)) : NULL;
    if (cure) {
        tree_reveal(view->app->tree, problem->namespace);
        form_open(view->app, cure);
    } else if (problem) {
        app_say(view->app, ROLE_TEXT, "no form fixes this: %s", problem->advice);
    }
}

static void show(struct view *view)
{
    const struct problem *problem = selected(view);
    if (problem && *problem->namespace)
        app_go_to(view->app, problem->namespace);
    else if (problem)
        modes_open(view);
}

/* clang-format off */
const struct action problem_actions[] = {
    { "fix", { INPUT_ENTER, 'f' }, "Open the form that fixes it, filled in", "fix", .writes = true, .run = fix },
    { "show", { 't' }, "Show the namespace in the tree", "show in the tree", .run = show },
    { 0 },
};
/* clang-format on */

void problems_open(struct view *view)
{
    static const struct list_type type = { "Problems, by root cause", build, problem_actions };
    list_open(view->app, &type, NULL);
}
