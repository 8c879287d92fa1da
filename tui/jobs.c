/* The changes that a session has under way. */
#include "tui/session.h"

struct job *session_start_job(struct session *session, const struct change *change, struct run_options options)
{
    struct job *job = g_new0(struct job, 1);
    job->run = run_new(session->source, change, options);
    job->on_screen = true;
    g_ptr_array_add(session->jobs, job);
    return job;
}

static bool is_running(const struct job *job)
{
    return job->was_confirmed && job->run->confirmed && job->run->phase != RUN_OVER;
}

const struct job *session_running_job(const struct session *session)
{
    const struct job *running = NULL;
    EACH_ITEM (const struct job, job, session->jobs)
        if (is_running(job) && (!running || running->run->phase == RUN_VERIFYING))
            running = job;
    return running;
}

bool session_is_writing(const struct session *session)
{
    const struct job *job = session_running_job(session);
    return job && job->run->phase != RUN_VERIFYING;
}

bool session_runs_draft(const struct session *session)
{
    EACH_ITEM (const struct job, job, session->jobs)
        if (job->run->options.is_draft && job->was_confirmed && !job->announced)
            return true;
    return false;
}

/* The files stay as they are, so such changes are lost unless they are saved as a draft. */
static void record_rehearsal(struct session *session, const struct run *run)
{
    if (session->source->is_cluster || session->source->is_demo)
        return;
    steps_append(session->rehearsed, run->change);
    session->has_unsaved_rehearsal = true;
}

/* One that has not gone through stays open, and shows what is left of it. */
static void settle_draft(struct session *session, bool succeeded)
{
    if (succeeded)
        session_close_draft(session);
    else
        draft_replan(session->draft);
}

static void record_undo(struct session *session, const struct run *run)
{
    g_clear_pointer(&session->last_writes, g_ptr_array_unref);
    g_clear_pointer(&session->last_losses, g_ptr_array_unref);
    session->last_writes = g_ptr_array_ref(run->plan->writes);
    session->last_losses = g_ptr_array_ref(run->plan->losses);
    change_free(session->undo);
    session->undo = run_inverse(run);
    activity_note_own(session->activity, ROLE_TEXT, run->plan->title);
}

GStrv session_undo_cautions(const struct session *session)
{
    g_autoptr(GStrvBuilder) cautions = g_strv_builder_new();
    g_autoptr(GPtrArray) edited = g_ptr_array_new_with_free_func(g_free);
    guint position = 0;
    EACH_ITEM (const struct write, write, session->last_writes) {
        const struct write *next = item_at(session->last_writes, ++position);
        const struct object *current = write_find(write, session->source->forest);
        bool is_last_step = !next || next->part != write->part;
        if (is_last_step && !write_is_done(write, current) && !write_fits(write, current))
            g_ptr_array_add(edited, object_title(write->target));
    }
    g_autofree char *titles = names_text(edited, 3);
    g_autofree char *losses = names_text(session->last_losses, 6);
    g_autofree char *since = g_strconcat("somebody has changed ", titles, " since; this may undo their edit too", NULL);
    g_autofree char *lost = g_strconcat("this cannot come back: ", losses, NULL);
    if (edited->len)
        g_strv_builder_add(cautions, since);
    if (session->last_losses->len)
        g_strv_builder_add(cautions, lost);
    return g_strv_builder_end(cautions);
}

static const char *undo_advice(const struct job *job)
{
    if (job->undoes)
        return " · u redoes";
    return job->run->plan->losses->len ? " · u undoes what it can" : " · u undoes";
}

static char *ending(const struct job *job)
{
    const struct run *run = job->run;
    const char *title = run->plan->title;
    guint done = run_count_attempts(run, ATTEMPT_DONE);
    if (run->phase != RUN_OVER)
        return g_strdup_printf("✗ %s: not written, as the cluster changed after the review", title);
    for (guint i = 0; run->attempts && i < run->plan->writes->len; i++)
        if (run->attempts[i].failure)
            return g_strdup_printf("✗ %s: written %u of %u: %s", title, done, run->plan->writes->len,
                                   run->attempts[i].failure);
    if (run->interrupted && run->end != RUN_SUCCEEDED)
        return g_strdup_printf("✗ %s: stopped, written %u of %u", title, done, run->plan->writes->len);
    if (run->end != RUN_SUCCEEDED && run->unmet->len) {
        const struct effect *first = run->unmet->pdata[0];
        g_autofree char *text = effect_text(first);
        return g_strdup_printf("✗ %s: %u effect%s not real, such as %s: %s%s%s", title, run->unmet->len,
                               run->unmet->len == 1 ? " is" : "s are", first->namespace, text, run->status ? "; " : "",
                               run->status ? run->status : "");
    }
    if (run->end != RUN_SUCCEEDED)
        return g_strdup_printf("✗ %s: %s", title, run->status);
    if (!run->plan->writes->len)
        return g_strdup_printf("✓ %s: HNC has caught up", title);
    if (!run->expected && run->unwitnessed)
        return g_strdup_printf("✓ %s: stored; HNC gives no sign of acting on it%s", title, undo_advice(job));
    guint real = run->expected - run->unobservable;
    return g_strdup_printf("✓ %s: done, %u effect%s confirmed%s%s%s", job->undoes ? "Undo" : title, real, plural(real),
                           run->unobservable ? ", the rest cannot be read" : "",
                           run->source->is_cluster ? "" : " in memory", undo_advice(job));
}

char *session_settle_jobs(struct session *session, enum role *role)
{
    char *message = NULL;
    for (guint i = session->jobs->len; i-- > 0;) {
        struct job *job = session->jobs->pdata[i];
        const struct run *run = job->run;
        if (!job->undo_recorded && run->phase >= RUN_VERIFYING && run_count_attempts(run, ATTEMPT_DONE)) {
            job->undo_recorded = true;
            record_undo(session, run);
            record_rehearsal(session, run);
        }
        bool ended = run->phase == RUN_OVER || (!job->on_screen && !run->confirmed);
        if (job->was_confirmed && ended && !job->announced && !message) {
            job->announced = true;
            message = ending(job);
            *role = run->phase == RUN_OVER && run->end == RUN_SUCCEEDED ? ROLE_OK : ROLE_ERROR;
            activity_note_own(session->activity, *role, message);
            session->revision++;
            if (run->options.is_draft)
                settle_draft(session, *role == ROLE_OK);
        }
        if (!job->on_screen && (!job->was_confirmed || job->announced))
            g_ptr_array_remove_index(session->jobs, i);
    }
    return message;
}
