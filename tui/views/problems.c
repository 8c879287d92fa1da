/* The problems: one row each, with the selected one explained below. */
#include "tui/app.h"

#include "model/base/matching.h"
#include "present/pages.h"
#include "present/problems_page.h"
#include "present/text.h"
#include "tui/fixes.h"
#include "tui/prompts.h"
#include "tui/views.h"

enum { GAP = 2, AFFECTS_WIDTH = 7, CAUSE_MIN_WIDTH = 24 };

struct problem_list {
    struct view view;
    GPtrArray *listed; /* borrowed from the session; call refresh before reading it */
    guint64 listed_for;
    char *sought;   /* or NULL */
    char *selected; /* the identity of the problem under the cursor */
    int cursor, top;
    int name_width, place_width;
    struct rect rows; /* as last drawn */
};

/* The tree calls a halted namespace ActivitiesHalted, so that word finds the problems that halt one. */
static bool matches(const struct diagnostic *problem, const struct forest *forest, const char *sought)
{
    if (contains_ignoring_case(problem->code->name, sought) || contains_ignoring_case(problem_place(problem), sought) ||
        contains_ignoring_case(problem->message, sought) || contains_ignoring_case(problem_summary(problem), sought))
        return true;
    const struct ns *named =
        forest_namespace(forest, contains_ignoring_case(ACTIVITIES_HALTED, sought) ? problem->namespace : sought);
    return named && problem_halts(problem, named);
}

static void select_at(struct problem_list *list, int position)
{
    list->cursor = CLAMP(position, 0, MAX((int)list->listed->len - 1, 0));
    if (list->listed->len)
        text_replace(&list->selected, problem_identity(list->listed->pdata[list->cursor]));
}

/* Starts at the cursor, where it nearly always still is. If it is gone, the cursor stays on its row. */
static int find_selected(const struct problem_list *list)
{
    for (guint i = 0; list->selected && i < list->listed->len; i++) {
        guint position = (i + (guint)list->cursor) % list->listed->len;
        g_autofree char *identity = problem_identity(list->listed->pdata[position]);
        if (same(identity, list->selected))
            return (int)position;
    }
    return list->cursor;
}

static void refresh(struct problem_list *list)
{
    const struct session *session = list->view.app->session;
    if (list->listed && list->listed_for == session_problems_revision(session))
        return;
    g_clear_pointer(&list->listed, g_ptr_array_unref);
    list->listed = g_ptr_array_new();
    list->listed_for = session_problems_revision(session);
    list->name_width = (int)strlen("PROBLEM");
    list->place_width = (int)strlen("NAMESPACE");
    EACH_ITEM (struct diagnostic, problem, session_problems(session)) {
        list->name_width = MAX(list->name_width, (int)strlen(problem->code->name));
        list->place_width = MAX(list->place_width, (int)strlen(problem_place(problem)));
        if (matches(problem, session_forest(session), list->sought))
            g_ptr_array_add(list->listed, problem);
    }
    select_at(list, find_selected(list));
}

static const struct diagnostic *selected(const struct view *view)
{
    struct problem_list *list = (struct problem_list *)view;
    refresh(list);
    return item_at(list->listed, (guint)list->cursor);
}

static struct page *explanation(const struct problem_list *list, const struct diagnostic *problem)
{
    const struct app *app = list->view.app;
    struct source shown = *app->session->source; /* a fix is worked out on the forest that has the problem */
    shown.forest = (struct forest *)session_forest(app->session);
    struct page *page = page_new();
    g_autofree char *message = problem_sentence(problem->message, shown.forest);
    page_line(page, ROLE_TEXT, "%s", message);
    if (problem->object && problem->object->file && !shown.is_demo)
        page_add(page, ROLE_INFO, " %s:%d", problem->object->file, problem->object->line);
    if (!problem->advice)
        return page;
    g_autofree char *advice = problem_sentence(problem->advice, shown.forest);
    g_autofree char *command = problem_command(problem, &shown);
    const char *key = problem->fix == FIX_NONE ? NULL : fix_key(app, "Enter");
    page_line(page, key ? ROLE_KEY : ROLE_DIM, "%s", key ? key : "Fix:");
    page_cell(page, ROLE_TEXT, "%s", advice);
    if (command) {
        page_line(page, ROLE_DIM, "%s", "");
        page_cell(page, ROLE_DIM, "%s", command);
    }
    return page;
}

static void draw_row(const struct problem_list *list, int position, struct pen pen, int place_width)
{
    const struct diagnostic *problem = list->listed->pdata[position];
    enum level level = problem->code->level;
    g_autofree char *place = text_abridge(problem_place(problem), place_width);
    if (position == list->cursor)
        pen_highlight(&pen, ROLE_CURSOR);
    pen_column(&pen, 3 + list->name_width + GAP, level_role(level), " %s %s", level_glyph(level), problem->code->name);
    pen_column(&pen, place_width + 1, ROLE_TEXT, "%s", place);
    pen_column(&pen, AFFECTS_WIDTH + GAP, ROLE_DIM, "%*u", AFFECTS_WIDTH, problem->affected);
    pen_put(&pen, ROLE_TEXT, "%s", problem_summary(problem));
}

static void draw_table(struct problem_list *list, struct rect area)
{
    int count = (int)list->listed->len;
    int place_room = area.width - (3 + list->name_width + GAP) - 1 - AFFECTS_WIDTH - GAP - CAUSE_MIN_WIDTH;
    int place_width = MIN(list->place_width, MAX(place_room, (int)strlen("NAMESPACE")));
    struct pen heading = pen_at(rect_take_top(&area, 1), 0);
    list->rows = area;
    list->top = CLAMP(list->top, list->cursor - area.height + 1, list->cursor);
    list->top = CLAMP(list->top, 0, MAX(count - area.height, 0));
    pen_put(&heading, ROLE_TITLE, "   %-*s%-*s AFFECTS  CAUSE", list->name_width + GAP, "PROBLEM", place_width,
            "NAMESPACE");
    pen_put_scroll_position(&heading, list->top, area.height, list->cursor, count);
    for (int row = 0; row < area.height && list->top + row < count; row++)
        draw_row(list, list->top + row, pen_at(area, row), place_width);
}

static void draw_empty(const struct problem_list *list, struct rect area)
{
    struct pen pen = pen_at(rect_with_margin(area), 0);
    const GPtrArray *all = session_problems(list->view.app->session);
    if (!all)
        pen_put(&pen, ROLE_DIM, "The namespaces have not loaded yet.");
    else if (all->len)
        pen_put(&pen, ROLE_DIM, "Nothing matches \"%s\".", list->sought);
    else
        pen_put(&pen, ROLE_OK, "✓ No problems were found.");
}

static void draw(struct view *view, struct rect area)
{
    struct problem_list *list = (struct problem_list *)view;
    const struct diagnostic *problem = selected(view);
    g_autofree char *title = g_strconcat("Problems", list->sought ? "  /" : NULL, list->sought, NULL);
    canvas_focus_rule(rect_take_top(&area, 1), title);
    g_autoptr(page) caveats = page_new();
    page_caveats(caveats, session_forest(view->app->session));
    int spare = problem ? area.height / 4 : area.height - 2;
    page_draw(caveats, rect_with_margin(rect_take_bottom(&area, MIN(page_height(caveats, area.width - 2), spare))));
    if (!problem) {
        list->rows = (struct rect){ 0 };
        draw_empty(list, area);
        return;
    }
    g_autoptr(page) explained = explanation(list, problem);
    int below = MIN(1 + page_height(explained, area.width - 2), area.height * 2 / 3);
    draw_table(list, rect_take_top(&area, MIN(1 + (int)list->listed->len, area.height - below)));
    canvas_rule(rect_take_top(&area, 1), NULL);
    page_draw(explained, rect_with_margin(area));
}

static void seek(struct view *view, const char *text, void *data G_GNUC_UNUSED)
{
    struct problem_list *list = (struct problem_list *)view;
    text_replace(&list->sought, *text ? g_strdup(text) : NULL);
    g_clear_pointer(&list->listed, g_ptr_array_unref);
    list->cursor = 0;
}

static bool take(struct view *view, const struct key *key)
{
    struct problem_list *list = (struct problem_list *)view;
    refresh(list);
    int rows = motion_rows(key, list->rows.height);
    if (rows)
        select_at(list, list->cursor + rows);
    else if (key->code == INPUT_CLICK && rect_holds(list->rows, key->x, key->y))
        select_at(list, list->top + key->y - list->rows.y);
    else if (key->code == INPUT_ESCAPE && list->sought)
        seek(view, "", NULL);
    else
        return false;
    return true;
}

static void clear(struct view *view)
{
    struct problem_list *list = (struct problem_list *)view;
    g_clear_pointer(&list->listed, g_ptr_array_unref);
    g_free(list->sought);
    g_free(list->selected);
}

static void fix(struct view *view)
{
    if (selected(view))
        fix_open(view->app, selected(view));
}

static bool may_fix(const struct view *view)
{
    return selected(view) && fix_is_offered(view->app, selected(view));
}

static void show(struct view *view)
{
    const struct diagnostic *problem = selected(view);
    if (problem && *problem->namespace)
        app_go_to(view->app, problem->namespace);
    else if (problem)
        (problem->object && problem->object->resource == &HNC_CONFIGS ? modes_open : health_open)(view);
}

static void search(struct view *view)
{
    line_ask(view, (struct line_request){ .sign = "/", .verb = "keep", .done = seek, .is_live = true });
}

/* clang-format off */
const struct action problem_actions[] = {
    { "fix", { INPUT_ENTER, 'f' }, "Open the form that fixes the problem, filled in", "fix", .writes = true, .is_offered = may_fix, .run = fix },
    { "show", { 't' }, "Show the namespace in the tree, or else HNC's health or modes", "go to it", .run = show },
    { "search", { '/' }, "Search by problem, namespace or cause", "search", .run = search },
    { 0 },
};
/* clang-format on */

void problems_open(struct view *view)
{
    static const struct view_ops ops = {
        .actions = problem_actions, .draw = draw, .is_list = true, .take = take, .clear = clear
    };
    app_close_lists(view->app);
    app_open_view(view->app, &ops, sizeof(struct problem_list));
}
