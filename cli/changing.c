#include "cli/changing.h"

#include "cli/consent.h"
#include "cli/expect.h"
#include "cli/loading.h"
#include "cli/output.h"
#include "cli/plan_json.h"
#include "cli/plan_output.h"
#include "client/apply/backup_file.h"
#include "client/apply/safeguard.h"
#include "client/apply/uninstall_backup.h"
#include "model/base/error.h"
#include "model/changes/restore.h"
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

static GStrv involved_namespaces(const GPtrArray *steps)
{
    g_autoptr(GPtrArray) changes = steps_changes(steps);
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    EACH_ITEM (const struct change, part, changes) {
        if (part->parent && *part->parent)
            g_strv_builder_add(names, part->parent);
        if (part->like && *part->like)
            g_strv_builder_add(names, part->like);
        bool may_not_exist = change_has(part, CREATES_NAMESPACE | DELETES_ANCHOR);
        if (part->namespace && *part->namespace && !may_not_exist)
            g_strv_builder_add(names, part->namespace);
        change_add_backup_roots(part, names);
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

static void mention_journal_error(struct run *run)
{
    g_autofree char *error = run_take_journal_error(run);
    if (error && isatty(STDERR_FILENO))
        fputs("\r\033[K", stderr);
    if (error)
        print_complaint(error);
}

static void print_backup(const struct options *options, const struct backup *backup)
{
    g_autoptr(page) account = page_new();
    page_backup(account, backup);
    bool as_text = same(options->output, "text");
    if (as_text)
        putchar('\n');
    print_page(as_text ? stdout : stderr, account);
}

static void await_decision_or_end(const struct options *options, struct run *run)
{
    guint64 shown = 0;
    bool has_shown_backup = false;
    while (run->phase != RUN_REVIEW && run->phase != RUN_OVER) {
        g_main_context_iteration(NULL, true);
        mention_journal_error(run);
        if (run->attempts && !has_shown_backup && safeguard_saved_backup(run)) {
            print_backup(options, safeguard_saved_backup(run));
            has_shown_backup = true;
        }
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
static int confirm_and_follow(const struct options *options, struct run *run)
{
    struct ending endings[] = { { run, .signal = SIGINT }, { run, .signal = SIGTERM }, { run, .signal = SIGHUP } };
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++)
        if (!is_ignored(endings[i].signal))
            endings[i].watch = g_unix_signal_add(endings[i].signal, note_signal, &endings[i]);
    if (!run_confirm(run, run->generation))
        run_accept_no_writes(run);
    await_decision_or_end(options, run);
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
    const struct planned_step *step = plan->steps->pdata[refusal->step - 1];
    g_autofree char *message =
        g_strdup_printf("%s:%d: step %u: %s", request->draft, MAX(step->line, 1), refusal->step, refusal->message);
    print_complaint(message);
}

static bool meets_expectation(const struct request_to_change *request, const struct run *run, GError **error)
{
    g_autoptr(cJSON) plan = request->expected && plan_allowed(run->plan) ? plan_json(run->plan) : NULL;
    g_autofree char *breach = plan ? expectation_breach(request->expected, plan) : NULL;
    if (plan && !breach && run->safeguard->inventory)
        breach = expectation_excess(request->expected, run->safeguard->inventory, run->source->is_cluster);
    if (breach)
        g_set_error(error, FORESTER_ERROR, ERROR_REFUSED, "nothing was written: the plan is not the expected one: %s",
                    breach);
    return !breach;
}

/* JSON is printed when the outcome is known, but its first line is printed now, to check that the output works. */
static bool may_write(const struct options *options, struct run *run, bool asks, GError **error)
{
    if (!check_seen(stdout, error) || (asks && !check_seen(stderr, error)) || !obtain_consent(options, run, error))
        return false;
    if (same(options->output, "json"))
        print_json_opening();
    return check_seen(stdout, error);
}

static void mention_stop(const struct options *options, const struct run *run)
{
    if (same(options->output, "text") && !options->dry_run && run_can_confirm(run))
        print_complaint(options->demo ? "the demo is never modified, so only the plan is shown"
                                      : "files are never modified; -o yaml prints the manifests to commit");
    if (options->backup && plan_allowed(run->plan))
        print_complaint("nothing is written, so no backup is made");
}

static enum exit_status print_outcome(const struct options *options, const struct run *run)
{
    static const enum exit_status statuses[] = { EXIT_DONE, EXIT_REFUSED, EXIT_UNREACHED };
    bool as_text = same(options->output, "text");
    g_autoptr(page) outcome = page_new();
    page_outcome(outcome, run);
    if (run_count_attempts(run, ATTEMPT_DONE) && run->is_journaled)
        page_line(outcome, ROLE_DIM, "This is change %u in forester history.", run->journal_id);
    if (as_text && run->attempts)
        putchar('\n');
    if (!same(options->output, "json") || run->end != RUN_SUCCEEDED)
        print_page(run->end == RUN_SUCCEEDED && as_text ? stdout : stderr, outcome);
    return statuses[run->end];
}

static enum exit_status carry_out(const struct options *options, const struct request_to_change *request,
                                  struct run *run, int *ended_by, GError **error)
{
    while (run->phase == RUN_REVIEW) {
        bool stops = options->dry_run || !run->source->is_cluster || !(run_can_confirm(run) || run->lag);
        bool asks = !stops && !run->lag && !options->yes && isatty(STDIN_FILENO);
        show_plan(options, run, asks);
        locate_refusal(request, run->plan);
        if (!meets_expectation(request, run, error))
            return EXIT_REFUSED;
        if (stops) {
            mention_stop(options, run);
            return plan_allowed(run->plan) ? EXIT_DONE : EXIT_REFUSED;
        }
        if (!run->lag && !may_write(options, run, asks, error))
            return exit_status_of(*error);
        *ended_by = confirm_and_follow(options, run);
        const struct backup *backup = run->safeguard->backup;
        if (backup && backup->error && !run->attempts) {
            g_propagate_prefixed_error(error, g_error_copy(backup->error), "nothing was written: ");
            return exit_status_of(*error);
        }
    }
    return print_outcome(options, run);
}

static bool is_local_only(const struct options *options)
{
    return same(options->output, "yaml") || same(options->dry_run, "client");
}

static bool removes_hnc(const GPtrArray *steps)
{
    const struct step *first = item_at(steps, 0);
    return first && change_has(first->change, REMOVES_HNC);
}

static char *backup_path_for(const struct options *options, const GPtrArray *steps)
{
    return options->backup && removes_hnc(steps) ? uninstall_backup_path(options->backup) : g_strdup(options->backup);
}

struct source *load_for_change(const struct options *options, const GPtrArray *steps, GError **error)
{
    g_autofree char *backup_path = backup_path_for(options, steps);
    if ((backup_path && !backup_check_path(backup_path, error)) || !steps_read_backups(steps, error))
        return NULL;
    g_auto(GStrv) involved = involved_namespaces(steps);
    struct source_options wanted = options_for_source(options);
    wanted.roots = involved;
    wanted.with_home = true;
    wanted.hnc_is_optional = removes_hnc(steps);
    wanted.once = is_local_only(options);
    return source_load(options, wanted, error);
}

static struct run *start_run(struct source *source, const struct options *options,
                             const struct request_to_change *request)
{
    g_autofree char *backup_path = backup_path_for(options, request->steps);
    return run_start(source,
                     (struct run_request){ request->steps, request->undo, .is_draft = request->draft != NULL,
                                           .journal = journal_of_user(), .backup_path = backup_path,
                                           .local_only = is_local_only(options),
                                           .skips_inventory = same(options->output, "yaml"),
                                           .is_unattended = options->yes && !request->expected,
                                           .timeout_seconds = seconds_of(options->timeout) },
                     NULL);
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
    if (removes_hnc(request->steps) && same(options->output, "yaml")) {
        usage_fail(error, "an uninstall has no manifests; use -o text, -o markdown or -o json");
        return exit_status_of(*error);
    }
    if (removes_hnc(request->steps) && source->is_cluster && !options->dry_run && !options->backup) {
        usage_fail(error, "an uninstall needs --backup FILE, where it first saves HNC's objects; or use --dry-run");
        return exit_status_of(*error);
    }
    g_autoptr(run) started = start_run(source, options, request);
    const struct run *run = started;
    await_decision_or_end(options, started);
    if (same(options->output, "yaml") && run->phase == RUN_REVIEW) {
        if (options->backup)
            print_complaint("nothing is written, so no backup is made");
        return meets_expectation(request, started, error) ? print_manifests(run) : EXIT_REFUSED;
    }
    int ended_by = 0;
    enum exit_status status = carry_out(options, request, started, &ended_by, error);
    if (!options->dry_run && !run->lag)
        run_accept_no_writes(started);
    mention_journal_error(started);
    if (same(options->output, "json") && run->plan)
        print_json(run_json(started));
    if (ended_by) { /* a shell stops its script only if the command dies of the signal */
        fflush(stdout);
        raise(ended_by);
    }
    return status;
}

enum exit_status run_request(const struct options *options, const struct request_to_change *request, GError **error)
{
    g_autoptr(source) loaded = load_for_change(options, request->steps, error);
    return loaded ? run_request_on(loaded, options, request, error) : exit_status_of(*error);
}

enum exit_status run_change(const struct options *options, const struct change *change, GError **error)
{
    g_autoptr(GPtrArray) steps = steps_of(change);
    return run_request(options, &(struct request_to_change){ .steps = steps }, error);
}
