#include "tui/frame.h"

#include "present/plan_pages.h"
#include "present/problems_page.h"
#include "present/text.h"
#include "tui/dispatch.h"
#include "tui/fixes.h"
#include "tui/header.h"
#include "tui/views.h"

enum { FEWEST_COLUMNS = 80, FEWEST_ROWS = 24, MOST_MESSAGE_ROWS = 4 };

static void put_hint(struct pen *pen, int reserved, const char *keys, const char *word)
{
    if (pen->x + text_width(keys) + 1 + text_width(word) + 2 > pen->end - reserved)
        return;
    pen_put(pen, ROLE_KEY, " %s", keys);
    pen_put(pen, ROLE_TEXT, " %s ", word);
}

static bool is_shadowed(const struct action *action, const GPtrArray *actions)
{
    for (guint i = 0; actions->pdata[i] != action; i++)
        if (key_is_among(action->keys[0], ((const struct action *)actions->pdata[i])->keys))
            return true;
    return false;
}

static bool is_global(const struct action *action)
{
    const struct action *global = global_actions;
    while (global->name && global != action)
        global++;
    return global == action;
}

static void put_action_hints(struct pen *pen, int reserved, struct view *view, bool with_global)
{
    g_autoptr(GPtrArray) actions = view_actions(view);
    EACH_ITEM (const struct action, action, actions) {
        if (!action->hint || action_why_unavailable(action, view) || is_shadowed(action, actions) ||
            (is_global(action) && !with_global && !key_is_among('/', action->keys)) ||
            (action->is_offered && !action->is_offered(view)))
            continue;
        g_autoptr(GString) key = g_string_new(NULL);
        key_append_name(key, action->keys[0]);
        g_string_replace(key, "Ctrl-", "^", 1);
        put_hint(pen, reserved, key->str, action->hint);
    }
}

static void draw_hints(struct app *app, struct rect area)
{
    struct view *view = app_top_view(app);
    struct pen pen = pen_at(area, 0);
    if (view->ops->hints) {
        for (const char *const *hint = view->ops->hints(view); *hint; hint += 2)
            put_hint(&pen, 0, hint[0], hint[1]);
        return;
    }
    bool at_tree = view == app->views->pdata[0];
    int reserved = (int)strlen(" ? help  q quit ");
    put_action_hints(&pen, reserved, view, at_tree);
    put_hint(&pen, 0, "?", "help");
    put_hint(&pen, 0, "q", at_tree ? "quit" : "back");
}

static void add_job_progress(struct page *page, const struct run *run)
{
    g_autofree char *progress = run_progress_text(run);
    page_line(page, ROLE_TEXT, "… %s: %s", run->plan->title, progress);
    page_add(page, ROLE_DIM, "  :stop stops it");
}

/* `place` is NULL when it goes without saying. */
static void add_problem(struct page *page, const struct diagnostic *problem, const char *place, const char *key,
                        const char *verb)
{
    page_line(page, level_role(problem->code->level), "%s %s%s%s", level_glyph(problem->code->level),
              problem->code->name, place ? " in " : "", place ? place : "");
    page_add(page, ROLE_TEXT, "  %s", problem_summary(problem));
    if (key) {
        page_add(page, ROLE_KEY, "  %s", key);
        page_add(page, ROLE_TEXT, " %s", verb);
    }
}

/* Without the details beside the tree, this line explains the row under the cursor. */
static bool add_explanation(struct page *page, struct app *app)
{
    const struct row *row = tree_cursor(app->tree);
    if (app->wall || app->detail.area.width || !row || row->is_deleted || row->severity == SEVERITY_NONE)
        return false;
    g_autoptr(GPtrArray) problems = problems_of_row(session_problems(app->session), row);
    const struct diagnostic *problem = item_at(problems, 0);
    if (problem)
        add_problem(page, problem, same(problem->namespace, row->ns->name) ? NULL : problem->namespace,
                    problem->fix == FIX_NONE ? NULL : fix_key(app, "f"), "fix");
    return problem != NULL;
}

/* Errors of HNC itself have no row in the tree. */
static bool add_error_of_hnc(struct page *page, const struct session *session)
{
    EACH_ITEM (const struct diagnostic, problem, session->problems.found) {
        if (!*problem->namespace && problem->code->level == LEVEL_ERROR) {
            add_problem(page, problem, NULL, "p", "explain");
            return true;
        }
    }
    return false;
}

static const char *missing_root(const struct session *session)
{
    for (char **root = session->roots; session->source->has_tree && root && *root; root++)
        if (!forest_namespace(session->source->forest, *root))
            return *root;
    return NULL;
}

static void add_status(struct page *page, struct app *app)
{
    const struct session *session = app->session;
    struct tree *tree = app->tree;
    guint marked = g_hash_table_size(tree->marked);
    if (session->source->error && session->source->has_tree) {
        page_line(page, ROLE_TEXT, "%s%s%s", tree->filter ? "/" : "", tree->filter ? tree->filter : "",
                  tree->filter ? "  " : "");
        if (marked)
            page_add(page, ROLE_KEY, "◆ %u marked  ", marked);
        page_add(page, ROLE_ERROR, "%s", session->source->error->message);
    } else if (session_running_job(session) && !session_running_job(session)->on_screen) {
        add_job_progress(page, session_running_job(session)->run);
    } else if (app->views->len > 1) {
        return;
    } else if (tree->filter || marked) {
        tree_sync(tree);
        page_line(page, ROLE_TEXT, "%s%s", tree->filter ? "/" : "", tree->filter ? tree->filter : "");
        if (tree->filter)
            page_add(page, ROLE_DIM, "  %u match%s  ", tree->match_count, tree->match_count == 1 ? "" : "es");
        if (marked)
            page_add(page, ROLE_KEY, "◆ %u marked  ", marked);
        page_add(page, ROLE_DIM, "%s Esc clears.",
                 marked ? "m, e, C, T, Q and ^D apply to all of them." : "X marks them all.");
    } else if (missing_root(session)) {
        page_line(page, ROLE_WARNING, "%s is neither a namespace nor a command. See forester --help.",
                  missing_root(session));
    } else if (!add_explanation(page, app) && !add_error_of_hnc(page, session) && session->lagging) {
        page_line(page, ROLE_WARNING, "HNC has not yet updated %u namespace%s, such as %s", session->lagging,
                  plural(session->lagging), session->lag_example);
    }
}

static struct page *message_page(struct app *app)
{
    struct page *message = page_new();
    if (app->message)
        page_line(message, app->message_role, "%s", app->message);
    else
        add_status(message, app);
    return message;
}

/* How many rows a message needs besides its own line. */
static int extra_rows(struct app *app, const struct page *message, int width)
{
    int most_for_status = app->session->source->error && !app_top_view(app)->ops->panel_height ? 2 : 1;
    int most = app->message ? MOST_MESSAGE_ROWS : most_for_status;
    return CLAMP(page_height(message, width - 2), 1, most) - 1;
}

/* A long message covers the rows above it, so that they do not jump. */
static void draw_message(struct app *app, struct rect area, struct rect above)
{
    g_autoptr(page) message = message_page(app);
    struct rect covered = rect_take_bottom(&above, extra_rows(app, message, area.width));
    covered.height += area.height;
    canvas_fill(covered, ROLE_TEXT);
    page_draw(message, rect_with_margin(covered));
}

/* A list or a panel makes room for a long message instead, because its last rows explain or ask something. */
static struct rect area_of_views(struct app *app, struct rect area)
{
    const struct view_ops *ops = app_top_view(app)->ops;
    g_autoptr(page) message = ops->is_list || ops->panel_height ? message_page(app) : NULL;
    rect_take_bottom(&area, message ? extra_rows(app, message, area.width) : 0);
    return area;
}

static void draw_views(struct app *app, guint index, struct rect area, struct rect message_line)
{
    struct view *view = app->views->pdata[index];
    if (view->ops->on_message_line) {
        draw_views(app, index - 1, area, message_line);
        view->ops->draw(view, message_line);
    } else if (view->ops->panel_height) {
        struct rect panel = rect_take_bottom(&area, view->ops->panel_height(view, area));
        /* A form shows its outcome in the tree, which a list or the details would hide. */
        if (area.height > 2)
            browser_draw_panes(app, area, false, false);
        view->ops->draw(view, panel);
    } else {
        view->ops->draw(view, area);
    }
}

void app_draw(struct app *app)
{
    struct rect screen = canvas_begin();
    app->too_small = screen.width < FEWEST_COLUMNS || screen.height < FEWEST_ROWS;
    if (app->too_small) {
        g_autoptr(page) notice = page_new();
        page_line(notice, ROLE_WARNING, "The terminal is too small: forester needs %dx%d, and this is %dx%d.",
                  FEWEST_COLUMNS, FEWEST_ROWS, screen.width, screen.height);
        page_draw(notice, screen);
    } else {
        header_draw(app->session, rect_take_top(&screen, 1));
        draw_hints(app, rect_take_bottom(&screen, 1));
        struct rect message_line = rect_take_bottom(&screen, 1);
        app->detail.area = (struct rect){ 0 };
        draw_views(app, app->views->len - 1, area_of_views(app, screen), message_line);
        if (!app_top_view(app)->ops->on_message_line)
            draw_message(app, message_line, screen);
        canvas_scroll(app->tree->area, app->tree->top - app->drawn_top);
        app->drawn_top = app->tree->top;
    }
    canvas_end();
}
