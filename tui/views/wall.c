/* Problems and activity together, for a screen that nobody types at. */
#include "tui/app.h"

#include "present/pages.h"
#include "present/problems_page.h"
#include "present/text.h"
#include "tui/terminal.h"
#include "tui/views.h"

enum { NEW_FOR_SECONDS = 15 * 60, FEWEST_ACTIVITY_ROWS = 3, GAP = 2, LONGEST_PLACE = 30, NARROWEST_CAUSE = 24 };

struct aged {
    const struct diagnostic *problem;
    gint64 opened_at;
};

/* Errors come first. Within a level, HNC's own problems lead, and then the newest. */
static int compare_urgency(const void *a, const void *b)
{
    const struct aged *first = a;
    const struct aged *second = b;
    if (first->problem->code->level != second->problem->code->level)
        return (int)second->problem->code->level - (int)first->problem->code->level;
    if (!*first->problem->namespace != !*second->problem->namespace)
        return *first->problem->namespace ? 1 : -1;
    return (first->opened_at < second->opened_at) - (first->opened_at > second->opened_at);
}

static GArray *sort_problems(const struct session *session)
{
    GArray *sorted = g_array_new(false, false, sizeof(struct aged));
    EACH_ITEM (const struct diagnostic, problem, session->problems.found)
        g_array_append_val(sorted, ((struct aged){ problem, problem_opened_at(&session->ages, problem) }));
    g_array_sort(sorted, compare_urgency);
    return sorted;
}

static char *place_text(const struct diagnostic *problem)
{
    g_autofree char *name = text_abridge(problem_place(problem), LONGEST_PLACE);
    return *problem->namespace && problem->affected > 1 ? g_strdup_printf("%s +%u", name, problem->affected - 1)
                                                        : g_steal_pointer(&name);
}

static void put_age(struct pen *pen, gint64 opened_at)
{
    gint64 seconds = g_get_real_time() / G_USEC_PER_SEC - opened_at;
    g_autofree char *age = text_duration(seconds);
    if (seconds < NEW_FOR_SECONDS)
        pen_put(pen, ROLE_FLASH, "NEW %s", age);
    else
        pen_put(pen, ROLE_DIM, "for %s", age);
    pen->x += GAP;
}

struct widths {
    int name, place;
};

static struct widths measure(const GArray *sorted, int count)
{
    struct widths widths = { 0 };
    for (int i = 0; i < count; i++) {
        const struct diagnostic *problem = g_array_index(sorted, struct aged, i).problem;
        g_autofree char *place = place_text(problem);
        widths.name = MAX(widths.name, 2 + (int)strlen(problem->code->name) + GAP);
        widths.place = MAX(widths.place, text_width(place) + GAP);
    }
    return widths;
}

/* The cause goes beside the problem. In a narrow pane it goes below, for as many problems as there are spare rows. */
static int draw_rows(const GArray *sorted, struct rect room)
{
    int total = (int)sorted->len;
    int count = total <= room.height ? total : MAX(room.height - 1, 1);
    struct widths widths = measure(sorted, count);
    bool is_wide = room.width - widths.name - widths.place >= NARROWEST_CAUSE;
    int row = 0;
    for (int i = 0; i < count; i++) {
        struct aged aged = g_array_index(sorted, struct aged, i);
        const struct code *code = aged.problem->code;
        g_autofree char *place = place_text(aged.problem);
        struct pen pen = pen_at(room, row++);
        pen_column(&pen, widths.name, level_role(code->level), "%s %s", level_glyph(code->level), code->name);
        pen_column(&pen, is_wide ? widths.place : text_width(place) + GAP, ROLE_TEXT, "%s", place);
        if (aged.opened_at)
            put_age(&pen, aged.opened_at);
        if (!is_wide && i >= room.height - total)
            continue;
        pen = is_wide ? pen : pen_at(room, row++);
        pen_put(&pen, ROLE_DIM, "%s%s", is_wide ? "" : "    ", problem_summary(aged.problem));
    }
    struct pen last = pen_at(room, row);
    if (!total)
        pen_put(&last, ROLE_OK, "✓ No problems were found.");
    else if (count < total)
        pen_put(&last, ROLE_DIM, "… and %d more", total - count);
    return row + (!total || count < total);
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
    rect_take_top(area, draw_rows(sorted, room));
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
