/* A change's review, its confirmation, and its progress to the end. */
#include "tui/app.h"

#include "present/draft_file.h"
#include "present/plan_pages.h"
#include "tui/editor.h"

enum { GROUPS_OF_A_KIND = 6, CHROME_ROWS = 3, NAME_FIELD_WIDTH = 30 };
enum sheet { SHEET_SUMMARY, SHEET_DETAILS, SHEET_PATCH, SHEET_YAML, SHEET_COUNT };

struct review {
    struct view view;
    struct view *form;
    struct job *job;
    char *title;
    GStrv cautions; /* set for an undo */
    guint64 drawn;  /* the edition that was last on screen */
    enum sheet sheet;
    struct pager pager;
    guint64 built_for;
    struct editor typed;
    bool shows_only; /* a draft that cannot be run from here */
    guint64 agreed;  /* the edition that was confirmed ahead of the dry run, or 0 */
};

static void add_summary(struct page *page, const struct review *review)
{
    const struct run *run = review->job->run;
    if (run->attempts || run->phase == RUN_OVER || !run->plan) {
        page_outcome(page, run);
        return;
    }
    if (run->replanned)
        page_line(page, ROLE_WARNING, "The cluster changed after your review, and nothing was written. It is now:");
    page_verdict(page, run);
    page_findings(page, run->plan);
    for (char **caution = review->cautions; caution && *caution && plan_allowed(run->plan); caution++) {
        page_line(page, ROLE_WARNING, "!");
        page_cell(page, ROLE_WARNING, "%s", *caution);
    }
    page_gap(page);
    page_summary(page, run->plan, GROUPS_OF_A_KIND);
    page_steps(page, run);
}

static void refresh_page(struct review *review, bool forced)
{
    const struct run *run = review->job->run;
    if (!forced && review->built_for == run->revision)
        return;
    struct page *page = page_new();
    enum sheet sheet = run->plan && plan_allowed(run->plan) ? review->sheet : SHEET_SUMMARY;
    g_autofree char *yaml = sheet == SHEET_YAML ? plan_yaml(run->plan, run->source->forest) : NULL;
    if (sheet == SHEET_SUMMARY)
        add_summary(page, review);
    else if (sheet == SHEET_DETAILS)
        page_effects(page, run->plan->effects);
    else if (sheet == SHEET_PATCH)
        page_requests(page, run->plan);
    else
        page_verbatim(page, ROLE_TEXT, yaml);
    pager_show(&review->pager, page);
    review->built_for = run->revision;
}

static bool asks(const struct review *review)
{
    const struct run *run = review->job->run;
    return !review->shows_only && (run_can_confirm(run) || (run->phase == RUN_CHECKING && plan_allowed(run->plan)));
}

static bool is_running(const struct review *review)
{
    return review->job->run->confirmed && review->job->run->phase != RUN_OVER;
}

static bool asks_for_name(const struct review *review)
{
    return asks(review) && plan_destroys(review->job->run->plan);
}

static int panel_height(struct view *view, struct rect area)
{
    struct review *review = (struct review *)view;
    refresh_page(review, false);
    return MAX(pager_height(&review->pager, area.width - 2), 3) + CHROME_ROWS;
}

static void draw_sheets(const struct review *review, struct pen pen)
{
    static const char *const names[] = { "Summary", "Details", "Patch", "YAML" };
    pen.x = MAX(pen.x, pen.end - (int)strlen("Summary  Details  Patch  YAML"));
    for (enum sheet sheet = 0; sheet < SHEET_COUNT; sheet++) {
        pen_put(&pen, sheet == review->sheet ? ROLE_MATCH : ROLE_DIM, "%s", names[sheet]);
        pen.x += 2;
    }
}

static void draw(struct view *view, struct rect area)
{
    struct review *review = (struct review *)view;
    const struct run *run = review->job->run;
    canvas_rule(rect_take_top(&area, 1), review->title);
    area = rect_with_margin(area);
    struct pen pen = pen_at(rect_take_bottom(&area, 1), 0);
    rect_take_bottom(&area, pager_height(&review->pager, area.width) < area.height);
    pager_draw(&review->pager, area, false);
    review->drawn = run->edition;
    if (review->agreed) {
        pen_put(&pen, ROLE_DIM, "Confirmed; it is written once the server agrees.");
    } else if (asks_for_name(review)) {
        pen_put(&pen, ROLE_TITLE, "Type %s to confirm: ", plan_confirmation(run->plan));
        editor_draw(&review->typed, &pen, CLAMP((int)strlen(plan_confirmation(run->plan)) + 4, 12, NAME_FIELD_WIDTH),
                    ROLE_FIELD, true);
    } else if (asks(review)) {
        pen_put(&pen, ROLE_TITLE, "Press y to apply it%s.", run->source->is_cluster ? "" : " in memory");
    } else if (review->shows_only) {
        pen_put(&pen, ROLE_TITLE, "It cannot be run %s; s saves it.",
                run->source->read_only ? "read-only" : "on files");
    }
    if (run->plan && plan_allowed(run->plan) && run->plan->writes->len && pen.end - pen.x > 30)
        draw_sheets(review, pen);
}

static void confirm(struct review *review)
{
    struct run *run = review->job->run;
    editor_set(&review->typed, "");
    review->agreed = 0;
    if (review->drawn != run->edition) {
        app_say(review->view.app, ROLE_WARNING,
                "that was typed before this review was on screen; read it, then confirm");
    } else if (session_is_writing(review->view.app->session)) {
        app_say(review->view.app, ROLE_WARNING, "another change is still being written");
    } else if (run->phase == RUN_CHECKING) {
        review->agreed = run->edition;
    } else {
        review->sheet = SHEET_SUMMARY;
        review->job->was_confirmed = true;
        run_confirm(run, review->drawn);
    }
}

static void close_review(struct review *review)
{
    const struct run *run = review->job->run;
    bool went_ahead = run->phase == RUN_OVER ? run_count_attempts(run, ATTEMPT_DONE) > 0 : run->confirmed;
    review->view.closed = true;
    if (review->form && went_ahead)
        review->form->closed = true;
}

static void take_answer(struct review *review, const struct key *key)
{
    const struct plan *plan = review->job->run->plan;
    if (!asks_for_name(review)) {
        if (key->code == 'y')
            confirm(review);
        else if (key->code == INPUT_ENTER)
            app_say(review->view.app, ROLE_TEXT, "Enter does not confirm: press y, or Esc to go back");
    } else if (key->code != INPUT_ENTER) {
        editor_take(&review->typed, key);
    } else if (same(review->typed.text->str, plan_confirmation(plan))) {
        confirm(review);
    } else {
        app_say(review->view.app, ROLE_WARNING, "type exactly %s, then Enter; Esc goes back", plan_confirmation(plan));
    }
}

static bool take(struct view *view, const struct key *key)
{
    struct review *review = (struct review *)view;
    const struct run *run = review->job->run;
    bool is_typing = asks_for_name(review) && (key_is_text(key) || key->code == INPUT_HOME || key->code == INPUT_END);
    /* The letters of a name, typed early or to a review that has just been refused, must not spill into the tree. */
    bool may_be_name = is_typing || !run->plan || review->typed.text->len;
    if (key->code == INPUT_ESCAPE || (!may_be_name && (key->code == 'q' || key->code == 'n'))) {
        close_review(review);
    } else if (key->code == 's' && is_running(review)) {
        run_interrupt(review->job->run);
    } else if (key->code == 's' && run->options.is_draft && !may_be_name) {
        close_review(review);
        draft_save_as(app_top_view(view->app), NULL, NULL);
    } else if (key->code == INPUT_TAB || key->code == INPUT_BACK_TAB) {
        review->sheet = (review->sheet + (key->code == INPUT_TAB ? 1 : SHEET_COUNT - 1)) % SHEET_COUNT;
        pager_rewind(&review->pager);
        refresh_page(review, true);
    } else if (key->code == CONTROL('y') && run->plan && plan_allowed(run->plan)) {
        g_autofree char *yaml = plan_yaml(run->plan, run->source->forest);
        app_copy(view->app, yaml, "the manifests");
    } else if ((is_typing || !pager_take(&review->pager, key)) && asks(review)) {
        take_answer(review, key);
    }
    return true;
}

static bool update(struct view *view)
{
    struct review *review = (struct review *)view;
    const struct run *run = review->job->run;
    if (review->agreed && run->phase > RUN_CHECKING) {
        /* What was agreed to stands only if the server had nothing to add. */
        if (run_can_confirm(run) && review->agreed == run->edition)
            confirm(review);
        review->agreed = 0;
        return true;
    }
    if (run->phase == RUN_REVIEW && run->lag && !review->shows_only && run->source->is_cluster) {
        review->job->was_confirmed = true; /* there is nothing to write, only HNC to wait for */
        run_await_hnc(review->job->run);
    }
    if (run->phase == RUN_OVER && run->end == RUN_SUCCEEDED && review->job->announced) {
        app_show_result(view->app, run->change);
        close_review(review);
    }
    return false;
}

static const char *const *hints(struct view *view)
{
    static const char *const by_key[] = { "y",   "apply", "Tab", "details, patch, YAML", "^Y", "copy manifests",
                                          "Esc", "back",  NULL };
    static const char *const by_name[] = { "Enter", "confirm", "Tab", "details, patch, YAML", "^Y", "copy manifests",
                                           "Esc",   "back",    NULL };
    static const char *const running[] = { "s", "stop before the next write", "Esc", "go on in the background", NULL };
    static const char *const shown[] = { "s", "save", "Tab", "details, patch, YAML", "Esc", "back", NULL };
    static const char *const ended[] = { "Esc", "back", NULL };
    const struct review *review = (struct review *)view;
    if (asks(review))
        return asks_for_name(review) ? by_name : by_key;
    if (is_running(review))
        return running;
    return review->shows_only ? shown : ended;
}

static void clear(struct view *view)
{
    struct review *review = (struct review *)view;
    review->job->on_screen = false;
    pager_clear(&review->pager);
    editor_clear(&review->typed);
    g_strfreev(review->cautions);
    g_free(review->title);
}

static struct review *review_new(struct app *app, const struct change *change, struct run_options options)
{
    static const struct view_ops ops = { .draw = draw,
                                         .panel_height = panel_height,
                                         .takes_text = true,
                                         .take = take,
                                         .update = update,
                                         .hints = hints,
                                         .clear = clear };
    struct review *review = app_open_view(app, &ops, sizeof *review);
    review->job = session_start_job(app->session, change, options);
    editor_init(&review->typed, NULL);
    return review;
}

void review_open(struct app *app, const struct change *change, struct view *form, GStrv cautions)
{
    struct review *review = review_new(app, change, (struct run_options){ 0 });
    g_autofree char *title = change_title(change);
    review->title = g_strconcat(cautions ? "To undo the last change: " : "", title, NULL);
    review->form = form;
    review->cautions = g_strdupv(cautions);
    review->job->undoes = cautions != NULL;
    refresh_page(review, true);
}

void review_open_draft(struct app *app)
{
    const struct draft *draft = app->session->draft;
    g_autoptr(change) steps = steps_join(draft->steps);
    g_autofree char *progress = draft_progress_path(steps, draft->source);
    bool runs = source_runs_drafts(draft->source);
    struct review *review = review_new(
        app, steps, (struct run_options){ .is_draft = true, .local_only = !runs, .progress_file = progress });
    review->title = g_strdup(draft->plan->title);
    review->shows_only = !runs;
    refresh_page(review, true);
}
