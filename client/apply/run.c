#include "client/apply/run.h"

#include "client/apply/backup_file.h"
#include "client/apply/checking.h"
#include "client/apply/concurrent_edits.h"
#include "client/apply/look_ahead.h"
#include "client/apply/machine.h"
#include "client/apply/preparing.h"
#include "client/apply/progress.h"
#include "client/apply/recording.h"
#include "client/apply/safeguard.h"
#include "client/apply/undo.h"
#include "client/apply/waiting.h"
#include "client/apply/writing.h"

enum { TICK_MS = 20, GRACE_SECONDS = 5 };

static void (*const handlers[])(struct run *run) = {
    [RUN_PREPARING] = run_prepare, [RUN_CHECKING] = run_ask_server,      [RUN_REVIEW] = NULL, [RUN_WRITING] = run_write,
    [RUN_VERIFYING] = run_verify,  [RUN_KEEPING_EDITS] = run_keep_edits, [RUN_OVER] = NULL,
};

static gboolean tick(void *data)
{
    run_advance(data);
    return G_SOURCE_CONTINUE;
}

static void give_up(struct run *run)
{
    for (guint i = 0; run->attempts && i < run->plan->writes->len; i++)
        if (run->attempts[i].state == ATTEMPT_PENDING)
            run->attempts[i].state = ATTEMPT_SKIPPED;
    run_name_unkept_edits(run);
    run_finish(run, RUN_UNCONFIRMED, g_strdup(run->attempts ? "interrupted" : "interrupted; nothing was written"));
}

/* A conversion that has begun gets a moment to end, so that no namespace is left between two kinds, and no edit that
 * it displaced is lost. */
static bool may_stop(const struct run *run)
{
    bool is_in_grace = run_now(run) - run->machine->interrupted_at < (gint64)GRACE_SECONDS * G_USEC_PER_SEC;
    bool is_converting = run_is_amid_part(run) || (run->phase >= RUN_VERIFYING && run_watches_edits(run));
    return run->machine->next_send != SEND_READ_BACK && !(is_in_grace && is_converting);
}

void run_advance(struct run *run)
{
    struct machine *machine = run->machine;
    enum run_phase phase;
    do {
        phase = run->phase;
        if (machine->in_flight || phase == RUN_OVER)
            break;
        if (run->interrupted && may_stop(run))
            give_up(run);
        else if (handlers[phase] && run_now(run) >= machine->not_before)
            handlers[phase](run);
    } while (run->phase > phase);
    if (!handlers[run->phase])
        g_clear_handle_id(&machine->timer, g_source_remove);
    else if (!machine->timer && !run->request.clock.now)
        machine->timer = g_timeout_add(TICK_MS, tick, run);
}

/* An undo and an unfinished change run as drafts: an applied step is skipped, and no step follows one that fails. */
static bool read_request(struct run *run, const struct run_request *request, GError **error)
{
    const struct entry *unfinished = request->unfinished;
    g_autoptr(GPtrArray) recorded = unfinished ? entry_steps(unfinished, error) : NULL;
    if (unfinished && !recorded)
        return false;
    steps_extend(run->steps, request->undo ? request->undo->steps : unfinished ? recorded : request->steps);
    if (!steps_read_backups(run->steps, error))
        return false;
    if (request->undo) {
        run->title = g_strdup(request->undo->title);
        run->again = "Run forester undo";
    } else if (unfinished) {
        run->title = g_strdup_printf("Finish change %u: %s", unfinished->id, unfinished->title);
        run->again = "Press f in the history";
    } else if (request->is_draft) {
        run->title = g_strdup_printf("Draft of %u step%s", run->steps->len, plural(run->steps->len));
        run->again = "Apply the draft";
    } else {
        run->title = steps_title(run->steps);
        run->again = "Make the same change";
    }
    run->request.is_draft |= request->undo || unfinished;
    return true;
}

/* The journal itself says how far an undo has come, and a single command can simply be made again. */
static bool records_progress(const struct run *run, const struct run_request *request)
{
    const struct step *first = run->steps->pdata[0];
    return request->journal && !request->undo &&
           (request->is_draft || first->change->type->expand || (request->unfinished && run->steps->len > 1));
}

static void lookups_arrived(void *run)
{
    run_advance(run);
}

struct run *run_start(struct source *source, struct run_request request, GError **error)
{
    g_autoptr(run) started = g_new(struct run, 1);
    *started = (struct run){ .source = source,
                             .steps = steps_new(),
                             .request = request,
                             .phase = RUN_REVIEW,
                             .safeguard = safeguard_new(request.backup_path),
                             .unmet = g_ptr_array_new(),
                             .remarks = g_ptr_array_new_with_free_func(g_free),
                             .machine = g_new0(struct machine, 1) };
    if (!read_request(started, &request, error))
        return NULL;
    started->progress_file = !request.progress_file && records_progress(started, &request)
                                 ? progress_path(source, started->steps)
                                 : g_strdup(request.progress_file);
    started->begun = started->progress_file ? progress_read(started->progress_file) : 0;
    started->machine->advance = run_advance;
    started->machine->lookups = lookups_new();
    if (request.local_only)
        lookups_allow_only_reads(started->machine->lookups);
    started->machine->lookup_reader = lookup_reader_new(source, started->machine->lookups, lookups_arrived, started);
    run_enter(started, RUN_PREPARING);
    run_advance(started);
    return g_steal_pointer(&started);
}

void run_free(struct run *run)
{
    if (!run)
        return;
    recording_abandon(run);
    run->source->ops->cancel(run->source, run);
    g_clear_handle_id(&run->machine->timer, g_source_remove);
    run_drop_attempts(run);
    look_ahead_free(run->machine->look_ahead);
    object_unref(run->machine->outdated);
    lookup_reader_free(run->machine->lookup_reader);
    lookups_free(run->machine->lookups);
    g_free(run->machine);
    safeguard_free(run->safeguard);
    undo_free(run->request.undo);
    g_clear_error(&run->journal_error);
    g_free(run->title);
    plan_free(run->plan);
    g_ptr_array_unref(run->steps);
    g_ptr_array_unref(run->unmet);
    g_ptr_array_unref(run->remarks);
    g_free(run->progress_file);
    g_free(run->awaited_status);
    g_free(run->lag);
    g_free(run->status);
    g_free(run);
}

bool run_takes_confirmation(const struct run *run)
{
    bool is_being_checked = run->phase < RUN_REVIEW && !run->confirmed && run->plan && plan_allowed(run->plan) &&
                            run->plan->writes->len && !run->plan->awaits_lookups && !run->source->read_only &&
                            !safeguard_is_listing(run);
    bool lacks_backup =
        run->plan && plan_has(run->plan, REMOVES_HNC) && run->source->is_cluster && !run->safeguard->backup_path;
    return !run->request.local_only && !lacks_backup && (run_can_confirm(run) || is_being_checked);
}

bool run_confirm(struct run *run, guint64 generation)
{
    if (!run_takes_confirmation(run) || generation != run->generation)
        return false;
    run->agreed = generation;
    run->revision++;
    run_go_ahead_if_agreed(run);
    run_advance(run);
    return true;
}

void run_accept_no_writes(struct run *run)
{
    if (run->phase != RUN_REVIEW || !plan_allowed(run->plan) || run->plan->writes->len)
        return;
    recording_note_nothing_left(run);
    if (!run->lag)
        return;
    run->confirmed = true;
    run_begin_writing(run);
    run_advance(run);
}

void run_interrupt(struct run *run)
{
    if (!run->interrupted)
        run->machine->interrupted_at = run_now(run);
    run->interrupted = true;
    run_advance(run);
}

bool run_may_still_write(const struct run *run)
{
    return run->confirmed && run->phase != RUN_OVER && (run->phase != RUN_VERIFYING || run_watches_edits(run));
}

char *run_take_journal_error(struct run *run)
{
    g_autoptr(GError) error = g_steal_pointer(&run->journal_error);
    return error ? g_strconcat(error->message, "; going on, but a later forester may not be able to undo this", NULL)
                 : NULL;
}
