#include "tui/list.h"

#include "model/changes/fixes.h"
#include "present/pages.h"
#include "present/problems_page.h"
#include "present/text.h"
#include "tui/editing.h"
#include "tui/views.h"

enum { PROBLEMS_LISTED = 300 };

static void build(struct page *page, struct app *app, const char *sought)
{
    const GPtrArray *all = session_problems(app->session);
    g_autoptr(GPtrArray) listed = g_ptr_array_new();
    guint matching = 0;
    EACH_ITEM (struct diagnostic, problem, all) {
        bool matches = text_contains(problem->code->name, sought) || text_contains(problem->namespace, sought) ||
                       text_contains(problem->message, sought);
        if (matches && matching++ < PROBLEMS_LISTED)
            g_ptr_array_add(listed, problem);
    }
    struct source shown = *app->session->source; /* a fix is worked out on the forest that has the problem */
    shown.forest = (struct forest *)session_forest(app->session);
    page_problems(page, listed, &shown);
    if (!all)
        page_line(page, ROLE_DIM, "The forest has not been read yet.");
    else if (!all->len)
        page_line(page, ROLE_OK, "✓ No problems.");
    else if (listed->len < matching)
        page_line(page, ROLE_DIM, "… and %u more, which / narrows and forester check lists", matching - listed->len);
    if (sought)
        return;
    page_gap(page);
    page_caveats(page, session_forest(app->session));
}

static const struct diagnostic *selected(const struct view *view)
{
    EACH_ITEM (const struct diagnostic, problem, session_problems(view->app->session)) {
        g_autofree char *key = problem_identity(problem);
        if (same(key, list_selection(view)))
            return problem;
    }
    return NULL;
}

static void fix(struct view *view)
{
    const struct diagnostic *problem = selected(view);
    g_autoptr(change) fix = problem ? problem_fix(problem, session_forest(view->app->session)) : NULL;
    if (fix) {
        tree_reveal(view->app->tree, problem->namespace);
        form_open(view->app, fix);
    } else if (problem) {
        app_say(view->app, ROLE_TEXT, "no form fixes this: %s", problem->advice);
    }
}

static bool may_fix(const struct view *view)
{
    const struct diagnostic *problem = selected(view);
    struct source *source = view->app->session->source;
    if (!problem || problem->fix == FIX_NONE)
        return false;
    const struct resource *changed = problem->object ? problem->object->resource : &HIERARCHIES;
    return view->app->session->draft ||
           source_can_i(source, "patch", changed, *problem->namespace ? problem->namespace : NULL) != PERMISSION_DENIED;
}

static void show(struct view *view)
{
    const struct diagnostic *problem = selected(view);
    if (problem && *problem->namespace)
        app_go_to(view->app, problem->namespace);
    else if (problem)
        modes_open(view);
}

/* clang-format off */
const struct action problem_actions[] = {
    { "fix", { INPUT_ENTER, 'f' }, "Open the form that fixes it, filled in", "fix", .writes = true, .is_offered = may_fix, .run = fix },
    { "show", { 't' }, "Show the namespace in the tree", "show in the tree", .run = show },
    { 0 },
};
/* clang-format on */

void problems_open(struct view *view)
{
    static const struct list_type type = { "Problems, by root cause", .actions = problem_actions,
                                           .build_matching = build };
    list_open(view->app, &type, NULL);
}
