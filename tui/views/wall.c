/* Problems and activity together, for a screen that nobody types at. */
#include "tui/app.h"

#include "present/pages.h"
#include "present/text.h"
#include "tui/terminal.h"
#include "tui/views.h"

enum { NEW_FOR_SECONDS = 15 * 60, FEWEST_ACTIVITY_ROWS = 3 };

struct aged {
    const struct diagnostic *problem;
    gint64 opened_at;
};

static int newest_first(const void *a, const void *b)
{
    gint64 first = ((const struct aged *)a)->opened_at;
    gint64 second = ((const struct aged *)b)->opened_at;
    return (first < second) - (first > second);
}

static GArray *by_age(const struct session *session)
{
    GArray *sorted = g_array_new(false, false, sizeof(struct aged));
    EACH_ITEM (const struct diagnostic, problem, session->problems.found)
        g_array_append_val(sorted, ((struct aged){ problem, problem_opened_at(&session->ages, problem) }));
    g_array_sort(sorted, newest_first);
    return sorted;
}

static void add_problem(struct page *page, struct aged aged, bool with_message)
{
    const struct diagnostic *problem = aged.problem;
    bool is_error = problem->code->level == LEVEL_ERROR;
    gint64 seconds = g_get_real_time() / G_USEC_PER_SEC - aged.opened_at;
    g_autofree char *age = text_duration(MAX(seconds, 0));
    page_line(page, is_error ? ROLE_ERROR : ROLE_WARNING, "%s %s", is_error ? "✗" : "!", problem->code->name);
    page_cell(page, ROLE_TEXT, "%s", *problem->namespace ? problem->namespace : "HNCConfiguration");
    if (problem->affected > 1)
        page_add(page, ROLE_TEXT, " +%u", problem->affected - 1);
    if (aged.opened_at)
        page_add(page, ROLE_TEXT, "  ");
    if (aged.opened_at && seconds < NEW_FOR_SECONDS)
        page_add(page, ROLE_CURSOR, "NEW %s", age);
    else if (aged.opened_at)
        page_add(page, ROLE_DIM, "for %s", age);
    if (with_message)
        page_remark(page, ROLE_DIM, "%s", problem->message);
}

static struct page *problems_page(const GArray *sorted, guint named, guint explained)
{
    struct page *page = page_new();
    for (guint i = 0; i < named; i++)
        add_problem(page, g_array_index(sorted, struct aged, i), i < explained);
    if (!sorted->len)
        page_line(page, ROLE_OK, "✓ none");
    else if (named < sorted->len)
        page_line(page, ROLE_DIM, "… and %u more", sorted->len - named);
    return page;
}

/* Where room is short, naming all comes before explaining any but the first. */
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
    g_autoptr(GArray) sorted = by_age(session);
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
