/* HNC's health and installation. */
#include "tui/list.h"

#include "present/forest_page.h"
#include "tui/views.h"

static void build(struct page *page, struct app *app)
{
    page_health(page, app->session->source->forest);
}

void health_open(struct view *view)
{
    static const struct list_type type = { .title = "HNC", .build = build };
    list_open(view->app, &type, NULL);
}
