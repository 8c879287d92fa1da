/* The details of a source object, which the Propagation tab opens. */
#include "tui/list.h"

#include "present/source_page.h"
#include "tui/views.h"

static void build(struct page *page, struct app *app, struct lookups *lookups, const char *link)
{
    const struct forest *forest = session_forest(app->session);
    const struct object *source = linked_object(forest, link);
    if (!source || source->inherited_from) {
        page_line(page, ROLE_DIM, "The source has been deleted.");
        return;
    }
    page_delivery(page, forest, source);
    g_autoptr(usage) users = impact_usage(forest, source, lookups);
    if (users)
        page_usage(page, "Used by", users);
}

void source_details_open(struct app *app, const char *link)
{
    static const struct list_type type = { .title = "Source", .build_reading = build };
    list_open(app, &type, link);
}
