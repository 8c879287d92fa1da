#include "client/apply/checking.h"

#include "client/apply/look_ahead.h"
#include "client/apply/machine.h"
#include "client/apply/safeguard.h"
#include "client/apply/verification.h"
#include "client/apply/writing.h"
#include "model/base/json.h"

enum { NEWER_SECONDS = 3, EARLIER_RUN_SECONDS = 2, EARLIER_RUN_PAUSE_MS = 100 };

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

static void begin_review(struct run *run)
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

static bool asks_server(const struct run *run)
{
    return run->source->is_cluster && !run->request.local_only && run->plan->writes->len > 0;
}

static void begin_checking(struct run *run)
{
    run_enter(run, RUN_CHECKING);
    run->machine->look_ahead = asks_server(run) ? look_ahead_new(run, run->machine->advance) : NULL;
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
    if (asks_server(run) || safeguard_is_listing(run))
        begin_checking(run);
    else
        begin_review(run);
}

static const struct write *write_at_hand(const struct run *run)
{
    return item_at(run->plan->writes, run->position);
}

/* Takes the message. */
static void add_server_finding(struct run *run, const struct code *code, char *message)
{
    struct plan *plan = run->plan;
    plan->at_step = ((const struct part *)plan->parts->pdata[write_at_hand(run)->part])->step + 1;
    plan_report(plan, code, NULL, "%s", message);
    plan->at_step = 0;
    run->generation++;
    g_free(message);
}

static void next_request(struct run *run)
{
    struct machine *machine = run->machine;
    const struct write *write = write_at_hand(run);
    bool makes_namespace = write_makes_namespace(write, run->source->forest);
    machine->next_send = machine->next_send == SEND_DRY_RUN && makes_namespace && plan_allowed(run->plan)
                             ? SEND_NAMESPACE_DRY_RUN
                             : SEND_DRY_RUN;
    run->position += machine->next_send == SEND_DRY_RUN;
    machine->conflicts = 0;
    run_say(run, NULL);
    run_note_progress(run);
}

static void retry_or_give_up(struct run *run, const struct api_result *result)
{
    if (result->status == API_BUSY && run_back_off(run, result))
        return;
    g_autofree char *cause = api_result_text(result);
    run_finish(run, RUN_UNCONFIRMED, g_strdup_printf("nothing was written, because the dry run failed: %s", cause));
}

static void was_checked(const struct api_result *result, void *data)
{
    struct run *run = data;
    const struct write *write = write_at_hand(run);
    g_autofree char *title = run->plan->parts->len > 1 ? object_title(write->target) : NULL;
    run->machine->in_flight = false;
    /* An uninstall removes HNC's webhooks first, and the server checks permissions before it calls them. */
    bool is_up_to_webhook = result->by_webhook || (result->status == API_FAILED && run->source->webhook_down);
    if ((is_up_to_webhook && plan_has(run->plan, REMOVES_HNC)) ||
        (result->status == API_CONFLICT && write->may_exist)) {
        next_request(run);
    } else if (result->status == API_CONFLICT && !write->is_untracked && run->machine->conflicts < MOST_CONFLICTS) {
        run_await_newer(run, write);
        run_note_progress(run);
        run_say(run, g_strdup(result->message));
    } else if (result->status == API_REFUSED || (result->status == API_CONFLICT && write->is_untracked)) {
        add_server_finding(run, result->by_webhook ? &CODE_DENIED : &CODE_REFUSED,
                           g_strdup_printf("%s refuses%s%s: %s", result->by_webhook ? "HNC" : "The server",
                                           title ? " " : "", title ? title : "", result->message));
        next_request(run);
    } else if (result->status == API_ACCEPTED) {
        if (result->message)
            add_server_finding(run, &CODE_SERVER_WARNING, g_strdup_printf("The server warns: %s", result->message));
        next_request(run);
    } else {
        retry_or_give_up(run, result);
    }
    run->machine->advance(run);
}

/* HNC's own webhook would judge HNC's request differently, so only the cluster's other policies count. */
static void namespace_was_checked(const struct api_result *result, void *data)
{
    struct run *run = data;
    run->machine->in_flight = false;
    if (result->status == API_REFUSED && !result->by_webhook)
        add_server_finding(run, &CODE_NAMESPACE_REFUSED,
                           g_strdup_printf("The anchor would be accepted, but the cluster refuses the namespace %s: "
                                           "%s. If HNC itself is exempt from that policy, apply the output of -o yaml.",
                                           write_at_hand(run)->target->name, result->message));
    if (result->status == API_BUSY && !result->by_webhook)
        retry_or_give_up(run, result);
    else
        next_request(run);
    run->machine->advance(run);
}

static void check_namespace(struct run *run, const struct object *anchor)
{
    enum permission permission = source_can_i(run->source, "create", &NAMESPACES, NULL);
    if (permission != PERMISSION_GRANTED) {
        if (permission != PERMISSION_ASKING)
            next_request(run);
        return;
    }
    struct write *write = namespace_write_new(anchor);
    run_send(run, write, NULL, true, namespace_was_checked);
    write_free(write);
}

static void await_newer(struct run *run)
{
    if (run->source->error) {
        run_enter(run, RUN_PREPARING);
    } else if (run_has_idled(run, NEWER_SECONDS)) { /* no newer version is coming, so it was a refusal */
        add_server_finding(run, &CODE_REFUSED, g_strdup_printf("The server refuses: %s", run->status));
        begin_review(run);
    }
}

void run_ask_server(struct run *run)
{
    const struct write *write;
    while ((write = asks_server(run) ? write_at_hand(run) : NULL)) {
        bool of_namespace = run->machine->next_send == SEND_NAMESPACE_DRY_RUN;
        enum early_result early = look_ahead_result(run->machine->look_ahead, run->position, of_namespace);
        if (early == EARLY_AWAITED)
            return;
        if (early != EARLY_PASSED && (of_namespace || !write->deferred))
            break;
        next_request(run);
    }
    if (!write) {
        run->server_agrees = asks_server(run) && plan_allowed(run->plan);
        if (!plan_allowed(run->plan) || !safeguard_is_listing(run))
            begin_review(run);
    } else if (run->machine->next_send == SEND_NAMESPACE_DRY_RUN) {
        check_namespace(run, write->target);
    } else if (!run_has_newer(run, write)) {
        await_newer(run);
    } else if (!write_fits(write, write_find(write, run->source->forest))) {
        run_enter(run, RUN_PREPARING);
    } else {
        run_send(run, write, write_find(write, run->source->forest), true, was_checked);
    }
}
