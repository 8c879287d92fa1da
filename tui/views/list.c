#include "tui/list.h"

#include "client/api/lookup_reader.h"
#include "tui/prompts.h"

struct list {
    struct view view;
    struct view_ops ops;
    const struct list_type *type;
    struct pager pager;
    guint64 built_for;
    char *sought;  /* or NULL */
    char *subject; /* or NULL */
};

static struct page *build(const struct list *list)
{
    struct app *app = list->view.app;
    struct page *page = page_new();
    if (list->type->build_reading)
        list->type->build_reading(page, app, app->session->lookups, list->subject);
    else if (list->type->build_matching)
        list->type->build_matching(page, app, list->sought);
    else
        list->type->build(page, app);
    return page;
}

/* Returns whether there were questions and they were answered at once, as they are from files. */
static bool answer_lookups(struct session *session)
{
    bool had_questions = lookups_are_pending(session->lookups);
    lookup_reader_start(session->lookup_reader);
    return had_questions && !lookups_are_pending(session->lookups);
}

static void refresh_page(struct list *list)
{
    struct session *session = list->view.app->session;
    guint64 revision = list->type->is_snapshot ? session->lookups_revision : session_revision(session);
    if (list->pager.page && list->built_for == revision)
        return;
    struct page *page = build(list);
    while (list->type->build_reading && answer_lookups(session)) {
        page_free(page);
        page = build(list);
    }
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
    g_free(((struct list *)view)->subject);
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
    list->subject = g_strdup(link);
    if (type->build_reading)
        session_reset_lookups(app->session);
    refresh_page(list);
}

const char *list_selection(const struct view *view)
{
    return ((const struct list *)view)->pager.link;
}
