/* A change's review, its confirmation, and its progress to the end. */
#include "tui/app.h"

#include "client/apply/safeguard.h"
#include "present/draft_file.h"
#include "present/plan_pages.h"
#include "present/recovery_pages.h"
#include "tui/draft_views.h"
#include "tui/editing.h"
#include "tui/editor.h"
#include "tui/prompts.h"
#include "tui/unsaved_steps.h"

enum { GROUPS_OF_A_KIND = 6, LINES_OF_A_KIND_IN_DETAIL = 1000, CHROME_ROWS = 3, NAME_FIELD_WIDTH = 30 };
enum sheet { SHEET_SUMMARY, SHEET_DETAILS, SHEET_PATCH, SHEET_YAML, SHEET_COUNT };

struct review {
    struct view view;
    struct view *form;
    struct job *job;

    guint64 drawn; /* the generation that was last on screen */
    enum sheet sheet;
    struct pager pager;
    guint64 built_for;
    struct editor typed;
    bool shows_only; /* a draft that cannot be run from here */
    bool has_shown_result;
    bool has_accepted_no_writes;
};

static void add_summary(struct page *page, const struct review *review)
{
    const struct run *run = review->job->run;
    const struct safeguard *safeguard = run->safeguard;
    if (safeguard->backup)
        page_backup(page, safeguard->backup);
    if (run->attempts || run->phase == RUN_OVER || !run->plan) {
        page_outcome(page, run);
        return;
    }
    if (run->replanned)
        page_line(page, ROLE_WARNING, "The cluster changed after your review, and nothing was written. It is now:");
    page_new_items(page, run);
    page_verdict(page, run);
    page_findings(page, run->plan);
    g_autofree char *loss_warning = irreversible_loss_warning(run);
    if (loss_warning)
        page_line(page, ROLE_ERROR, "%s", loss_warning);
    if (safeguard->backup_path && !safeguard->backup)
        page_line(page, ROLE_TEXT, "A backup is saved first, in %s; it holds Secrets.", safeguard->backup_path);
    if (run_is_needless_undo(run))
        page_line(page, ROLE_TEXT, "It now counts as undone, so u goes further back.");
    page_gap(page);
    page_summary(page, run->plan, GROUPS_OF_A_KIND);
    if (run->safeguard->inventory) {
        page_heading(page, "What goes with it");
        page_inventory(page, run->safeguard->inventory, GROUPS_OF_A_KIND);
    }
    page_steps(page, run);
}

static void add_details(struct page *page, const struct run *run)
{
    page_effects(page, run->plan->effects);
    if (run->safeguard->inventory) {
        page_heading(page, "What goes with it");
        page_inventory(page, run->safeguard->inventory, LINES_OF_A_KIND_IN_DETAIL);
    }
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
        add_details(page, run);
    else if (sheet == SHEET_PATCH)
        page_requests(page, run->plan);
    else
        page_verbatim(page, ROLE_TEXT, yaml);
    pager_show(&review->pager, page);
    review->built_for = run->revision;
}

static bool asks(const struct review *review)
{
    return run_takes_confirmation(review->job->run);
}

static bool is_running(const struct review *review)
{
    return review->job->run->confirmed && review->job->run->phase != RUN_OVER;
}

static bool asks_for_name(const struct review *review)
{
    return asks(review) && plan_needs_typed_name(review->job->run->plan);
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
    canvas_rule(rect_take_top(&area, 1), run->title);
    area = rect_with_margin(area);
    struct pen pen = pen_at(rect_take_bottom(&area, 1), 0);
    rect_take_bottom(&area, pager_height(&review->pager, area.width) < area.height);
    pager_draw(&review->pager, area, false);
    review->drawn = run->generation;
    if (run->agreed) {
        pen_put(&pen, ROLE_DIM, "Confirmed; it is written once the server agrees.");
    } else if (is_running(review) && run->safeguard->backup_path && !safeguard_saved_backup(run)) {
        pen_put(&pen, ROLE_DIM, "Confirmed; it is written once the backup is saved.");
    } else if (is_running(review) && run->phase == RUN_PREPARING && run->safeguard->inventory) {
        pen_put(&pen, ROLE_DIM, "Confirmed; checking that nothing has been added.");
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
    if (review->drawn != run->generation) {
        app_say(review->view.app, ROLE_WARNING,
                "that was typed before this review was on screen; read it, then confirm");
    } else if (session_is_writing(review->view.app->session)) {
        app_say(review->view.app, ROLE_WARNING, "another change is still being written");
    } else {
        review->sheet = SHEET_SUMMARY;
        run_confirm(run, review->drawn);
    }
}

static bool offers_backup(const struct review *review)
{
    return asks(review) && safeguard_offers_backup(review->job->run);
}

static void take_backup_path(struct view *view, const char *text, void *data G_GNUC_UNUSED)
{
    struct review *review = (struct review *)view;
    g_autoptr(GError) error = NULL;
    g_autofree char *typed = typed_path(text);
    g_autofree char *path = g_canonicalize_filename(typed, NULL);
    if (backup_check_path(typed, &error))
        safeguard_set_backup(review->job->run, path);
    else
        app_say(view->app, ROLE_ERROR, "%s", error->message);
    refresh_page(review, true);
}

static void toggle_backup(struct review *review)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *time = g_date_time_format(now, "%Y%m%d-%H%M%S");
    g_autofree char *name = g_strdup_printf("~/forester-backup-%s.yaml", time);
    if (!review->job->run->safeguard->backup_path)
        line_ask(&review->view, (struct line_request){ "Back up to: ", name, "  a new file; it will hold Secrets",
                                                       "choose", .done = take_backup_path });
    safeguard_set_backup(review->job->run, NULL);
    refresh_page(review, true);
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
    bool may_be_name = !review->shows_only && (is_typing || !run->plan || review->typed.text->len);
    if (key->code == INPUT_ESCAPE || (!may_be_name && (key->code == 'q' || key->code == 'n'))) {
        close_review(review);
    } else if (key->code == 's' && is_running(review)) {
        run_interrupt(review->job->run);
    } else if (key->code == 's' && review->job->runs_draft && !may_be_name) {
        close_review(review);
        draft_save_as(app_top_view(view->app), NULL, NULL);
    } else if (key->code == INPUT_TAB || key->code == INPUT_BACK_TAB) {
        review->sheet = (review->sheet + (key->code == INPUT_TAB ? 1 : SHEET_COUNT - 1)) % SHEET_COUNT;
        pager_rewind(&review->pager);
        refresh_page(review, true);
    } else if (key->code == CONTROL('o') && offers_backup(review)) {
        toggle_backup(review);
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
    if (run->phase == RUN_REVIEW && !run->plan->writes->len && !review->shows_only && !review->has_accepted_no_writes) {
        review->has_accepted_no_writes = true;
        run_accept_no_writes(review->job->run);
    }
    if (run->phase == RUN_OVER && run->end == RUN_SUCCEEDED && review->job->announced) {
        if (!review->has_shown_result)
            EACH_ITEM (const struct step, step, run->steps)
                app_show_result(view->app, step->change);
        review->has_shown_result = true;
        if (!run->safeguard->backup) /* how to restore it is to be read first */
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
#define OTHER_HINTS "Tab", "details, patch, YAML", "^Y", "copy manifests", "Esc", "back", NULL
    static const char *const with_backup[2][2][11] = {
        { { "y", "apply", "^O", "back up first", OTHER_HINTS }, { "y", "apply", "^O", "no backup", OTHER_HINTS } },
        { { "Enter", "confirm", "^O", "back up first", OTHER_HINTS },
          { "Enter", "confirm", "^O", "no backup", OTHER_HINTS } },
    };
    static const char *const running[] = { "s", "stop between steps", "Esc", "go on in the background", NULL };
    static const char *const shown[] = { "s", "save", "Tab", "details, patch, YAML", "Esc", "back", NULL };
    static const char *const ended[] = { "Esc", "back", NULL };
    const struct review *review = (struct review *)view;
    if (offers_backup(review))
        return with_backup[asks_for_name(review)][review->job->run->safeguard->backup_path != NULL];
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
}

static struct review *review_new(struct app *app, struct run_request request)
{
    static const struct view_ops ops = { .draw = draw,
                                         .panel_height = panel_height,
                                         .takes_text = true,
                                         .take = take,
                                         .update = update,
                                         .hints = hints,
                                         .clear = clear };
    g_autoptr(GError) error = NULL;
    request.journal = app->session->journal;
    struct run *run = run_start(app->session->source, request, &error);
    if (!run) {
        app_say(app, ROLE_WARNING, "%s", error->message);
        return NULL;
    }
    struct review *review = app_open_view(app, &ops, sizeof *review);
    review->job = session_add_job(app->session, run);
    editor_init(&review->typed, NULL);
    refresh_page(review, true);
    return review;
}

void review_start(struct app *app, struct run_request request)
{
    review_new(app, request);
}

void review_open(struct app *app, const struct change *change, struct view *form)
{
    g_autoptr(GPtrArray) steps = steps_of(change);
    review_new(app, (struct run_request){ .steps = steps })->form = form;
}

void review_open_draft(struct app *app)
{
    const struct draft *draft = app->session->draft;
    bool runs = source_runs_drafts(draft->source);
    struct review *review =
        review_new(app, (struct run_request){ draft->steps, .is_draft = true, .local_only = !runs });
    review->job->runs_draft = true;
    review->shows_only = !runs;
    refresh_page(review, true);
}
