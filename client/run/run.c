/* Up to the review, and from its confirmation to the first write. */
#include "client/run/run.h"

enum { TICK_MS = 20, NEWER_SECONDS = 3, BUSY_PAUSE_MS = 300 };

void run_note_progress(struct run *run)
{
    run->waiting_since = g_get_monotonic_time();
    run->revision++;
}

bool run_has_idled(const struct run *run, int seconds)
{
    return g_get_monotonic_time() - run->waiting_since > (gint64)seconds * G_USEC_PER_SEC &&
           !source_awaits_login(run->source);
}

bool run_has_waited(const struct run *run, int default_seconds)
{
    return run_has_idled(run, run->options.patience_seconds ? run->options.patience_seconds : default_seconds);
}

void run_say(struct run *run, char *status)
{
    run->revision += !same(run->status, status);
    g_free(run->status);
    run->status = status;
}

static gboolean tick(void *data)
{
    run_advance(data);
    return G_SOURCE_CONTINUE;
}

void run_enter(struct run *run, enum run_phase phase)
{
    run->phase = phase;
    run->position = 0;
    run_say(run, NULL);
    run_note_progress(run);
    if (phase == RUN_REVIEW || phase == RUN_OVER)
        g_clear_handle_id(&run->timer, g_source_remove);
    else if (!run->timer)
        run->timer = g_timeout_add(TICK_MS, tick, run);
    for (const struct change *part = run->change; part && phase == RUN_PREPARING; part = part->next) {
        source_refresh(run->source, part->namespace, true);
        source_refresh(run->source, part->parent, true);
    }
}

void run_finish(struct run *run, enum run_end end, char *status)
{
    run_enter(run, RUN_OVER);
    run->end = end;
    run_say(run, status);
}

void run_refresh_target(struct run *run, const struct write *write)
{
    source_refresh(run->source, write->target->namespace ? write->target->namespace : write->target->name, false);
}

void run_await_newer(struct run *run, const struct write *write)
{
    run->awaits_newer = true;
    run->conflicts++;
    run_refresh_target(run, write);
}

bool run_has_newer(struct run *run, const struct write *write)
{
    if (run->awaits_newer && write_find(write, run->source->forest) == run->outdated)
        return false;
    run->awaits_newer = false;
    return true;
}

static void prepare(struct run *run)
{
    const struct source *source = run->source;
    if (source->is_current)
        source_want(run->source, change_resource(run->change, source->forest));
    if (!source->is_current) {
        run->waiting_since = MAX(run->waiting_since, source->trouble ? 0 : source_progress_at(source));
        run_say(run, g_strdup(source->trouble ? "waiting for the cluster: the data is stale" : "reading the cluster"));
        if (run_has_waited(run, SERVER_PATIENCE_SECONDS))
            run_finish(run, RUN_UNCONFIRMED,
                       g_strdup_printf("nothing was written, because the data is not current: %s",
                                       source->trouble ? source->trouble->message : "the server does not answer"));
        return;
    }
    g_autoptr(plan) fresh = plan_new(source->forest, run->change);
    if (run->confirmed && plan_allowed(fresh) && plan_equal(run->plan, fresh)) {
        run->steps = g_new0(struct step, run->plan->writes->len);
        run->forest_reviewed = source->forest->revision;
        run->next_send = SEND_DRY_RUN;
        run_enter(run, RUN_WRITING);
        return;
    }
    run->replanned |= run->confirmed;
    run->confirmed = run->server_agrees = false;
    plan_free(run->plan);
    run->plan = g_steal_pointer(&fresh);
    bool asks_server = source->is_cluster && !run->options.local_only && run->plan->writes->len > 0;
    run_enter(run, asks_server ? RUN_CHECKING : RUN_REVIEW);
}

static void checked(const struct verdict *verdict, void *data)
{
    struct run *run = data;
    const struct write *write = run->plan->writes->pdata[run->position];
    g_autofree char *title = object_title(write->target);
    run->in_flight = false;
    if (verdict->answer == ANSWER_CONFLICT && run->conflicts < MOST_CONFLICTS) {
        run_await_newer(run, write);
        run_note_progress(run);
        run_say(run, g_strdup(verdict->message));
    } else if (verdict->answer == ANSWER_BUSY && !run_has_waited(run, SERVER_PATIENCE_SECONDS)) {
        run->not_before = g_get_monotonic_time() + BUSY_PAUSE_MS * 1000;
    } else if (verdict->answer == ANSWER_ACCEPTED || verdict->answer == ANSWER_REFUSED) {
        if (verdict->answer == ANSWER_REFUSED)
            plan_refuse(run->plan, verdict->by_webhook ? "Denied" : "Refused", NULL, "%s refuses%s%s: %s",
                        verdict->by_webhook ? "HNC" : "the server", run->change->next ? " " : "",
                        run->change->next ? title : "", verdict->message);
        else if (verdict->message)
            plan_warn(run->plan, "ServerWarning", NULL, "the server warns: %s", verdict->message);
        run->position++;
        run->conflicts = 0;
        run_say(run, NULL);
        run_note_progress(run);
    } else {
        run_finish(run, RUN_UNCONFIRMED,
                   g_strdup_printf("nothing was written, because the dry run failed: %s", verdict->message));
    }
    run_advance(run);
}

static void check(struct run *run)
{
    const struct write *write;
    while ((write = item_at(run->plan->writes, run->position)) && write->deferred)
        run->position++;
    if (!write) {
        run->server_agrees = plan_allowed(run->plan);
        run_enter(run, RUN_REVIEW);
        return;
    }
    if (!run_has_newer(run, write)) {
        if (run->source->trouble) {
            run->awaits_newer = false;
            run_enter(run, RUN_PREPARING);
        } else if (run_has_idled(run, NEWER_SECONDS)) { /* no newer version is coming, so it was a refusal */
            plan_refuse(run->plan, "Refused", NULL, "the server refuses: %s", run->status);
            run->awaits_newer = false;
            run_enter(run, RUN_REVIEW);
        }
        return;
    }
    const struct object *current = write_find(write, run->source->forest);
    if (!write_fits(write, current)) {
        run_enter(run, RUN_PREPARING);
        return;
    }
    object_unref(run->outdated);
    run->outdated = object_ref(current);
    run->in_flight = true;
    run->source->ops->send(run->source, write, current, true, checked, run);
}

static void give_up(struct run *run)
{
    for (guint i = 0; run->steps && i < run->plan->writes->len; i++)
        if (run->steps[i].state == STEP_PENDING)
            run->steps[i].state = STEP_SKIPPED;
    run_finish(run, RUN_UNCONFIRMED, g_strdup(run->steps ? "interrupted" : "interrupted; nothing was written"));
}

void run_advance(struct run *run)
{
    enum run_phase phase;
    do {
        phase = run->phase;
        if (run->in_flight || g_get_monotonic_time() < run->not_before)
            return;
        if (run->interrupted && phase != RUN_OVER && run->next_send != SEND_READ_BACK)
            give_up(run);
        else if (phase == RUN_PREPARING)
            prepare(run);
        else if (phase == RUN_CHECKING)
            check(run);
        else if (phase == RUN_WRITING)
            run_advance_writing(run);
        else if (phase == RUN_VERIFYING)
            run_advance_verifying(run);
    } while (run->phase > phase);
}

struct run *run_new(struct source *source, const struct change *change, struct run_options options)
{
    struct run *run = g_new0(struct run, 1);
    run->source = source;
    run->change = change_copy(change);
    run->options = options;
    run->unmet = g_ptr_array_new();
    run_enter(run, RUN_PREPARING);
    run_advance(run);
    return run;
}

void run_free(struct run *run)
{
    if (!run)
        return;
    run->source->ops->cancel(run->source, run);
    g_clear_handle_id(&run->timer, g_source_remove);
    for (guint i = 0; run->steps && i < run->plan->writes->len; i++)
        g_free(run->steps[i].failure);
    g_free(run->steps);
    plan_free(run->plan);
    change_free(run->change);
    g_ptr_array_unref(run->unmet);
    object_unref(run->outdated);
    g_free(run->status);
    g_free(run);
}

bool run_can_confirm(const struct run *run)
{
    return run->phase == RUN_REVIEW && plan_allowed(run->plan) && run->plan->writes->len > 0 && !run->source->read_only;
}

void run_confirm(struct run *run)
{
    if (!run_can_confirm(run))
        return;
    run->confirmed = true;
    run->replanned = false;
    run->conflicts = 0;
    run_enter(run, RUN_PREPARING);
    run_advance(run);
}

void run_interrupt(struct run *run)
{
    run->interrupted = true;
    run_advance(run);
}

guint run_count_steps(const struct run *run, enum step_state state)
{
    guint count = 0;
    for (guint i = 0; run->steps && i < run->plan->writes->len; i++)
        count += run->steps[i].state == state;
    return count;
}

/* Later parts are taken back first. */
struct change *run_inverse(const struct run *run)
{
    struct change *inverse = NULL;
    guint taken = G_MAXUINT;
    for (guint i = 0; run->steps && i < run->plan->writes->len; i++) {
        const struct write *write = run->plan->writes->pdata[i];
        if (run->steps[i].state == STEP_DONE && write->part != taken) {
            inverse = change_join(change_copy(run->plan->inverses->pdata[write->part]), inverse);
            taken = write->part;
        }
    }
    return inverse;
}
