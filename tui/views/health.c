/* HNC's health and installation. */
#include "tui/list.h"

#include "model/hnc/health.h"
#include "present/pages.h"
#include "tui/views.h"

static void build(struct page *page, struct app *app)
{
    const struct forest *forest = app->session->source->forest;
    struct health health = forest_health(forest);
    page_line(page, health.state == HEALTH_BROKEN ? ROLE_ERROR : ROLE_TEXT, "HNC %s", health.text);
    page_gap(page);
    page_caveats(page, forest);
}

void health_open(struct view *view)
{
    static const struct list_type type = { .title = "Health", .build = build };
    list_open(view->app, &type, NULL);
}
