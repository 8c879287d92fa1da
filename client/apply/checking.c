#include "client/apply/checking.h"

#include "client/apply/look_ahead.h"
#include "client/apply/machine.h"
#include "client/apply/preparing.h"
#include "client/apply/safeguard.h"

enum { NEWER_SECONDS = 3 };

static const struct write *current_write(const struct run *run)
{
    return item_at(run->plan->writes, run->position);
}

/* Takes the message. */
static void add_server_finding(struct run *run, const struct code *code, char *message)
{
    struct plan *plan = run->plan;
    plan->at_step = ((const struct part *)plan->parts->pdata[current_write(run)->part])->step + 1;
    plan_report(plan, code, NULL, "%s", message);
    plan->at_step = 0;
    run->generation++;
    g_free(message);
}

static void next_request(struct run *run)
{
    struct machine *machine = run->machine;
    const struct write *write = current_write(run);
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
    const struct write *write = current_write(run);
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
                                           current_write(run)->target->name, result->message));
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
        run_begin_review(run);
    }
}

void run_ask_server(struct run *run)
{
    const struct write *write;
    while ((write = run_asks_server(run) ? current_write(run) : NULL)) {
        bool of_namespace = run->machine->next_send == SEND_NAMESPACE_DRY_RUN;
        enum early_result early = look_ahead_result(run->machine->look_ahead, run->position, of_namespace);
        if (early == EARLY_AWAITED)
            return;
        if (early != EARLY_PASSED && (of_namespace || !write->deferred))
            break;
        next_request(run);
    }
    if (!write) {
        run->server_agrees = run_asks_server(run) && plan_allowed(run->plan);
        if (!plan_allowed(run->plan) || !safeguard_is_listing(run))
            run_begin_review(run);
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
