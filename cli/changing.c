#include "cli/changing.h"

#include "cli/consent.h"
#include "cli/expect.h"
#include "cli/output.h"
#include "cli/plan_json.h"
#include "cli/plan_output.h"
#include "model/base/error.h"
#include "present/draft_file.h"
#include "present/plan_pages.h"
#include "present/recovery_pages.h"

#include <glib-unix.h>
#include <signal.h>
#include <unistd.h>

struct ending {
    struct run *run;
    int signal;
    guint watch;
    bool arrived;
};

static GStrv involved_namespaces(const struct change *change)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (const struct change *part = change; part; part = part->next) {
        if (part->parent && *part->parent)
            g_strv_builder_add(names, part->parent);
        if (part->like && *part->like)
            g_strv_builder_add(names, part->like);
        bool may_not_exist = part->type == &CHANGE_CREATE || (part->type == &CHANGE_DELETE && part->parent);
        if (part->namespace && *part->namespace && !may_not_exist)
            g_strv_builder_add(names, part->namespace);
    }
    return g_strv_builder_end(names);
}

static void show_progress(const struct run *run)
{
    if (!isatty(STDERR_FILENO))
        return;
    fputs("\r\033[K", stderr);
    g_autofree char *progress = run->phase == RUN_OVER ? NULL : run_progress_text(run);
    print_in_role(stderr, ROLE_TEXT, progress ? progress : "");
    if (run->phase == RUN_WRITING && run->plan->writes->len > 1 && isatty(STDIN_FILENO))
        fputs(" (Ctrl-C stops)", stderr);
}

static void mention_trouble(struct recoverable_run *recoverable)
{
    g_autofree char *error = recoverable_run_take_trouble(recoverable);
    if (error && isatty(STDERR_FILENO))
        fputs("\r\033[K", stderr);
    if (error)
        print_complaint(error);
}

static void await_decision_or_end(struct recoverable_run *recoverable)
{
    const struct run *run = recoverable->run;
    guint64 shown = 0;
    while (run->phase != RUN_REVIEW && run->phase != RUN_OVER) {
        g_main_context_iteration(NULL, true);
        mention_trouble(recoverable);
        if (run->revision != shown && run->attempts)
            show_progress(run);
        shown = run->revision;
    }
}

static gboolean note_signal(void *data)
{
    struct ending *ending = data;
    ending->arrived = true;
    ending->watch = 0;
    run_interrupt(ending->run);
    return G_SOURCE_REMOVE; /* so that a second one ends the program at once */
}

static bool is_ignored(int signal)
{
    struct sigaction present;
    return sigaction(signal, NULL, &present) == 0 && present.sa_handler == SIG_IGN;
}

/* Returns the signal that cut the run short, or 0. */
static int confirm_and_follow(struct recoverable_run *recoverable, bool holds_to_contents)
{
    struct run *run = recoverable->run;
    struct ending endings[] = { { run, .signal = SIGINT }, { run, .signal = SIGTERM }, { run, .signal = SIGHUP } };
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++)
        if (!is_ignored(endings[i].signal))
            endings[i].watch = g_unix_signal_add(endings[i].signal, note_signal, &endings[i]);
    if (!recoverable_run_confirm(recoverable, run->generation, holds_to_contents))
        run_await_hnc(run);
    await_decision_or_end(recoverable);
    int arrived = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        g_clear_handle_id(&endings[i].watch, g_source_remove);
        arrived = endings[i].arrived ? endings[i].signal : arrived;
    }
    return arrived;
}

/* Says where in its file a draft is refused. */
static void locate_refusal(const struct request_to_change *request, const struct plan *plan)
{
    const struct diagnostic *refusal = item_at(plan->findings, 0);
    if (!request->draft || plan_allowed(plan) || !refusal->step)
        return;
    const struct step *step = plan->steps->pdata[refusal->step - 1];
    g_autofree char *message = g_strdup_printf("%s:%d: step %u: %s", request->draft, MAX(step->change->line, 1),
                                               refusal->step, refusal->message);
    print_complaint(message);
}

static bool meets_expectation(const struct request_to_change *request, const struct recoverable_run *recoverable,
                              GError **error)
{
    const struct run *run = recoverable->run;
    g_autoptr(cJSON) plan = request->expected && plan_allowed(run->plan) ? plan_json(run->plan) : NULL;
    g_autofree char *breach = plan ? expectation_breach(request->expected, plan) : NULL;
    if (plan && !breach && recoverable->inventory)
        breach = expectation_excess(request->expected, recoverable->inventory, run->source->is_cluster);
    if (breach)
        g_set_error(error, FORESTER_ERROR, ERROR_REFUSED, "nothing was written: the plan is not the expected one: %s",
                    breach);
    return !breach;
}

static bool back_up(const struct options *options, struct recoverable_run *recoverable, GError **error)
{
    recoverable_run_back_up(recoverable, options->backup);
    while (!recoverable->backup->is_done)
        g_main_context_iteration(NULL, true);
    if (recoverable->backup->error) {
        g_propagate_prefixed_error(error, g_error_copy(recoverable->backup->error), "nothing was written: ");
        return false;
    }
    g_autoptr(page) account = page_new();
    page_backup(account, recoverable->backup);
    bool as_text = same(options->output, "text");
    if (as_text)
        putchar('\n');
    print_page(as_text ? stdout : stderr, account);
    return true;
}

/* JSON is printed once the outcome is known, so its first line goes ahead, to show that printing works. */
static bool clear_to_write(const struct options *options, struct recoverable_run *recoverable, bool asks,
                           GError **error)
{
    if (!check_seen(stdout, error) || (asks && !check_seen(stderr, error)) ||
        !obtain_consent(options, recoverable, error))
        return false;
    if (same(options->output, "json"))
        print_json_opening();
    return check_seen(stdout, error) && (!options->backup || back_up(options, recoverable, error));
}

static void mention_stop(const struct options *options, const struct run *run)
{
    if (same(options->output, "text") && !options->dry_run && run_can_confirm(run))
        print_complaint("files are never modified; -o yaml prints the manifests to commit");
    if (options->backup && plan_allowed(run->plan))
        print_complaint("nothing is written, so no backup is made");
}

static enum exit_status print_outcome(const struct options *options, const struct recoverable_run *recoverable)
{
    static const enum exit_status statuses[] = { EXIT_DONE, EXIT_REFUSED, EXIT_UNREACHED };
    const struct run *run = recoverable->run;
    bool as_text = same(options->output, "text");
    g_autoptr(page) outcome = page_new();
    page_outcome(outcome, run);
    if (run_count_attempts(run, ATTEMPT_DONE) && recoverable->recording.is_stored && !recoverable->undo)
        page_line(outcome, ROLE_DIM, "This is change %u in forester history.", recoverable->recording.id);
    if (as_text && run->attempts)
        putchar('\n');
    if (!same(options->output, "json") || run->end != RUN_SUCCEEDED)
        print_page(run->end == RUN_SUCCEEDED && as_text ? stdout : stderr, outcome);
    return statuses[run->end];
}

static enum exit_status carry_out(const struct options *options, const struct request_to_change *request,
                                  struct recoverable_run *recoverable, int *ended_by, GError **error)
{
    const struct run *run = recoverable->run;
    while (run->phase == RUN_REVIEW) {
        bool stops = options->dry_run || !run->source->is_cluster || !(run_can_confirm(run) || run->lag);
        bool asks = !stops && !run->lag && !options->yes && isatty(STDIN_FILENO);
        show_plan(options, recoverable, asks);
        locate_refusal(request, run->plan);
        if (!meets_expectation(request, recoverable, error))
            return EXIT_REFUSED;
        if (stops) {
            mention_stop(options, run);
            return plan_allowed(run->plan) ? EXIT_DONE : EXIT_REFUSED;
        }
        if (!run->lag && !clear_to_write(options, recoverable, asks, error))
            return exit_status_of(*error);
        *ended_by = confirm_and_follow(recoverable, asks || request->expected);
    }
    return print_outcome(options, recoverable);
}

static bool is_local_only(const struct options *options)
{
    return same(options->output, "yaml") || same(options->dry_run, "client");
}

struct source *load_for_change(const struct options *options, const struct change *change, GError **error)
{
    if (options->backup && !backup_check_path(options->backup, error))
        return NULL;
    g_auto(GStrv) involved = involved_namespaces(change);
    struct source_options wanted = options_for_source(options);
    wanted.roots = involved;
    wanted.with_home = true;
    wanted.once = is_local_only(options);
    return source_load(options, wanted, error);
}

static struct recoverable_run *start_run(struct source *source, const struct options *options,
                                         const struct request_to_change *request)
{
    const struct change *change = request->change;
    g_autofree char *progress = request->draft || change->like ? draft_progress_path(change, source) : NULL;
    struct run_options how = { .local_only = is_local_only(options),
                               .timeout_seconds = seconds_of(options->timeout),
                               .is_draft = request->draft != NULL,
                               .progress_file = progress };
    return request->undo ? recoverable_run_undoing(source, journal_of_user(), request->undo, how)
                         : recoverable_run_new(source, journal_of_user(), change, how);
}

enum exit_status run_request_on(struct source *source, const struct options *options,
                                const struct request_to_change *request, GError **error)
{
    if (source->read_only && !is_local_only(options) && (source->is_cluster || !request->draft)) {
        undo_free(request->undo);
        g_set_error(error, FORESTER_ERROR, ERROR_REFUSED,
                    "read-only mode is on, so nothing is sent; --dry-run=client and -o yaml still work");
        return EXIT_REFUSED;
    }
    g_autoptr(recoverable_run) started = start_run(source, options, request);
    const struct run *run = started->run;
    await_decision_or_end(started);
    if (same(options->output, "yaml") && run->phase == RUN_REVIEW) {
        if (options->backup)
            print_complaint("nothing is written, so no backup is made");
        return meets_expectation(request, started, error) ? print_manifests(run) : EXIT_REFUSED;
    }
    int ended_by = 0;
    enum exit_status status = carry_out(options, request, started, &ended_by, error);
    if (!options->dry_run)
        recoverable_run_note_needless_undo(started);
    mention_trouble(started);
    if (same(options->output, "json") && run->plan)
        print_json(recoverable_run_json(started));
    if (ended_by) { /* a shell stops its script only if the command dies of the signal */
        fflush(stdout);
        raise(ended_by);
    }
    return status;
}

enum exit_status run_request(const struct options *options, const struct request_to_change *request, GError **error)
{
    g_autoptr(source) loaded = load_for_change(options, request->change, error);
    return loaded ? run_request_on(loaded, options, request, error) : exit_status_of(*error);
}

enum exit_status run_change(const struct options *options, const struct change *change, GError **error)
{
    return run_request(options, &(struct request_to_change){ .change = change }, error);
}
