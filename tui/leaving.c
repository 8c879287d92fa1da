/* Leaving a draft, a context or the program: unsaved steps are kept, and unfinished changes are reported. */
#include "tui/app.h"

#include "client/apply/progress.h"
#include "client/config/command_line.h"
#include "present/plan_pages.h"
#include "tui/prompts.h"
#include "tui/unsaved_steps.h"

#include <unistd.h>

enum { ACCOUNT_WIDTH = 200 };

struct continuation *continuation_copy(const struct continuation *continuation)
{
    struct continuation copy = { continuation ? continuation->run : NULL,
                                 g_strdup(continuation ? continuation->word : NULL) };
    return g_memdup2(&copy, sizeof copy);
}

void continuation_free(void *continuation)
{
    g_free(((struct continuation *)continuation)->word);
    g_free(continuation);
}

static guint unsaved_steps(const struct session *session)
{
    return session->draft && session->draft->is_unsaved ? session->draft->steps->len : 0;
}

static void save_first(struct view *view, void *then)
{
    draft_save_as(view, NULL, then);
}

static void discard(struct view *view, void *data)
{
    const struct continuation *then = data;
    then->run(view->app, then->word);
}

static void ask_first(struct app *app, guint steps, guint rehearsed, struct continuation then)
{
    static const struct answer_key answers[] = { { 's', "save as a draft", save_first },
                                                 { 'y', "discard", discard },
                                                 { 0 } };
    if (!steps && !rehearsed) {
        then.run(app, then.word);
        return;
    }
    g_autoptr(GString) question = g_string_new(NULL);
    if (steps)
        g_string_append_printf(question, "The draft has %u unsaved step%s. ", steps, plural(steps));
    if (rehearsed)
        g_string_append_printf(question, "%u change%s made in memory only; the files are unchanged. ", rehearsed,
                               rehearsed == 1 ? " was" : "s were");
    g_string_append(question, steps + rehearsed == 1 ? "Discard it?" : "Discard them?");
    question_ask(app, question->str, answers, continuation_copy(&then), continuation_free);
}

void app_leave_draft(struct app *app, struct continuation then)
{
    if (session_draft_run(app->session))
        app_say(app, ROLE_WARNING, "The draft is being applied. :stop stops it.");
    else
        ask_first(app, unsaved_steps(app->session), 0, then);
}

void app_leave_session(struct app *app, struct continuation then)
{
    const struct session *session = app->session;
    ask_first(app, unsaved_steps(session), session->has_unsaved_rehearsal ? session->rehearsed->len : 0, then);
}

static void quit(struct app *app, const char *word G_GNUC_UNUSED)
{
    app->quitting = app->leaves_steps = true;
}

void app_quit(struct app *app)
{
    app_leave_session(app, (struct continuation){ .run = quit });
}

static void append_page(GString *text, const struct page *page)
{
    g_autoptr(GPtrArray) rows = page_layout(page, ACCOUNT_WIDTH);
    EACH_ITEM (const struct page_row, row, rows) {
        g_string_append(text, text->len ? "\n" : "");
        for (guint i = 0; i < row->spans->len; i++) {
            const struct span *span = &g_array_index(row->spans, struct span, i);
            g_string_append_printf(text, "%s%s", span->column && !i ? "  " : "", span->text);
        }
    }
}

/* Waits for the answer to a write that has been sent, so that the report is exact. Another signal ends the wait. */
static void stop_writing(struct app *app, struct page *account)
{
    struct session *session = app->session;
    struct job *job = (struct job *)session_running_job(session);
    if (!job || !run_may_still_write(job->run))
        return;
    struct run *run = job->run;
    job->on_screen = true;
    run_interrupt(run);
    for (guint heard = app->signals_heard; run->phase != RUN_OVER && app->signals_heard == heard;)
        g_main_context_iteration(NULL, true);
    enum role unused = ROLE_TEXT;
    g_free(session_update_jobs(session, &unused));
    page_line(account, ROLE_TEXT, "%s: stopped", run->plan->title);
    page_outcome(account, run);
    g_autofree char *command =
        run->steps->len > 1 ? NULL
                            : change_command(((const struct step *)run->steps->pdata[0])->change, session->source);
    if (command && !run_is_all_written(run))
        page_line(account, ROLE_TEXT, "To finish it, run: %s", command);
}

static void keep_unsaved_steps(struct session *session, struct page *account)
{
    if (!unsaved_steps(session) && !session->has_unsaved_rehearsal) {
        if (session->draft && session->draft->path && !page_is_empty(account))
            page_line(account, ROLE_TEXT, "The draft is in %s", session->draft->path);
        return;
    }
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *time = g_date_time_format(now, "%Y%m%d-%H%M%S");
    g_autofree char *name = g_strdup_printf("unsaved-%s-%d.yaml", time, (int)getpid());
    g_autofree char *path = state_path(name);
    g_autofree char *directory = g_path_get_dirname(path);
    g_autoptr(GError) error = NULL;
    g_mkdir_with_parents(directory, 0700);
    if (session_save_steps(session, path, &error))
        page_line(account, ROLE_TEXT, "The unsaved steps are kept in %s", path);
    else
        page_line(account, ROLE_TEXT, "The unsaved steps could not be kept: %s", error->message);
}

char *app_wind_up(struct app *app, bool *cut_short)
{
    g_autoptr(page) account = page_new();
    stop_writing(app, account);
    *cut_short = !page_is_empty(account);
    if (!app->leaves_steps)
        keep_unsaved_steps(app->session, account);
    GString *text = g_string_new(NULL);
    append_page(text, account);
    return g_string_free(text, !text->len);
}
