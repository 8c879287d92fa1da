/* Problems and activity together, for a screen that nobody types at. */
#include "tui/app.h"

#include "present/pages.h"
#include "present/problems_page.h"
#include "present/text.h"
#include "tui/terminal.h"
#include "tui/views.h"

enum { NEW_FOR_SECONDS = 15 * 60, FEWEST_ACTIVITY_ROWS = 3 };

struct aged {
    const struct diagnostic *problem;
    gint64 opened_at;
};

static int errors_then_newest_first(const void *a, const void *b)
{
    const struct aged *first = a;
    const struct aged *second = b;
    if (first->problem->code->level != second->problem->code->level)
        return (int)second->problem->code->level - (int)first->problem->code->level;
    return (first->opened_at < second->opened_at) - (first->opened_at > second->opened_at);
}

static GArray *sort_problems(const struct session *session)
{
    GArray *sorted = g_array_new(false, false, sizeof(struct aged));
    EACH_ITEM (const struct diagnostic, problem, session->problems.found)
        g_array_append_val(sorted, ((struct aged){ problem, problem_opened_at(&session->ages, problem) }));
    g_array_sort(sorted, errors_then_newest_first);
    return sorted;
}

static void add_problem(struct page *page, struct aged aged)
{
    const struct diagnostic *problem = aged.problem;
    gint64 seconds = g_get_real_time() / G_USEC_PER_SEC - aged.opened_at;
    g_autofree char *age = text_duration(seconds);
    page_line(page, level_role(problem->code->level), "%s %s", level_glyph(problem->code->level), problem->code->name);
    page_cell(page, ROLE_TEXT, "%s", problem_place(problem));
    if (problem->affected > 1)
        page_add(page, ROLE_TEXT, " +%u", problem->affected - 1);
    if (aged.opened_at)
        page_add(page, ROLE_TEXT, "  ");
    if (aged.opened_at && seconds < NEW_FOR_SECONDS)
        page_add(page, ROLE_FLASH, "NEW %s", age);
    else if (aged.opened_at)
        page_add(page, ROLE_DIM, "for %s", age);
}

static struct page *problems_page(const GArray *sorted, guint named, guint explained)
{
    struct page *page = page_new();
    for (guint i = 0; i < named; i++) {
        struct aged aged = g_array_index(sorted, struct aged, i);
        add_problem(page, aged);
        if (i < explained)
            page_remark(page, ROLE_DIM, "%s", aged.problem->summary ? aged.problem->summary : aged.problem->message);
    }
    if (!sorted->len)
        page_line(page, ROLE_OK, "✓ none");
    else if (named < sorted->len)
        page_line(page, ROLE_DIM, "… and %u more", sorted->len - named);
    return page;
}

/* When room is short, it drops the causes of all problems but the first, and only then the problems. */
static struct page *fitting_page(const GArray *sorted, struct rect room)
{
    guint named = MIN(sorted->len, (guint)MAX(room.height, 1));
    guint explained = MIN(named, MAX((guint)room.height - named, 1));
    struct page *page = problems_page(sorted, named, explained);
    while (named > 1 && page_height(page, room.width) > room.height) {
        named -= explained == 1;
        explained -= explained > 1;
        page_free(page);
        page = problems_page(sorted, named, explained);
    }
    return page;
}

static void draw_problems(const struct session *session, struct rect *area)
{
    g_autoptr(GArray) sorted = sort_problems(session);
    g_autofree char *title = g_strdup_printf("Problems (%u)", sorted->len);
    canvas_rule(rect_take_top(area, 1), title);
    g_autoptr(page) unknowns = page_new();
    page_caveats(unknowns, session->source->forest);
    struct rect room = rect_with_margin(*area);
    rect_take_bottom(&room, FEWEST_ACTIVITY_ROWS);
    rect_take_bottom(&room, MIN(page_height(unknowns, room.width), room.height / 2));
    g_autoptr(page) problems = fitting_page(sorted, room);
    rect_take_top(area, page_draw(problems, room));
    room = rect_with_margin(*area);
    rect_take_bottom(&room, FEWEST_ACTIVITY_ROWS);
    rect_take_top(area, page_draw(unknowns, room));
}

void wall_draw(struct app *app, struct rect area)
{
    if (app->session->problems.found)
        draw_problems(app->session, &area);
    canvas_rule(rect_take_top(&area, 1), "Activity");
    g_autoptr(page) activity = page_new();
    page_activity(activity, app->session->activity, (guint)area.height, NULL);
    page_draw(activity, rect_with_margin(area));
}

void wall_ring(struct app *app)
{
    if (app->wall && (app->options->bell || app->settings->bell) && app->session->ages.opened > app->problems_rung_for)
        terminal_ring();
    app->problems_rung_for = app->session->ages.opened;
}
