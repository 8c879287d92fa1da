/* A change's review, its confirmation, and its progress to the end. */
#include "tui/app.h"

#include "client/apply/safeguard.h"
#include "client/apply/undo.h"
#include "present/draft_file.h"
#include "present/plan_pages.h"
#include "present/recovery_pages.h"
#include "present/text.h"
#include "tui/dispatch.h"
#include "tui/draft_views.h"
#include "tui/editing.h"
#include "tui/editor.h"
#include "tui/prompts.h"
#include "tui/tab_bar.h"
#include "tui/unsaved_steps.h"

enum { FEWEST_PAGE_ROWS = 3, NARROWEST_NAME_FIELD = 12 };
#define STILL_READING "Still reading what this affects. You can confirm when that is done."

enum sheet { SHEET_SUMMARY, SHEET_NAMESPACES, SHEET_REQUESTS, SHEET_YAML, SHEET_COUNT };

struct review {
    struct view view;
    struct view *form;
    struct job *job;

    guint64 drawn; /* the generation that was last on screen */
    enum sheet sheet;
    struct tab_bar tabs;
    struct pager pager;
    struct page *totals;
    struct rect backup_row; /* as last drawn */
    guint64 built_for;
    int summary_height; /* no other tab is lower, so that the tab bar stays in place */
    struct editor typed;
    bool shows_only; /* a draft that cannot be run from here */
    bool has_shown_result;
    bool has_accepted_no_writes;
};

static bool is_under_review(const struct run *run)
{
    return run->plan && !run->attempts && run->phase != RUN_OVER;
}

static void add_summary(struct page *page, const struct run *run)
{
    if (run->safeguard->backup)
        page_backup(page, run->safeguard->backup);
    if (!is_under_review(run)) {
        page_outcome(page, run);
        return;
    }
    page_review(page, run);
    if (run_is_needless_undo(run))
        page_line(page, ROLE_TEXT, "It now counts as undone, so u undoes the change before it.");
    else if (run->request.undo && run->request.undo->before && !plan_allowed(run->plan))
        page_line(page, ROLE_TEXT, "To undo an earlier change, press Esc and choose it in the history (H).");
}

static bool has_tabs(const struct run *run)
{
    return run->plan && plan_allowed(run->plan) && run->plan->writes->len;
}

static void refresh_page(struct review *review, bool forced)
{
    const struct run *run = review->job->run;
    if (!forced && review->built_for == run->revision)
        return;
    struct page *page = page_new();
    enum sheet sheet = has_tabs(run) ? review->sheet : SHEET_SUMMARY;
    g_autofree char *yaml = sheet == SHEET_YAML ? plan_yaml(run->plan, run->source->forest) : NULL;
    if (sheet == SHEET_SUMMARY)
        add_summary(page, run);
    else if (sheet == SHEET_NAMESPACES)
        page_changes_by_namespace(page, run->plan, run->source->forest);
    else if (sheet == SHEET_REQUESTS)
        page_requests(page, run->plan);
    else
        page_verbatim(page, ROLE_TEXT, yaml);
    pager_show(&review->pager, page);
    page_free(review->totals);
    review->totals = page_new();
    if (is_under_review(run))
        page_review_totals(review->totals, run);
    review->built_for = run->revision;
}

static void show_sheet(struct review *review, int sheet)
{
    review->sheet = (enum sheet)(sheet % SHEET_COUNT);
    pager_rewind(&review->pager);
    refresh_page(review, true);
}

/* It may not take the answer yet, while the contents of a namespace or other objects are being read. */
static bool asks(const struct review *review)
{
    const struct run *run = review->job->run;
    return is_under_review(run) && has_tabs(run) && !run->confirmed && !run->request.local_only &&
           !run->source->read_only;
}

static bool is_running(const struct review *review)
{
    return review->job->run->confirmed && review->job->run->phase != RUN_OVER;
}

static bool asks_for_name(const struct review *review)
{
    return asks(review) && plan_needs_typed_name(review->job->run->plan);
}

static bool offers_backup(const struct review *review)
{
    return asks(review) && safeguard_offers_backup(review->job->run);
}

/* The field for a long name goes on a row of its own. */
static int question_height(const struct review *review, int width)
{
    size_t name_width = asks_for_name(review) ? strlen(plan_confirmation(review->job->run->plan)) : 0;
    return (int)(strlen("Type  to confirm: ") + name_width + NARROWEST_NAME_FIELD) > width ? 2 : 1;
}

/* The rows below the page: a gap, the totals, the backup and the question. */
static int footer_height(const struct review *review, int width)
{
    return 1 + page_height(review->totals, width) + offers_backup(review) + question_height(review, width);
}

static int panel_height(struct view *view, struct rect area)
{
    struct review *review = (struct review *)view;
    refresh_page(review, false);
    int width = area.width - 2;
    int height = 1 + has_tabs(review->job->run) + MAX(pager_height(&review->pager, width), FEWEST_PAGE_ROWS) +
                 footer_height(review, width);
    if (review->sheet == SHEET_SUMMARY)
        review->summary_height = height;
    height = MAX(height, review->summary_height);
    return height > area.height * 3 / 4 ? area.height : height; /* a sliver of the tree helps nobody */
}

static void draw_backup_choice(const struct review *review, struct pen pen)
{
    const char *path = review->job->run->safeguard->backup_path;
    pen_put(&pen, ROLE_TITLE, "Backup ");
    pen_put(&pen, ROLE_KEY, "^O  ");
    pen_put(&pen, path ? ROLE_DIM : ROLE_WARNING, "%s none  ", path ? "○" : "●");
    pen_put(&pen, path ? ROLE_OK : ROLE_DIM, "%s", path ? "● save first to " : "○ save the objects to a file first");
    g_autofree char *shown = text_abridge(path ? path : "", pen.end - pen.x);
    pen_put(&pen, ROLE_OK, "%s", shown);
}

static void draw_name_field(const struct review *review, struct rect area)
{
    const char *name = plan_confirmation(review->job->run->plan);
    struct pen pen = pen_at(area, 0);
    pen_put(&pen, ROLE_TITLE, "Type %s ", name);
    if (area.height > 1)
        pen = pen_at(area, 1);
    pen_put(&pen, ROLE_TITLE, "to confirm: ");
    int width = MAX((int)strlen(name) + 2, NARROWEST_NAME_FIELD);
    editor_draw(&review->typed, &pen, MIN(width, pen.end - pen.x), ROLE_FIELD, true);
}

static void draw_question(const struct review *review, struct rect area)
{
    struct pen pen = pen_at(area, 0);
    const struct run *run = review->job->run;
    if (run->agreed) {
        pen_put(&pen, ROLE_DIM, "Confirmed. It will be applied when the server's dry run passes.");
    } else if (is_running(review) && run->safeguard->backup_path && !safeguard_saved_backup(run)) {
        pen_put(&pen, ROLE_DIM, "Confirmed. It will be applied when the backup is saved.");
    } else if (is_running(review) && run->phase == RUN_PREPARING && run->safeguard->inventory) {
        pen_put(&pen, ROLE_DIM, "Confirmed. Checking that nothing has been added since the review.");
    } else if (asks(review) && !run_takes_confirmation(run)) {
        pen_put(&pen, ROLE_DIM, STILL_READING);
    } else if (asks_for_name(review)) {
        draw_name_field(review, area);
    } else if (asks(review) && run->source->is_cluster) {
        pen_put(&pen, ROLE_TITLE, "Press y to apply it to context \"%s\".", run->source->name);
    } else if (asks(review)) {
        pen_put(&pen, ROLE_TITLE, "Press y to apply it in memory. No %s is changed.",
                run->source->is_demo ? "cluster" : "file");
    } else if (review->shows_only) {
        pen_put(&pen, ROLE_TITLE, "A draft cannot be applied %s. Press s to save it.",
                run->source->read_only ? "in read-only mode" : "to files");
    }
}

static void draw(struct view *view, struct rect area)
{
    static const char *const tabs[] = { "Summary", "By namespace", "Requests", "YAML", NULL };
    struct review *review = (struct review *)view;
    const struct run *run = review->job->run;
    canvas_focus_rule(rect_take_top(&area, 1), run->title);
    area = rect_with_margin(area);
    review->tabs = (struct tab_bar){ 0 };
    if (has_tabs(run))
        tab_bar_draw(&review->tabs, &area, tabs, (int)review->sheet, true);
    draw_question(review, rect_take_bottom(&area, question_height(review, area.width)));
    review->backup_row = rect_take_bottom(&area, offers_backup(review));
    if (offers_backup(review))
        draw_backup_choice(review, pen_at(review->backup_row, 0));
    page_draw(review->totals, rect_take_bottom(&area, page_height(review->totals, area.width)));
    rect_take_bottom(&area, pager_height(&review->pager, area.width) < area.height);
    pager_draw(&review->pager, area, false);
    review->drawn = run->generation;
}

static void confirm(struct review *review)
{
    struct run *run = review->job->run;
    if (!run_takes_confirmation(run)) {
        app_say(review->view.app, ROLE_WARNING, STILL_READING);
        return;
    }
    editor_set(&review->typed, "");
    if (review->drawn != run->generation) {
        app_say(review->view.app, ROLE_WARNING,
                "That was typed before this review was on screen. Read it, then confirm.");
    } else if (session_is_writing(review->view.app->session)) {
        app_say(review->view.app, ROLE_WARNING, "Another change is still being written. Wait for it, then confirm.");
    } else {
        review->sheet = SHEET_SUMMARY;
        run_confirm(run, review->drawn);
    }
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
    if (!offers_backup(review)) {
        app_say(review->view.app, ROLE_TEXT, "%s",
                review->job->run->source->is_cluster ? "This change destroys nothing, so there is nothing to back up."
                                                     : "A backup needs a cluster. This change is made only in memory.");
        return;
    }
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *time = g_date_time_format(now, "%Y%m%d-%H%M%S");
    g_autofree char *name = g_strdup_printf("~/forester-backup-%s.yaml", time);
    if (!review->job->run->safeguard->backup_path)
        line_ask(&review->view, (struct line_request){ "Back up to: ", name, "  will contain Secrets", "choose",
                                                       .done = take_backup_path });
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
            app_say(review->view.app, ROLE_TEXT, "Enter does not confirm. Press y to apply, or Esc to go back.");
    } else if (key->code != INPUT_ENTER) {
        editor_take(&review->typed, key);
    } else if (same(review->typed.text->str, plan_confirmation(plan))) {
        confirm(review);
    } else {
        app_say(review->view.app, ROLE_WARNING, "Type exactly %s and press Enter, or press Esc to go back.",
                plan_confirmation(plan));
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
    } else if (review->has_shown_result && (key->code == 'u' || key->code == 'H')) { /* the message offers these */
        close_review(review);
        view_dispatch(app_top_view(view->app), key);
    } else if (key->code == INPUT_TAB || key->code == INPUT_BACK_TAB) {
        show_sheet(review, (int)review->sheet + (key->code == INPUT_TAB ? 1 : SHEET_COUNT - 1));
    } else if (tab_bar_clicked(&review->tabs, key) >= 0) {
        show_sheet(review, tab_bar_clicked(&review->tabs, key));
    } else if ((key->code == CONTROL('o') ||
                (key->code == INPUT_CLICK && rect_holds(review->backup_row, key->x, key->y))) &&
               asks(review)) {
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
#define OTHER_HINTS "↑↓", "scroll", "Tab", "next tab", "^Y", "copy manifests", "Esc", "back", NULL
    static const char *const by_key[] = { "y", "apply", OTHER_HINTS };
    static const char *const by_name[] = { "Enter", "confirm", OTHER_HINTS };
    static const char *const running[] = { "s", "stop between steps", "Esc", "continue in the background", NULL };
    static const char *const shown[] = { "s", "save", OTHER_HINTS };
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
    page_free(review->totals);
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
