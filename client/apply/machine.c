#include "client/apply/machine.h"

#include "client/apply/look_ahead.h"
#include "client/apply/recording.h"
#include "client/apply/undo.h"
#include "model/changes/uninstall.h"
#include "model/plan/engine.h"

enum { BUSY_PAUSE_MS = 250, LONGEST_RETRY_AFTER_SECONDS = 60 };

#define TO(phase) (1U << (phase))

static const unsigned transitions[] = {
    [RUN_PREPARING] = TO(RUN_CHECKING) | TO(RUN_REVIEW) | TO(RUN_WRITING) | TO(RUN_OVER),
    [RUN_CHECKING] = TO(RUN_PREPARING) | TO(RUN_REVIEW) | TO(RUN_OVER),
    [RUN_REVIEW] = TO(RUN_PREPARING) | TO(RUN_WRITING) | TO(RUN_OVER),
    [RUN_WRITING] = TO(RUN_PREPARING) | TO(RUN_VERIFYING) | TO(RUN_OVER),
    [RUN_VERIFYING] = TO(RUN_KEEPING_EDITS) | TO(RUN_OVER),
    [RUN_KEEPING_EDITS] = TO(RUN_OVER),
    [RUN_OVER] = 0,
};

gint64 run_now(const struct run *run)
{
    return run->request.clock.now ? run->request.clock.now(run->request.clock.data) : g_get_monotonic_time();
}

void run_note_progress(struct run *run)
{
    run->machine->waiting_since = run_now(run);
    run->revision++;
}

void run_pause(struct run *run, int milliseconds)
{
    run->machine->not_before = run_now(run) + (gint64)milliseconds * 1000;
}

bool run_back_off(struct run *run, const struct api_result *result)
{
    int longest = run->request.timeout_seconds ? run->request.timeout_seconds : LONGEST_RETRY_AFTER_SECONDS;
    if (result->retry_after > longest || run_has_waited(run, SERVER_TIMEOUT_SECONDS))
        return false;
    run->machine->not_before = run_now(run) + MAX(BUSY_PAUSE_MS, result->retry_after * (gint64)1000) * 1000;
    run_say(run, api_result_text(result));
    return true;
}

char *api_result_text(const struct api_result *result)
{
    return result->status == API_BUSY && result->retry_after
               ? g_strdup_printf("%s (the server asks to wait %d s)", result->message, result->retry_after)
               : g_strdup(result->message);
}

bool run_has_idled(const struct run *run, int seconds)
{
    return run_now(run) - run->machine->waiting_since > (gint64)seconds * G_USEC_PER_SEC &&
           !source_awaits_login(run->source);
}

bool run_has_waited(const struct run *run, int default_seconds)
{
    return run_has_idled(run, run->request.timeout_seconds ? run->request.timeout_seconds : default_seconds);
}

void run_say(struct run *run, char *status)
{
    run->revision += !same(run->status, status);
    text_replace(&run->status, status);
}

void run_enter(struct run *run, enum run_phase phase)
{
    g_assert(transitions[run->phase] & TO(phase));
    run->phase = phase;
    g_clear_pointer(&run->machine->look_ahead, look_ahead_free);
    run->position = run->machine->part = 0;
    run->machine->next_send = SEND_DRY_RUN;
    run->machine->awaits_newer = false;
    if (phase != RUN_KEEPING_EDITS) /* why the verification failed is still the last word */
        run_say(run, NULL);
    run_note_progress(run);
    g_autoptr(GPtrArray) changes = phase == RUN_PREPARING ? steps_changes(run->steps) : NULL;
    EACH_ITEM (const struct change, change, changes) {
        source_refresh(run->source, change->namespace, true);
        source_refresh(run->source, change->parent, true);
    }
    recording_note_phase(run);
}

void run_finish(struct run *run, enum run_end end, char *status)
{
    run->end = end;
    run_enter(run, RUN_OVER);
    run_say(run, status);
}

bool run_awaits_lookups(const struct run *run)
{
    lookup_reader_start(run->machine->lookup_reader);
    return lookups_are_pending(run->machine->lookups);
}

struct plan *run_plan_afresh(const struct run *run)
{
    struct plan_options options = { .is_draft = run->request.is_draft,
                                    .begun = run->begun,
                                    .lookups = run->machine->lookups };
    struct plan *plan = plan_steps(run->source->forest, run->steps, options);
    while (plan->awaits_lookups && !run_awaits_lookups(run)) { /* files answer at once */
        plan_free(plan);
        plan = plan_steps(run->source->forest, run->steps, options);
    }
    text_replace(&plan->title, g_strdup(run->title));
    report_add_cluster_flags(plan->report, run->source->chosen_by);
    if (run->request.undo)
        undo_check(run->request.undo, plan, run->source->forest);
    return plan;
}

void run_send(struct run *run, const struct write *write, const struct object *current, bool dry_run, api_callback done)
{
    object_unref(run->machine->outdated);
    run->machine->outdated = object_ref(current);
    run->machine->in_flight = true;
    run->source->ops->send(run->source, write, current, dry_run, done, run);
}

void run_refresh_target(struct run *run, const struct write *write)
{
    source_refresh(run->source, write->target->namespace ? write->target->namespace : write->target->name, false);
}

void run_await_newer(struct run *run, const struct write *write)
{
    run->machine->awaits_newer = true;
    run->machine->conflicts++;
    run_refresh_target(run, write);
}

bool run_has_newer(struct run *run, const struct write *write)
{
    if (run->machine->awaits_newer && write_find(write, run->source->forest) == run->machine->outdated)
        return false;
    run->machine->awaits_newer = false;
    return true;
}
