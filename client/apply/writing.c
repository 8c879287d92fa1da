#include "client/apply/writing.h"

#include "client/apply/concurrent_edits.h"
#include "client/apply/guard.h"
#include "client/apply/machine.h"
#include "client/apply/owners.h"
#include "client/apply/progress.h"
#include "client/apply/recording.h"
#include "client/apply/safeguard.h"
#include "client/apply/verification.h"
#include "client/apply/waiting.h"
#include "client/apply/write_records.h"
#include "model/plan/simulation.h"

enum { CATCH_UP_SECONDS = 4, LANDING_SECONDS = 2, RETRY_PAUSE_MS = 200 };

static const struct write *current_write(const struct run *run)
{
    return run->plan->writes->pdata[run->position];
}

static const struct part *current_part(const struct run *run)
{
    return item_at(run->plan->parts, run->machine->part);
}

static bool is_recorded(const struct run *run, const struct write *write)
{
    return run->request.journal && (!write->is_untracked || write->verb == WRITE_CREATE);
}

/* An object that is made and then deleted by somebody else would look as if the write had yet to show. */
static void note_arrival(const struct object *old, const struct object *now, void *data)
{
    const struct run *run = data;
    struct attempt *attempt = old ? NULL : g_hash_table_lookup(run->machine->creations, now);
    if (attempt)
        attempt->has_arrived = true;
}

void run_begin_writing(struct run *run)
{
    run->machine->creations = object_set_new();
    forest_observe(run->source->forest, note_arrival, run);
    run->attempts = g_new0(struct attempt, run->plan->writes->len + 1);
    run->machine->verifications = g_new0(struct verification, run->plan->parts->len);
    run->machine->stop_at = run->plan->parts->len;
    run_watch_edits(run);
    run_enter(run, RUN_WRITING);
}

void run_drop_attempts(struct run *run)
{
    for (guint i = 0; run->attempts && i < run->plan->writes->len; i++) {
        g_free(run->attempts[i].failure);
        g_free(run->attempts[i].uid);
        object_unref(run->attempts[i].replaced);
    }
    for (guint i = 0; run->attempts && i < run->plan->parts->len; i++)
        verification_clear(&run->machine->verifications[i]);
    g_clear_pointer(&run->attempts, g_free);
    g_clear_pointer(&run->machine->verifications, g_free);
    forest_unobserve(run->source->forest, run);
    g_clear_pointer(&run->machine->creations, g_hash_table_unref);
    run_forget_edits(run);
}

static void finish_attempt(struct run *run, enum attempt_state state)
{
    struct machine *machine = run->machine;
    run->attempts[run->position].state = state;
    if (state == ATTEMPT_DONE) {
        run->attempts[run->position].replaced = object_ref(machine->outdated);
        run_refresh_target(run, current_write(run));
        lookups_forget_object(machine->lookups, current_write(run)->target);
        const struct part *part = current_part(run);
        if (part->change->type->obstacle || run->position + 1 == part->first_write + part->write_count)
            lookups_forget_polled(machine->lookups);
    }
    run->position++;
    machine->next_send = SEND_DRY_RUN;
    machine->awaits_newer = false;
    machine->conflicts = 0;
    run_say(run, NULL);
    run_note_progress(run);
}

static void skip_rest_of(struct run *run, const struct part *part)
{
    while (run->position < part->first_write + part->write_count)
        finish_attempt(run, ATTEMPT_SKIPPED);
}

/* Takes the reason. Once the server is out of reach, no other part is tried. */
static void fail_attempt(struct run *run, enum run_end end, char *reason)
{
    const struct part *part = current_part(run);
    const struct planned_step *step = run->plan->steps->pdata[part->step];
    run->attempts[run->position].failure = reason;
    run->end = MAX(run->end, end);
    finish_attempt(run, ATTEMPT_FAILED);
    skip_rest_of(run, part);
    if (end != RUN_REFUSED && !run->source->is_current)
        run->machine->stop_at = run->machine->part + 1;
    else if (run->plan->is_draft && !(run->request.undo && change_has(part->change, RESTORES_OBJECT)))
        run->machine->stop_at = MIN(run->machine->stop_at, step->first_part + step->part_count);
}

static void note_done(struct run *run, const struct api_result *result)
{
    run->attempts[run->position].uid = g_strdup(json_text(json_get(result->json, "metadata"), "uid"));
    finish_attempt(run, ATTEMPT_DONE);
}

static void judge_read_back(struct run *run, const struct api_result *result)
{
    const struct write *write = current_write(run);
    bool was_read = result->status == API_ACCEPTED;
    bool is_shown = write->is_untracked ? write_shows_in(write, result->json)
                                        : (result->object || !write->patch) && write_is_done(write, result->object);
    if (was_read && is_shown) {
        if (is_recorded(run, write))
            recording_note_answer(run, result);
        note_done(run, result);
    } else if (was_read && cJSON_IsArray(write->patch)) {
        fail_attempt(run, RUN_UNCONFIRMED, g_strdup("the answer was lost, so it may or may not have been written"));
    } else if (was_read ? !run_has_idled(run, LANDING_SECONDS) : !run_has_waited(run, SERVER_TIMEOUT_SECONDS)) {
        run_pause(run, RETRY_PAUSE_MS);
        run_say(run, g_strdup("the answer was lost; reading the object back"));
    } else if (was_read) {
        fail_attempt(
            run, RUN_UNCONFIRMED,
            g_strdup("the answer was lost, and the object read back does not show the write; it was not repeated"));
    } else {
        fail_attempt(
            run, RUN_UNCONFIRMED,
            g_strdup_printf("the answer was lost, so it may or may not have been written: %s", result->message));
    }
}

static void was_read_back(const struct api_result *result, void *data)
{
    struct run *run = data;
    run->machine->in_flight = false;
    judge_read_back(run, result);
    run->machine->advance(run);
}

/* An untracked write can only be compared with the whole object. */
static void read_back(struct run *run, const struct write *write)
{
    const struct object *target = write->target;
    if (!write->is_untracked) {
        run->machine->in_flight = true;
        run->source->ops->read_back(run->source, target, was_read_back, run);
        return;
    }
    const struct lookup *lookup =
        lookups_get(run->machine->lookups, (struct query){ target->resource, target->namespace, .name = target->name });
    if (run_awaits_lookups(run))
        return;
    g_autoptr(cJSON) whole = cJSON_Duplicate(lookup_object(lookup), true);
    g_autofree char *why_not = g_strdup(lookup->why_not ? lookup->why_not : "it cannot be read");
    enum api_status status = lookup->state == LOOKUP_READ ? API_ACCEPTED : API_FAILED;
    lookups_forget_object(run->machine->lookups, target);
    judge_read_back(run, &(struct api_result){ .status = status, .message = why_not, .json = whole });
}

static void was_answered(const struct api_result *result, void *data)
{
    struct run *run = data;
    struct machine *machine = run->machine;
    const struct write *write = current_write(run);
    machine->in_flight = false;
    if (machine->next_send == SEND_WRITE && is_recorded(run, write))
        recording_note_answer(run, result);
    /* HNC's webhook may not yet have seen the write before. */
    bool may_catch_up = write->deferred && result->status == API_REFUSED && !run_has_idled(run, CATCH_UP_SECONDS);
    if (result->status == API_ACCEPTED && machine->next_send == SEND_DRY_RUN) {
        machine->next_send = SEND_WRITE;
    } else if (result->status == API_ACCEPTED) {
        note_done(run, result);
    } else if (result->status == API_CONFLICT && write->may_exist) {
        finish_attempt(run, ATTEMPT_NEEDLESS);
    } else if (result->status == API_CONFLICT && !write->is_untracked && machine->conflicts < MOST_CONFLICTS) {
        run_await_newer(run, write);
    } else if (result->status == API_LOST && machine->next_send == SEND_WRITE) {
        machine->next_send = SEND_READ_BACK;
        lookups_forget_object(machine->lookups, write->target);
        run_note_progress(run);
    } else if (!(may_catch_up || result->status == API_BUSY) || !run_back_off(run, result)) {
        bool refused = result->status == API_REFUSED || result->status == API_CONFLICT;
        fail_attempt(run, refused ? RUN_REFUSED : RUN_UNCONFIRMED, api_result_text(result));
        if (result->status == API_BUSY && result->retry_after) /* that applies to the other parts too */
            machine->stop_at = machine->part + 1;
    }
    run->machine->advance(run);
}

static bool plan_is_as_reviewed(struct run *run)
{
    if (run->machine->forest_reviewed == run->source->forest->revision)
        return true;
    run->machine->forest_reviewed = run->source->forest->revision;
    g_autoptr(plan) fresh = run_plan_afresh(run);
    return plan_allowed(fresh) && plan_equal(run->plan, fresh);
}

/* One write may resume propagation in a subtree and the next halt it again. Waiting makes the result predictable. */
static char *resumed_copies_awaited(const struct run *run, guint position)
{
    const struct effect *unreal = NULL;
    bool resumes = false;
    EACH_ITEM (const struct effect, effect, run->plan->write_effects->pdata[position]) {
        resumes |= effect->kind == EFFECT_CONDITION && same(effect->key, ACTIVITIES_HALTED) && !effect->after;
        if (effect->kind == EFFECT_OBJECT && effect_is_observable(effect, run->source->forest) &&
            !effect_is_real(effect, run->source->forest))
            unreal = effect;
    }
    return resumes && unreal ? g_strdup_printf("HNC to update the copies in %s", unreal->namespace) : NULL;
}

static char *obstacle(struct run *run, const struct write *write)
{
    if (!run->source->is_current && !write->is_untracked)
        return g_strdup("the cluster's data to be current");
    if (!run_has_newer(run, write))
        return g_strdup("the newer version of the object");
    if (run->position > current_part(run)->first_write && !write_is_visible(run, run->position - 1))
        return g_strdup("the previous write to appear");
    char *copies =
        run->position > current_part(run)->first_write ? resumed_copies_awaited(run, run->position - 1) : NULL;
    return copies ? copies : write_awaits(write, run->source->forest);
}

static void note_step(struct run *run, guint step)
{
    g_autoptr(GError) error = NULL;
    if (run->progress_file && run->source->is_cluster && step != run->machine->noted_step &&
        !progress_write(run->progress_file, step, &error) && !run->machine->noted_step)
        g_ptr_array_add(
            run->remarks,
            g_strdup_printf("The draft's progress could not be saved (%s), so a second run may repeat steps",
                            error->message));
    run->machine->noted_step = step;
}

static struct lookups *record_lookups(const struct run *run)
{
    return run->source->is_cluster ? run->machine->lookups : NULL;
}

/* Returns whether the write may go on. If not, it waits or has failed. */
static bool read_records(struct run *run, const struct write *write)
{
    char *failure = NULL;
    enum records_state state = is_recorded(run, write)
                                   ? write_records_read(write, run->source->forest, record_lookups(run),
                                                        run_has_idled(run, LANDING_SECONDS), &failure)
                                   : RECORDS_READY;
    if (state == RECORDS_FAILED) {
        fail_attempt(run, RUN_UNCONFIRMED, failure);
    } else if (state == RECORDS_STALE) {
        run_refresh_target(run, write);
        run_pause(run, RETRY_PAUSE_MS);
    }
    return state == RECORDS_READY;
}

static void send_write(struct run *run, const struct write *write)
{
    struct machine *machine = run->machine;
    /* A dry run first shows that the connection and the login work, and lets the watches catch up. */
    bool needs_dry_run = run->position == 0 || write->deferred || run->plan->deleted->len || run->plan->overwrites;
    if (!run->source->is_cluster || !needs_dry_run)
        machine->next_send = SEND_WRITE;
    if (machine->next_send == SEND_WRITE) {
        note_step(run, current_part(run)->step + 1);
        run_note_write_sent(run, write);
        run->attempts[run->position].has_arrived = false;
        g_hash_table_insert(machine->creations, object_ref(write->target), &run->attempts[run->position]);
        recording_note_sending(
            run, is_recorded(run, write) ? write_records(write, run->source->forest, record_lookups(run)) : NULL);
    }
    run_send(run, write, write_find(write, run->source->forest), machine->next_send == SEND_DRY_RUN, was_answered);
}

/* Returns whether the next write can be turned to at once. */
static bool try_write(struct run *run, const struct write *write)
{
    g_autofree char *awaited = obstacle(run, write);
    if (awaited && !run_has_waited(run, SERVER_TIMEOUT_SECONDS)) {
        run_say(run, g_strdup_printf("waiting for %s", awaited));
        if (run->source->is_current)
            run_refresh_target(run, write);
        return false;
    }
    if (awaited) {
        fail_attempt(run, RUN_UNCONFIRMED, g_strdup_printf("gave up waiting for %s", awaited));
        return true;
    }
    if (!read_records(run, write) || run_awaits_lookups(run))
        return false;
    /* With nothing written yet, the whole change is planned again, and reviewed again unless it is the same. */
    if (run->position == 0 && !plan_is_as_reviewed(run)) {
        run_drop_attempts(run);
        run_enter(run, RUN_PREPARING);
        return false;
    }
    g_autofree char *why = NULL;
    enum guard_result result =
        run->position && !write->is_untracked
            ? guard_write(run->plan, run->position, run->source->forest, run->machine->lookups, &why)
            : GUARD_AS_REVIEWED;
    if (lookups_are_pending(run->machine->lookups)) /* the guard has asked for something */
        return !run_awaits_lookups(run);
    if (result == GUARD_AS_REVIEWED && !run_fill_in_owners(run, write))
        result = GUARD_NEEDLESS;
    if (result == GUARD_AS_REVIEWED) {
        send_write(run, write);
    } else if (result == GUARD_NEEDLESS) {
        finish_attempt(run, ATTEMPT_NEEDLESS);
    } else if (write->deferred && !run_has_idled(run, CATCH_UP_SECONDS)) { /* the watches may just be out of step */
        run_pause(run, RETRY_PAUSE_MS);
        return false;
    } else {
        fail_attempt(run, RUN_REFUSED, g_steal_pointer(&why));
    }
    return !run->machine->in_flight;
}

enum readiness { READY, WAITING, ABANDONED };

static enum readiness await_dependencies(struct run *run, const struct part *part)
{
    for (guint i = 0; i < part->depends_on->len; i++) {
        guint index = g_array_index(part->depends_on, guint, i);
        const struct part *earlier = run->plan->parts->pdata[index];
        struct verification *verification = &run->machine->verifications[index];
        if (!verification->unmet || verification->is_given_up ||
            run_count_written(run, earlier->first_write, earlier->write_count) < earlier->write_count)
            return ABANDONED;
        if (verification_check(run, index))
            continue;
        if (verification_is_overdue(run, index)) {
            verification->is_given_up = true;
            run->end = RUN_UNCONFIRMED;
            if (run->plan->is_draft)
                run->machine->stop_at = run->machine->part;
            return ABANDONED;
        }
        g_autofree char *title = earlier->change->type->title(earlier->change, earlier->change->namespace);
        run_say(run, g_strdup_printf("waiting for HNC to act on: %s", title));
        verification_refresh(run, index);
        return WAITING;
    }
    return READY;
}

/* Returns whether its turn is over. */
static bool write_part(struct run *run, const struct part *part)
{
    enum readiness readiness = READY;
    if (run->position == part->first_write)
        readiness = run->machine->part >= run->machine->stop_at ? ABANDONED : await_dependencies(run, part);
    if (readiness == ABANDONED)
        skip_rest_of(run, part);
    if (readiness != READY)
        return readiness == ABANDONED;
    char *why = NULL;
    enum safeguard_result result = part->write_count && run->position == part->first_write
                                       ? safeguard_before_part(run, part, &why)
                                       : SAFEGUARD_GO_AHEAD;
    if (result == SAFEGUARD_WAIT) {
        run_note_progress(run); /* its requests have their own time limits */
        return false;
    }
    if (result == SAFEGUARD_STOP)
        fail_attempt(run, RUN_REFUSED, why);
    while (run->position < part->first_write + part->write_count)
        if (!try_write(run, current_write(run)))
            return false;
    if (!part->write_count || run_count_written(run, part->first_write, part->write_count))
        verification_begin(run, run->machine->part);
    return true;
}

bool run_is_amid_part(const struct run *run)
{
    const struct part *part = run->phase == RUN_WRITING ? current_part(run) : NULL;
    return part && run->position > part->first_write && run->position < part->first_write + part->write_count;
}

void run_write(struct run *run)
{
    if (run->machine->next_send == SEND_READ_BACK) {
        read_back(run, current_write(run));
        return;
    }
    for (; current_part(run); run->machine->part++)
        if (!write_part(run, current_part(run)) || run->interrupted)
            return;
    if (run->plan->is_draft && run->machine->noted_step && run_is_all_written(run))
        note_step(run, run->plan->steps->len + 1);
    else if (run->progress_file && !run->plan->is_draft && run->end == RUN_SUCCEEDED)
        progress_forget(run->progress_file);
    run_begin_verifying(run);
}
