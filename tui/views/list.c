#include "tui/list.h"

#include "tui/prompts.h"

struct list {
    struct view view;
    struct view_ops ops;
    const struct list_type *type;
    struct pager pager;
    guint64 built_for;
    char *sought; /* or NULL */
};

static void refresh_page(struct list *list)
{
    struct app *app = list->view.app;
    guint64 revision = session_revision(app->session);
    if (list->pager.page && list->built_for == revision)
        return;
    struct page *page = page_new();
    if (list->type->build_matching)
        list->type->build_matching(page, app, list->sought);
    else
        list->type->build(page, app);
    if (list->sought && page_is_empty(page))
        page_line(page, ROLE_DIM, "Nothing matches \"%s\".", list->sought);
    pager_show(&list->pager, page);
    list->built_for = revision;
}

static void draw(struct view *view, struct rect area)
{
    struct list *list = (struct list *)view;
    refresh_page(list);
    g_autofree char *title = g_strconcat(list->type->title, list->sought ? "  /" : NULL, list->sought, NULL);
    canvas_focus_rule(rect_take_top(&area, 1), title);
    pager_draw(&list->pager, rect_with_margin(area), true);
}

static void seek(struct view *view, const char *text, void *data G_GNUC_UNUSED)
{
    struct list *list = (struct list *)view;
    if (same(list->sought, *text ? text : NULL))
        return;
    text_replace(&list->sought, *text ? g_strdup(text) : NULL);
    pager_clear(&list->pager);
    pager_rewind(&list->pager);
    refresh_page(list);
}

static bool take(struct view *view, const struct key *key)
{
    struct list *list = (struct list *)view;
    if (key->code != INPUT_ESCAPE || !list->sought)
        return pager_take(&list->pager, key);
    seek(view, "", NULL);
    return true;
}

static void clear(struct view *view)
{
    pager_clear(&((struct list *)view)->pager);
    g_free(((struct list *)view)->sought);
}

bool list_is_searchable(const struct view *view)
{
    return view->ops->draw == draw && ((const struct list *)view)->type->build_matching;
}

void list_search(struct view *view)
{
    line_ask(view, (struct line_request){ .sign = "/", .verb = "keep", .done = seek, .is_live = true });
}

void list_seek(struct view *view, const char *text)
{
    seek(view, text, NULL);
}

void list_open(struct app *app, const struct list_type *type, const char *link)
{
    app_close_lists(app);
    struct list *list = app_open_view(app, NULL, sizeof *list);
    list->ops =
        (struct view_ops){ .actions = type->actions, .draw = draw, .is_list = true, .take = take, .clear = clear };
    list->view.ops = &list->ops;
    list->type = type;
    list->pager.link = g_strdup(link);
    refresh_page(list);
}

const char *list_selection(const struct view *view)
{
    return ((const struct list *)view)->pager.link;
}
