/* Makes, drives and ends a run. */
#include "client/apply/concurrent_edits.h"
#include "client/apply/machine.h"
#include "client/apply/progress.h"
#include "client/apply/verification.h"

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

/* A conversion that has begun gets a moment to end, so that no namespace is left between two kinds. */
static bool may_stop(const struct run *run)
{
    bool is_in_grace = run_now(run) - run->machine->interrupted_at < (gint64)GRACE_SECONDS * G_USEC_PER_SEC;
    return run->machine->next_send != SEND_READ_BACK && !(is_in_grace && run_is_amid_part(run));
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
    else if (!machine->timer && !run->options.clock.now)
        machine->timer = g_timeout_add(TICK_MS, tick, run);
}

struct run *run_new(struct source *source, const struct change *change, struct run_options options)
{
    struct run *run = g_new(struct run, 1);
    *run = (struct run){ .source = source,
                         .change = change_copy(change),
                         .options = options,
                         .phase = RUN_REVIEW,
                         .begun = options.progress_file ? progress_read(options.progress_file) : 0,
                         .unmet = g_ptr_array_new(),
                         .remarks = g_ptr_array_new_with_free_func(g_free),
                         .machine = g_new0(struct machine, 1) };
    run->options.progress_file = g_strdup(options.progress_file);
    run_enter(run, RUN_PREPARING);
    run_advance(run);
    return run;
}

void run_free(struct run *run)
{
    if (!run)
        return;
    run->source->ops->cancel(run->source, run);
    g_clear_handle_id(&run->machine->timer, g_source_remove);
    run_drop_attempts(run);
    object_unref(run->machine->outdated);
    g_free(run->machine);
    plan_free(run->plan);
    change_free(run->change);
    g_ptr_array_unref(run->unmet);
    g_ptr_array_unref(run->remarks);
    g_free((char *)run->options.progress_file);
    g_free(run->awaited_status);
    g_free(run->lag);
    g_free(run->status);
    g_free(run);
}

bool run_can_confirm(const struct run *run)
{
    return run->phase == RUN_REVIEW && plan_allowed(run->plan) && run->plan->writes->len > 0 && !run->source->read_only;
}

bool run_confirm(struct run *run, guint64 generation)
{
    if (!run_can_confirm(run) || generation != run->generation)
        return false;
    run->confirmed = true;
    run->replanned = false;
    run->machine->conflicts = 0;
    run->machine->has_read_consistently = false; /* a watch may have come back to another server since */
    run_enter(run, RUN_PREPARING);
    run_advance(run);
    return true;
}

void run_await_hnc(struct run *run)
{
    if (run->phase != RUN_REVIEW || !run->lag)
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

guint run_count_attempts(const struct run *run, enum attempt_state state)
{
    guint count = 0;
    for (guint i = 0; run->attempts && i < run->plan->writes->len; i++)
        count += run->attempts[i].state == state;
    return count;
}

guint run_count_written(const struct run *run, guint first, guint count)
{
    guint reconciled = 0;
    for (guint i = first; run->attempts && i < first + count; i++)
        reconciled += run->attempts[i].state == ATTEMPT_DONE || run->attempts[i].state == ATTEMPT_NEEDLESS;
    return reconciled;
}

/* Later parts are taken back first. */
struct change *run_inverse(const struct run *run)
{
    struct change *inverse = NULL;
    guint taken = G_MAXUINT;
    for (guint i = 0; run->attempts && i < run->plan->writes->len; i++) {
        const struct write *write = run->plan->writes->pdata[i];
        if (run->attempts[i].state == ATTEMPT_DONE && write->part != taken) {
            inverse =
                change_join(change_copy(((const struct part *)run->plan->parts->pdata[write->part])->inverse), inverse);
            taken = write->part;
        }
    }
    return inverse;
}
