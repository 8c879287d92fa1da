/* Sends a confirmed plan's writes, one at a time. A part that fails stops; the other parts go on. */
#include "client/run/run.h"

enum { CATCH_UP_SECONDS = 4, LANDING_SECONDS = 2, RETRY_PAUSE_MS = 200 };

static const struct write *write_at_hand(const struct run *run)
{
    return item_at(run->plan->writes, run->position);
}

static void next_write(struct run *run)
{
    run->position++;
    run->next_send = SEND_DRY_RUN;
    run->awaits_newer = false;
    run->conflicts = 0;
    run_say(run, NULL);
    run_note_progress(run);
}

static void step_done(struct run *run)
{
    run->steps[run->position].state = STEP_DONE;
    run_refresh_target(run, write_at_hand(run));
    next_write(run);
}

/* Takes the reason. Once the server is out of reach, the other parts are not tried. */
static void step_failed(struct run *run, enum run_end end, char *reason)
{
    guint part = write_at_hand(run)->part;
    run->steps[run->position] = (struct step){ STEP_FAILED, reason };
    run->end = MAX(run->end, end);
    for (next_write(run); write_at_hand(run); run->position++) {
        if (write_at_hand(run)->part != part && (end == RUN_REFUSED || run->source->is_current))
            break;
        run->steps[run->position].state = STEP_SKIPPED;
    }
}

static void pause_briefly(struct run *run, const char *why)
{
    run->not_before = g_get_monotonic_time() + RETRY_PAUSE_MS * 1000;
    run_say(run, g_strdup(why));
}

static void was_read_back(const struct verdict *verdict, void *data)
{
    struct run *run = data;
    run->in_flight = false;
    if (verdict->answer == ANSWER_ACCEPTED && write_is_done(write_at_hand(run), verdict->object))
        step_done(run);
    else if (verdict->answer == ANSWER_ACCEPTED ? !run_has_idled(run, LANDING_SECONDS)
                                                : !run_has_waited(run, SERVER_PATIENCE_SECONDS))
        pause_briefly(run, "the answer was lost; reading the object back");
    else if (verdict->answer == ANSWER_ACCEPTED)
        step_failed(
            run, RUN_UNCONFIRMED,
            g_strdup("the answer was lost, and the object read back does not show the write; it was not repeated"));
    else
        step_failed(
            run, RUN_UNCONFIRMED,
            g_strdup_printf("the answer was lost, so it may or may not have been written: %s", verdict->message));
    run_advance(run);
}

static void was_answered(const struct verdict *verdict, void *data)
{
    struct run *run = data;
    const struct write *write = write_at_hand(run);
    run->in_flight = false;
    /* HNC's webhook may not yet have seen the step before. */
    bool may_catch_up = write->deferred && verdict->answer == ANSWER_REFUSED && !run_has_idled(run, CATCH_UP_SECONDS);
    if (verdict->answer == ANSWER_ACCEPTED && run->next_send == SEND_DRY_RUN) {
        run->next_send = SEND_WRITE;
    } else if (verdict->answer == ANSWER_ACCEPTED) {
        step_done(run);
    } else if (verdict->answer == ANSWER_CONFLICT && run->conflicts < MOST_CONFLICTS) {
        run_await_newer(run, write);
    } else if (may_catch_up || (verdict->answer == ANSWER_BUSY && !run_has_waited(run, SERVER_PATIENCE_SECONDS))) {
        pause_briefly(run, verdict->message);
    } else if (verdict->answer == ANSWER_LOST && run->next_send == SEND_WRITE) {
        run->next_send = SEND_READ_BACK;
        run_note_progress(run);
    } else {
        bool refused = verdict->answer == ANSWER_REFUSED || verdict->answer == ANSWER_CONFLICT;
        step_failed(run, refused ? RUN_REFUSED : RUN_UNCONFIRMED, g_strdup(verdict->message));
    }
    run_advance(run);
}

/* With nothing written yet, the whole change is planned again, and reviewed again unless it is the same. */
static void start_over(struct run *run)
{
    g_clear_pointer(&run->steps, g_free);
    run->next_send = SEND_DRY_RUN;
    run_enter(run, RUN_PREPARING);
}

/* A guard covers one object, but what a write does depends on others, which may have changed while it waited. */
static bool plan_is_as_reviewed(struct run *run)
{
    if (run->forest_reviewed == run->source->forest->revision)
        return true;
    run->forest_reviewed = run->source->forest->revision;
    g_autoptr(plan) fresh = plan_new(run->source->forest, run->change);
    return plan_allowed(fresh) && plan_equal(run->plan, fresh);
}

static bool loss_was_reviewed(const struct plan *reviewed, const struct effect *loss)
{
    EACH_ITEM (const struct effect, effect, reviewed->effects)
        if (effect->kind == loss->kind && same(effect->namespace, loss->namespace) && same(effect->key, loss->key) &&
            same(effect->before, loss->before))
            return true;
    return false;
}

/* Once some writes are done the plan cannot be the same, but what remains must destroy nothing that was not reviewed,
 * nor, if somebody else has edited the very object, raise a new finding. */
static bool remainder_is_as_reviewed(const struct run *run, const struct write *write, bool had_conflict)
{
    const struct change *part = run->change;
    for (guint i = 0; i < write->part; i++)
        part = part->next;
    g_autoptr(change) alone = change_copy_part(part, NULL);
    g_autoptr(plan) remainder = plan_new(run->source->forest, alone);
    /* A deferred step may look refused only because the step before has not been seen yet. */
    if (!plan_allowed(remainder) && (!write->deferred || plan_finding(remainder, "Conflict")))
        return false;
    EACH_ITEM (const struct effect, effect, remainder->effects)
        if ((effect_overwrites(effect) || effect_deletes_namespace(effect)) && !loss_was_reviewed(run->plan, effect))
            return false;
    EACH_ITEM (const struct finding, finding, had_conflict ? remainder->findings : NULL)
        if (finding->level == LEVEL_WARNING && !plan_finding(run->plan, finding->code))
            return false;
    return true;
}

static char *obstacle(struct run *run, const struct write *write)
{
    if (!run->source->is_current)
        return g_strdup("the cluster's data to be current");
    if (!run_has_newer(run, write))
        return g_strdup("the newer version that the server spoke of");
    return write_awaits(write, run->source->forest);
}

/* Returns whether the next write can be turned to at once. */
static bool try_write(struct run *run, const struct write *write)
{
    bool had_conflict = run->awaits_newer;
    const struct object *current = write_find(write, run->source->forest);
    g_autofree char *awaited = obstacle(run, write);
    if (awaited && !run_has_waited(run, SERVER_PATIENCE_SECONDS)) {
        run_say(run, g_strdup_printf("waiting for %s", awaited));
        if (run->source->is_current)
            run_refresh_target(run, write);
        return false;
    }
    if (!awaited && run->position == 0 && (had_conflict || !plan_is_as_reviewed(run))) {
        start_over(run);
        return false;
    }
    if (run->source->is_current && write->verb != WRITE_CREATE && write_is_done(write, current)) {
        step_done(run);
    } else if (awaited) {
        step_failed(run, RUN_UNCONFIRMED, g_strdup_printf("gave up waiting for %s", awaited));
    } else if (!write_fits(write, current)) {
        step_failed(run, RUN_REFUSED, g_strdup("somebody else changed it after the review"));
    } else if (run->position > 0 && !remainder_is_as_reviewed(run, write, had_conflict)) {
        step_failed(run, RUN_REFUSED,
                    g_strdup("the cluster changed, and this would now be refused, or do more than was reviewed"));
    } else {
        /* The dry run proves the connection alive, bears any wait for a login, and lets the watches catch up. */
        if (!run->source->is_cluster || !(run->position == 0 || write->deferred || plan_destroys(run->plan)))
            run->next_send = SEND_WRITE;
        object_unref(run->outdated);
        run->outdated = object_ref(current);
        run->in_flight = true;
        run->source->ops->send(run->source, write, current, run->next_send == SEND_DRY_RUN, was_answered, run);
    }
    return !run->in_flight;
}

void run_advance_writing(struct run *run)
{
    if (run->next_send == SEND_READ_BACK) {
        run->in_flight = true;
        run->source->ops->read_back(run->source, write_at_hand(run)->target, was_read_back, run);
        return;
    }
    while (write_at_hand(run))
        if (!try_write(run, write_at_hand(run)))
            return;
    run_begin_verifying(run);
}
