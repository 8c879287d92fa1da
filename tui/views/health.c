/* HNC's health and installation. */
#include "tui/list.h"

#include "present/forest_page.h"
#include "present/uninstall_page.h"
#include "tui/views.h"

static void build(struct page *page, struct app *app)
{
    page_health(page, app->session->source->forest);
}

static void build_dependents(struct page *page, struct app *app, struct lookups *lookups,
                             const char *subject G_GNUC_UNUSED)
{
    page_hnc_dependents(page, app->session->source, lookups);
}

static void open_dependents(struct view *view)
{
    static const struct list_type type = { "What depends on HNC", .build_reading = build_dependents,
                                           .is_snapshot = true };
    list_open(view->app, &type, NULL);
}

/* clang-format off */
const struct action health_actions[] = {
    { "dependents", { INPUT_ENTER }, "Show what depends on HNC, and what an uninstall would change", "what depends on HNC", .run = open_dependents },
    { 0 },
};
/* clang-format on */

void health_open(struct view *view)
{
    static const struct list_type type = { .title = "HNC", .build = build, .actions = health_actions };
    list_open(view->app, &type, NULL);
}
