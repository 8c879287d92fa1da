/* A draft's steps: a pane beside the tree, and a view once the user goes into it. */
#include "tui/app.h"

#include "client/config/command_line.h"
#include "present/plan_pages.h"
#include "tui/draft_views.h"
#include "tui/views.h"

enum { STEPS_AROUND = 60, FINDINGS_OF_A_STEP = 3, EFFECTS_OF_A_STEP = 200, CHROME_ROWS = 2 };

static void add_progress(struct page *page, const struct planned_step *step, const struct run *run)
{
    if (!run || !step || step->refused || !step->write_count)
        return;
    if (run_count_written(run, step->first_write, step->write_count) == step->write_count)
        page_add(page, ROLE_OK, "  ✓ written");
    else if (run->phase == RUN_WRITING && run->position >= step->first_write)
        page_add(page, ROLE_TEXT, "  … writing");
}

static void add_findings(struct page *page, const GPtrArray *findings, guint most)
{
    for (guint i = 0; findings && i < MIN(findings->len, most); i++) {
        const struct diagnostic *finding = findings->pdata[i];
        page_remark(page, finding_role(finding), "%s %s", level_glyph(finding->code->level), finding->message);
    }
    if (findings && findings->len > most)
        page_remark(page, ROLE_WARNING, "… and %u more", findings->len - most);
}

/* There is little room beside the tree, so the other steps only count their findings. */
static void count_findings(struct page *page, const GPtrArray *findings)
{
    guint overwrites = 0;
    EACH_ITEM (const struct diagnostic, finding, findings)
        overwrites += finding->code == &CODE_OVERWRITE;
    if (overwrites)
        page_add(page, ROLE_ERROR, "  ! overwrites %u", overwrites);
    if (findings && findings->len > overwrites)
        page_add(page, ROLE_WARNING, "  ! %u warning%s", findings->len - overwrites,
                 plural(findings->len - overwrites));
}

static void add_effects(struct page *page, const GPtrArray *effects)
{
    for (guint i = 0; i < MIN(effects->len, EFFECTS_OF_A_STEP); i++) {
        const struct effect *effect = effects->pdata[i];
        g_autofree char *text = effect_text(effect);
        page_remark(page, ROLE_DIM, "%s%s%s", effect->namespace, *effect->namespace ? ": " : "", text);
    }
    if (effects->len > EFFECTS_OF_A_STEP)
        page_remark(page, ROLE_DIM, "… and %u more", effects->len - EFFECTS_OF_A_STEP);
}

/* The step that must be in view. */
static guint current_step(const struct app *app)
{
    const struct draft *draft = app->session->draft;
    const struct run *run = session_draft_run(app->session);
    if (app->steps.focused)
        return app->steps.cursor;
    if (run)
        return run_current_step(run) - 1;
    return (draft_refused_step(draft) ? draft_refused_step(draft) : draft->steps->len) - 1;
}

/* Only the steps near that one, as there may be thousands. */
static void add_steps(struct page *page, const struct app *app)
{
    const struct draft *draft = app->session->draft;
    const struct run *run = session_draft_run(app->session);
    const struct plan *plan = run ? run->plan : draft->plan;
    g_autoptr(GPtrArray) findings = plan_findings_by_step(plan);
    guint current = current_step(app);
    guint first = current - MIN(current, STEPS_AROUND);
    for (guint i = first; i < MIN(current + STEPS_AROUND, draft->steps->len); i++) {
        const struct planned_step *step = item_at(plan->steps, i);
        bool is_unfolded = app->steps.focused && app->steps.unfolded;
        page_draft_step(page, plan, i, draft_change_at(draft, i));
        add_progress(page, step, run);
        if (i != current) {
            count_findings(page, step && !step->refused ? item_at(findings, i) : NULL);
            continue;
        }
        page_link(page, "current");
        add_findings(page, item_at(findings, i), is_unfolded ? G_MAXUINT : FINDINGS_OF_A_STEP);
        if (is_unfolded && step && !step->refused)
            add_effects(page, step->effects);
    }
}

static void refresh_page(struct app *app, bool forced)
{
    struct steps_pane *pane = &app->steps;
    const struct draft *draft = app->session->draft;
    const struct run *run = session_draft_run(app->session);
    guint64 revision = session_revision(app->session) + (run ? run->revision : 0);
    if (!forced && pane->pager.page && pane->shown_revision == revision)
        return;
    struct page *page = page_new();
    pane->cursor = MIN(pane->cursor, MAX(draft->steps->len, 1) - 1);
    if (draft->steps->len)
        add_steps(page, app);
    else
        page_line(page, ROLE_DIM, "Each change now becomes a step. Nothing is written until you review the draft.");
    pager_show(&pane->pager, page);
    pane->shown_revision = revision;
}

static void put_total(struct pen pen, const struct draft *draft)
{
    const struct plan *plan = draft->plan;
    if (draft_refused_step(draft)) {
        pen_put(&pen, ROLE_ERROR, "✗ Step %u is refused. The tree shows the steps before it.", plan->steps->len);
        return;
    }

    if (plan->deleted->len)
        pen_put(&pen, ROLE_ERROR, "%u to delete · ", plan->deleted->len);
    if (plan->overwrites)
        pen_put(&pen, ROLE_ERROR, "%u to overwrite · ", plan->overwrites);
    pen_put(&pen, ROLE_TEXT, "%u namespace%s affected", draft->affected, plural(draft->affected));
    if (plan->access->len)
        pen_put(&pen, ROLE_TEXT, " · access changes");
}

int steps_height(struct app *app, int width)
{
    refresh_page(app, false);
    return pager_height(&app->steps.pager, width - 2) + CHROME_ROWS;
}

void steps_draw(struct app *app, struct rect area)
{
    const struct draft *draft = app->session->draft;
    g_autofree char *title = g_strconcat("Draft", draft->path ? " " : "", draft->path ? draft->path : "",
                                         draft->is_unsaved ? " (unsaved)" : "", NULL);
    refresh_page(app, false);
    canvas_rule(rect_take_top(&area, 1), title);
    area = rect_with_margin(area);
    if (draft->plan)
        put_total(pen_at(rect_take_bottom(&area, 1), 0), draft);
    app->steps.pager.is_excerpt = true;
    pager_draw(&app->steps.pager, area, app->steps.focused);
}

static void draw(struct view *view, struct rect area)
{
    browser_draw_panes(view->app, area, false, false);
}

static void go_to_step(struct app *app, gint64 index)
{
    const struct draft *draft = app->session->draft;
    app->steps.cursor = (guint)CLAMP(index, 0, (gint64)MAX(draft->steps->len, 1) - 1);
    app->steps.pager.scrolled_away = false;
    const struct change *step = draft_change_at(draft, app->steps.cursor);
    if (step && step->namespace)
        tree_reveal(app->tree, step->namespace);
    refresh_page(app, true);
}

static bool take(struct view *view, const struct key *key)
{
    struct steps_pane *pane = &view->app->steps;
    int rows = motion_rows(key, pane->pager.area.height);
    if (rows && pane->unfolded && ABS(rows) > 1) {
        pane->pager.top += rows;
        pane->pager.scrolled_away = true;
    } else if (rows) {
        go_to_step(view->app, (gint64)pane->cursor + rows);
    }
    return rows != 0;
}

static void shift(struct app *app, int by)
{
    gint64 to = (gint64)app->steps.cursor + by;
    if (to < 0 || to >= app->session->draft->steps->len)
        return;
    draft_shift(app->session->draft, app->steps.cursor, (guint)to);
    go_to_step(app, to);
}

static void shift_up(struct view *view)
{
    shift(view->app, -1);
}

static void shift_down(struct view *view)
{
    shift(view->app, 1);
}

static void drop(struct view *view)
{
    struct app *app = view->app;
    g_autofree char *words = step_words(draft_change_at(app->session->draft, app->steps.cursor));
    app_say(app, ROLE_TEXT, "Removed step %u: %s", app->steps.cursor + 1, words);
    draft_drop(app->session->draft, app->steps.cursor);
    go_to_step(app, app->steps.cursor);
}

static void toggle_effects(struct view *view)
{
    view->app->steps.unfolded = !view->app->steps.unfolded;
    go_to_step(view->app, view->app->steps.cursor);
}

static bool has_steps(const struct view *view)
{
    return view->app->session->draft && view->app->session->draft->steps->len;
}

static bool update(struct view *view)
{
    view->closed |= !has_steps(view);
    return false;
}

static void clear(struct view *view)
{
    view->app->steps.focused = false;
    pager_clear(&view->app->steps.pager);
}

/* clang-format off */
const struct action step_actions[] = {
    { "effects", { INPUT_ENTER, ' ' }, "Show or hide what the step does; PgUp and PgDn then scroll", "effects", .when = has_steps, .run = toggle_effects },
    { "earlier", { 'K' }, "Move the step up", "up", .writes = true, .when = has_steps, .run = shift_up },
    { "later", { 'J' }, "Move the step down", "down", .writes = true, .when = has_steps, .run = shift_down },
    { "drop", { 'x', INPUT_DELETE }, "Remove the step from the draft", "remove", .writes = true, .when = has_steps, .run = drop },
    { 0 },
};
/* clang-format on */

void steps_open(struct view *view)
{
    static const struct view_ops ops = {
        .actions = step_actions, .draw = draw, .take = take, .update = update, .clear = clear
    };
    struct app *app = view->app;
    if (!has_steps(view)) {
        app_say(app, ROLE_TEXT, "The draft has no steps yet. Make a change to add one.");
    } else if (view->ops == &ops) {
        view->closed = true;
    } else if (!app->steps.focused) {
        guint current = current_step(app);
        app_show_tree(app);
        app_open_view(app, &ops, sizeof(struct view));
        app->steps.focused = true;
        go_to_step(app, current);
    }
}
