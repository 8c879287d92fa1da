#include "tui/list.h"

struct list {
    struct view view;
    struct view_ops ops;
    const struct list_type *type;
    struct pager pager;
    guint64 built_for;
};

static void refresh_page(struct list *list)
{
    struct app *app = list->view.app;
    guint64 revision = session_revision(app->session);
    if (list->pager.page && list->built_for == revision)
        return;
    struct page *page = page_new();
    list->type->build(page, app);
    pager_show(&list->pager, page);
    list->built_for = revision;
}

static void draw(struct view *view, struct rect area)
{
    struct list *list = (struct list *)view;
    refresh_page(list);
    canvas_rule(rect_take_top(&area, 1), list->type->title);
    pager_draw(&list->pager, rect_with_margin(area), true);
}

static bool take(struct view *view, const struct key *key)
{
    return pager_take(&((struct list *)view)->pager, key);
}

static void clear(struct view *view)
{
    pager_clear(&((struct list *)view)->pager);
}

void list_open(struct app *app, const struct list_type *type, const char *link)
{
    EACH_ITEM (struct view, view, app->views)
        view->closed |= view->ops->draw == draw;
    struct list *list = app_open_view(app, NULL, sizeof *list);
    list->ops = (struct view_ops){ .actions = type->actions, .draw = draw, .take = take, .clear = clear };
    list->view.ops = &list->ops;
    list->type = type;
    list->pager.link = g_strdup(link);
    refresh_page(list);
}

const char *list_selection(const struct view *view)
{
    return ((const struct list *)view)->pager.link;
}
