/* The changes that a session has under way. */
#include "tui/session.h"

#include "client/apply/safeguard.h"
#include "present/plan_pages.h"
#include "present/recovery_pages.h"

struct job *session_add_job(struct session *session, struct run *run)
{
    struct job *job = g_new0(struct job, 1);
    job->run = run;
    job->on_screen = true;
    g_ptr_array_add(session->jobs, job);
    return job;
}

static bool is_running(const struct job *job)
{
    return job->run->confirmed && job->run->phase != RUN_OVER;
}

const struct job *session_running_job(const struct session *session)
{
    const struct job *running = NULL;
    EACH_ITEM (const struct job, job, session->jobs)
        if (is_running(job) && (!running || !run_may_still_write(running->run)))
            running = job;
    return running;
}

bool session_is_writing(const struct session *session)
{
    EACH_ITEM (const struct job, job, session->jobs)
        if (run_may_still_write(job->run))
            return true;
    return false;
}

const struct run *session_draft_run(const struct session *session)
{
    EACH_ITEM (const struct job, job, session->jobs)
        if (job->runs_draft && job->was_confirmed && !job->announced)
            return job->run;
    return NULL;
}

/* The files stay as they are, so such changes are lost unless they are saved as a draft. */
static void record_rehearsal(struct session *session, const struct run *run)
{
    if (session->source->is_cluster || session->source->is_demo)
        return;
    steps_extend(session->rehearsed, run->steps);
    session->has_unsaved_rehearsal = true;
}

/* A draft that failed stays open, and shows the steps that remain. */
static void finish_draft(struct session *session, bool succeeded)
{
    if (succeeded)
        session_close_draft(session);
    else
        draft_replan(session->draft);
}

const GPtrArray *session_history(struct session *session, bool afresh)
{
    if (afresh || session->history_of != journal_revision(session->journal))
        g_clear_pointer(&session->history, g_ptr_array_unref);
    if (!session->history)
        session->history = journal_entries(session->journal, NULL);
    session->history_of = journal_revision(session->journal);
    return session->history;
}

/* Once, as soon as it is known which cluster this is. */
static char *interruption_news(struct session *session)
{
    if (session->has_looked_back || !session->source->has_tree)
        return NULL;
    session->has_looked_back = true;
    g_autoptr(GPtrArray) entries = journal_unnoticed(session->journal, source_identity(session->source));
    EACH_ITEM (const struct entry, entry, entries) {
        g_autofree char *interruption = entry_interruption(entry);
        activity_note_own(session->activity, ROLE_WARNING, interruption);
    }
    journal_mark_noticed(session->journal, entries);
    const struct entry *last = item_at(entries, entries->len - 1);
    return last ? g_strdup_printf("change %u was interrupted; H to finish or reverse it: %s", last->id, last->title)
                : NULL;
}

static const char *undo_advice(const struct job *job)
{
    if (!run_can_be_undone(job->run))
        return " · this cannot be undone";
    if (!job->run->is_journaled)
        return " · not in the journal; u undoes it until you quit";
    if (job->run->request.undo)
        return " · u undoes the change before it";
    return job->run->plan->losses->len ? " · u undoes what it can" : " · u undoes";
}

static bool has_succeeded(const struct run *run)
{
    return run->phase == RUN_OVER && run->end == RUN_SUCCEEDED;
}

static char *announcement(const struct job *job)
{
    const struct run *run = job->run;
    g_autofree char *outcome = run_outcome_text(run);
    return g_strdup_printf("%s %s: %s%s", has_succeeded(run) ? "✓" : "✗", run->plan->title, outcome,
                           has_succeeded(run) && run->plan->writes->len ? undo_advice(job) : "");
}

static void note_backup(struct session *session, const struct backup *backup)
{
    g_autofree char *note =
        g_strdup_printf("saved %u object%s in %s", backup->objects, plural(backup->objects), backup->path);
    activity_note_own(session->activity, ROLE_TEXT, note);
}

char *session_update_jobs(struct session *session, enum role *role)
{
    char *message = interruption_news(session);
    *role = ROLE_WARNING;
    for (guint i = session->jobs->len; i-- > 0;) {
        struct job *job = session->jobs->pdata[i];
        const struct run *run = job->run;
        job->was_confirmed |= run->confirmed;
        if (!message && (message = run_take_journal_error(job->run)))
            activity_note_own(session->activity, ROLE_WARNING, message);
        if (!job->has_written && run->phase >= RUN_VERIFYING && run_count_attempts(run, ATTEMPT_DONE)) {
            job->has_written = true;
            activity_note_own(session->activity, ROLE_TEXT, run->plan->title);
            if (safeguard_saved_backup(run))
                note_backup(session, safeguard_saved_backup(run));
            record_rehearsal(session, run);
        }
        bool ended = run->phase == RUN_OVER || (!job->on_screen && !run->confirmed);
        if (job->was_confirmed && ended && !job->announced && !message) {
            job->announced = true;
            message = announcement(job);
            *role = has_succeeded(run) ? ROLE_OK : ROLE_ERROR;
            activity_note_own(session->activity, *role, message);
            session->revision++;
            if (job->runs_draft)
                finish_draft(session, *role == ROLE_OK);
        }
        if (!job->on_screen && (!job->was_confirmed || job->announced))
            g_ptr_array_remove_index(session->jobs, i);
    }
    return message;
}
