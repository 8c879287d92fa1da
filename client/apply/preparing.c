#include "client/apply/preparing.h"

#include "client/apply/look_ahead.h"
#include "client/apply/machine.h"
#include "client/apply/safeguard.h"
#include "client/apply/verification.h"
#include "client/apply/writing.h"

enum { EARLIER_RUN_SECONDS = 2, EARLIER_RUN_PAUSE_MS = 100 };

static bool awaits_forest(struct run *run)
{
    const struct source *source = run->source;
    g_autoptr(GPtrArray) changes = source->is_current ? steps_changes(run->steps) : NULL;
    g_autoptr(GPtrArray) needed = g_ptr_array_new();
    EACH_ITEM (const struct change, change, changes)
        change->type->needs(change, source->forest, needed);
    EACH_ITEM (const struct resource, resource, needed)
        source_want(run->source, resource);
    if (source->is_current)
        return false;
    run->machine->waiting_since = MAX(run->machine->waiting_since, source->error ? 0 : source_progress_at(source));
    run_say(run, g_strdup(source->error ? "waiting for the cluster: the data is stale" : "reading the cluster"));
    if (run_has_waited(run, SERVER_TIMEOUT_SECONDS))
        run_finish(run, RUN_UNCONFIRMED,
                   g_strdup_printf("nothing was written, because the data is not current: %s",
                                   source->error ? source->error->message : "the server does not answer"));
    return true;
}

void run_go_ahead_if_agreed(struct run *run)
{
    if (run->phase != RUN_REVIEW)
        return;
    bool is_agreed = run_can_confirm(run) && run->agreed && run->agreed == run->generation;
    run->agreed = 0;
    if (!is_agreed)
        return;
    run->confirmed = true;
    run->replanned = false;
    run->machine->conflicts = 0;
    run->machine->has_read_consistently = false; /* a watch may have reconnected to another server since */
    lookups_forget_all(run->machine->lookups);
    safeguard_note_confirmation(run);
    run_enter(run, RUN_PREPARING);
}

void run_begin_review(struct run *run)
{
    if (!plan_allowed(run->plan))
        plan_cut_at_refusal(run->plan);
    text_replace(&run->lag, plan_allowed(run->plan) && !run->plan->writes->len ? plan_lag(run, run->plan) : NULL);
    run_enter(run, RUN_REVIEW);
    run_go_ahead_if_agreed(run);
}

/* What is left of a draft can depend on how far HNC has come with the last run's writes, so it gets a moment. */
static bool awaits_earlier_run(struct run *run, const struct plan *plan)
{
    bool may_wait = run->begun && !run->plan && plan->writes->len && !run->request.local_only &&
                    !run_has_idled(run, EARLIER_RUN_SECONDS);
    g_autofree char *lag = may_wait ? plan_lag(run, plan) : NULL;
    if (lag)
        run_pause(run, EARLIER_RUN_PAUSE_MS);
    return lag != NULL;
}

static enum safeguard_result ask_safeguard(struct run *run)
{
    enum safeguard_result result = safeguard_before_writing(run);
    if (run->machine->awaits_safeguard) /* its requests have their own time limits */
        run_note_progress(run);
    run->machine->awaits_safeguard = result == SAFEGUARD_WAIT;
    return result;
}

/* Takes the plan. */
static void show_plan(struct run *run, struct plan *plan, bool is_as_before)
{
    run->generation += !is_as_before;
    run->replanned |= run->confirmed && !(run->safeguard->backup && run->safeguard->backup->error);
    run->confirmed = run->server_agrees = false;
    plan_free(run->plan);
    run->plan = plan;
    run->revision++;
    safeguard_follow_plan(run);
}

static bool is_unchanged(const struct run *run, const struct plan *fresh)
{
    return run->plan && plan_allowed(run->plan) && plan_allowed(fresh) && plan_equal(run->plan, fresh);
}

bool run_asks_server(const struct run *run)
{
    return run->source->is_cluster && !run->request.local_only && run->plan->writes->len > 0;
}

static void begin_checking(struct run *run)
{
    run_enter(run, RUN_CHECKING);
    run->machine->look_ahead = run_asks_server(run) ? look_ahead_new(run, run->machine->advance) : NULL;
}

void run_prepare(struct run *run)
{
    if (run_awaits_lookups(run) || (run->machine->awaits_safeguard && ask_safeguard(run) == SAFEGUARD_WAIT) ||
        awaits_forest(run))
        return;
    g_autoptr(plan) fresh = run_plan_afresh(run);
    if (awaits_earlier_run(run, fresh))
        return;
    if (fresh->awaits_lookups) {
        if (!run->plan && !run->begun && plan_allowed(fresh) && fresh->writes->len)
            show_plan(run, g_steal_pointer(&fresh), false);
        run_say(run, g_strdup("reading the objects that this change affects"));
        return;
    }
    if (fresh->access->len) {
        source_want(run->source, &CLUSTER_ROLE_BINDINGS);
        if (!run->source->is_current)
            return;
    }
    if (plan_allowed(fresh) && (plan_destroys(fresh) || fresh->possible_overwrites) &&
        !run->machine->has_read_consistently) {
        run->machine->has_read_consistently = true;
        guint64 revision = run->source->forest->revision;
        source_read_consistently(run->source);
        if (!run->source->is_current || run->source->forest->revision != revision)
            return;
    }
    bool is_as_before = is_unchanged(run, fresh);
    enum safeguard_result result = run->confirmed && is_as_before ? ask_safeguard(run) : SAFEGUARD_GO_AHEAD;
    if (result == SAFEGUARD_WAIT)
        return;
    is_as_before &= result == SAFEGUARD_GO_AHEAD;
    if (run->confirmed && is_as_before) {
        run->machine->forest_reviewed = run->source->forest->revision;
        run_begin_writing(run);
        return;
    }
    show_plan(run, g_steal_pointer(&fresh), is_as_before);
    if (run_asks_server(run) || safeguard_is_listing(run))
        begin_checking(run);
    else
        run_begin_review(run);
}
