#include "cli/changing.h"

#include "cli/consent.h"
#include "cli/expect.h"
#include "cli/output.h"
#include "cli/plan_json.h"
#include "model/forest/error.h"
#include "present/draft_file.h"
#include "present/markdown.h"
#include "present/plan_pages.h"
#include "present/recovery_pages.h"

#include <glib-unix.h>
#include <signal.h>
#include <unistd.h>

enum { GROUPS_OF_A_KIND = 1000 };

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

static void mention_trouble(struct errand *errand)
{
    g_autofree char *trouble = errand_take_trouble(errand);
    if (trouble && isatty(STDERR_FILENO))
        fputs("\r\033[K", stderr);
    if (trouble)
        print_complaint(trouble);
}

static void await_decision_or_end(struct errand *errand)
{
    const struct run *run = errand->run;
    guint64 shown = 0;
    while (run->phase != RUN_REVIEW && run->phase != RUN_OVER) {
        g_main_context_iteration(NULL, true);
        mention_trouble(errand);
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
static int confirm_and_follow(struct errand *errand)
{
    struct run *run = errand->run;
    struct ending endings[] = { { run, .signal = SIGINT }, { run, .signal = SIGTERM }, { run, .signal = SIGHUP } };
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++)
        if (!is_ignored(endings[i].signal))
            endings[i].watch = g_unix_signal_add(endings[i].signal, note_signal, &endings[i]);
    if (!run_confirm(run, run->edition))
        run_await_hnc(run);
    await_decision_or_end(errand);
    int arrived = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        g_clear_handle_id(&endings[i].watch, g_source_remove);
        arrived = endings[i].arrived ? endings[i].signal : arrived;
    }
    return arrived;
}

static void print_review(FILE *stream, const struct errand *errand, const char *peril)
{
    const struct run *run = errand->run;
    g_autoptr(page) review = page_new();
    if (run->replanned)
        page_line(review, ROLE_WARNING,
                  "The cluster changed after the plan was made, and nothing was written. It is now:");
    page_line(review, ROLE_TITLE, "%s", run->plan->title);
    if (run->source->is_cluster)
        page_add(review, ROLE_TEXT, "  (context %s)", run->source->name);
    page_verdict(review, run);
    page_findings(review, run->plan);
    page_gap(review);
    page_summary(review, run->plan, GROUPS_OF_A_KIND);
    if (errand->contents) {
        page_heading(review, "What goes with it");
        page_contents(review, errand->contents, GROUPS_OF_A_KIND);
    }
    page_steps(review, run);
    if (plan_allowed(run->plan) && run->plan->parts->len == 1 && !run->plan->is_draft)
        page_requests(review, run->plan);
    if (peril) {
        page_gap(review);
        page_line(review, ROLE_ERROR, "%s", peril);
    }
    print_page(stream, review);
}

static enum exit_status print_manifests(const struct run *run)
{
    g_autoptr(page) findings = page_new();
    page_findings(findings, run->plan);
    if (plan_allowed(run->plan) && !run->plan->writes->len)
        page_verdict(findings, run);
    print_page(stderr, findings);
    g_autofree char *yaml = plan_yaml(run->plan, run->source->forest);
    fputs(yaml, stdout);
    return plan_allowed(run->plan) ? EXIT_DONE : EXIT_REFUSED;
}

/* Says where in its file a draft is refused. */
static void locate_refusal(const struct request_to_change *request, const struct plan *plan)
{
    const struct finding *refusal = item_at(plan->findings, 0);
    if (!request->draft || plan_allowed(plan) || !refusal->step)
        return;
    const struct step *step = plan->steps->pdata[refusal->step - 1];
    g_autofree char *message = g_strdup_printf("%s:%d: step %u: %s", request->draft, MAX(step->change->line, 1),
                                               refusal->step, refusal->message);
    print_complaint(message);
}

static bool meets_expectation(const struct request_to_change *request, const struct run *run, GError **error)
{
    g_autoptr(cJSON) plan = request->expected && plan_allowed(run->plan) ? plan_json(run->plan) : NULL;
    g_autofree char *breach = plan ? expectation_breach(request->expected, plan) : NULL;
    if (breach)
        g_set_error(error, FORESTER_ERROR, ERROR_REFUSED, "nothing was written: the plan is not the expected one: %s",
                    breach);
    return !breach;
}

static void print_markdown(const struct errand *errand, const char *peril)
{
    g_autofree char *plan = plan_markdown(errand->run->plan, errand->run->source->name);
    g_autoptr(GString) markdown = g_string_new(plan);
    if (errand->contents)
        markdown_contents(markdown, errand->contents);
    if (peril)
        g_string_append_printf(markdown, "\n**%s**\n", peril);
    fputs(markdown->str, stdout);
}

static void show_plan(const struct options *options, struct errand *errand, bool asks)
{
    const struct run *run = errand->run;
    if (errand_update(errand))
        print_complaint("the backup was of the earlier plan, and has been removed");
    while (errand->contents && !errand->contents->is_done)
        g_main_context_iteration(NULL, true);
    g_autofree char *peril = errand_peril(errand, options->backup != NULL);
    bool as_text = same(options->output, "text");
    if (as_text)
        print_review(stdout, errand, peril);
    if (same(options->output, "markdown"))
        print_markdown(errand, peril);
    if (asks && !(as_text && isatty(STDOUT_FILENO)))
        print_review(stderr, errand, peril);
    else if (peril && !as_text && options->yes && !options->dry_run)
        print_complaint(peril);
    if (run->begun && run->plan->is_draft && as_text) {
        g_autofree char *note = g_strdup_printf(
            "this draft has been run here before; to plan it from its start, remove %s", run->options.progress_file);
        print_complaint(note);
    }
}

static bool back_up(const struct options *options, struct errand *errand, GError **error)
{
    errand_back_up(errand, options->backup);
    while (!errand->backup->is_done)
        g_main_context_iteration(NULL, true);
    if (errand->backup->error) {
        g_propagate_prefixed_error(error, g_error_copy(errand->backup->error), "nothing was written: ");
        return false;
    }
    g_autoptr(page) account = page_new();
    page_backup(account, errand->backup);
    bool as_text = same(options->output, "text");
    if (as_text)
        putchar('\n');
    print_page(as_text ? stdout : stderr, account);
    return true;
}

/* JSON is printed once the outcome is known, so its first line goes ahead, to show that printing works. */
static bool clear_to_write(const struct options *options, struct errand *errand, bool asks, GError **error)
{
    if (!check_seen(stdout, error) || (asks && !check_seen(stderr, error)) ||
        !obtain_consent(options, errand->run, error))
        return false;
    if (same(options->output, "json"))
        print_json_opening();
    return check_seen(stdout, error) && (!options->backup || back_up(options, errand, error));
}

static void mention_stop(const struct options *options, const struct run *run)
{
    if (same(options->output, "text") && !options->dry_run && run_can_confirm(run))
        print_complaint("files are never modified; -o yaml prints the manifests to commit");
    if (options->backup && plan_allowed(run->plan))
        print_complaint("nothing is written, so no backup is made");
}

static enum exit_status print_outcome(const struct options *options, const struct errand *errand)
{
    static const enum exit_status statuses[] = { EXIT_DONE, EXIT_REFUSED, EXIT_UNREACHED };
    const struct run *run = errand->run;
    bool as_text = same(options->output, "text");
    g_autoptr(page) outcome = page_new();
    page_outcome(outcome, run);
    if (run_count_attempts(run, ATTEMPT_DONE) && errand->recording.is_stored && !errand->undo)
        page_line(outcome, ROLE_DIM, "This is change %u in forester history.", errand->recording.id);
    if (as_text && run->attempts)
        putchar('\n');
    if (!same(options->output, "json") || run->end != RUN_SUCCEEDED)
        print_page(run->end == RUN_SUCCEEDED && as_text ? stdout : stderr, outcome);
    return statuses[run->end];
}

static enum exit_status carry_out(const struct options *options, const struct request_to_change *request,
                                  struct errand *errand, int *ended_by, GError **error)
{
    const struct run *run = errand->run;
    while (run->phase == RUN_REVIEW) {
        bool stops = options->dry_run || !run->source->is_cluster || !(run_can_confirm(run) || run->lag);
        bool asks = !stops && !run->lag && !options->yes && isatty(STDIN_FILENO);
        show_plan(options, errand, asks);
        locate_refusal(request, run->plan);
        if (!meets_expectation(request, run, error))
            return EXIT_REFUSED;
        if (stops) {
            mention_stop(options, run);
            return plan_allowed(run->plan) ? EXIT_DONE : EXIT_REFUSED;
        }
        if (!run->lag && !clear_to_write(options, errand, asks, error))
            return exit_status_of(*error);
        *ended_by = confirm_and_follow(errand);
    }
    return print_outcome(options, errand);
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
    wanted.tops = involved;
    wanted.with_home = true;
    wanted.once = is_local_only(options);
    return source_load(options, wanted, error);
}

static struct errand *start_errand(struct source *source, const struct options *options,
                                   const struct request_to_change *request)
{
    const struct change *change = request->change;
    g_autofree char *progress = request->draft || change->like ? draft_progress_path(change, source) : NULL;
    struct run_options how = { .local_only = is_local_only(options),
                               .patience_seconds = seconds_of(options->timeout),
                               .is_draft = request->draft != NULL,
                               .progress_file = progress };
    return request->undo ? errand_undoing(source, journal_of_user(), request->undo, how)
                         : errand_new(source, journal_of_user(), change, how);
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
    g_autoptr(errand) started = start_errand(source, options, request);
    const struct run *run = started->run;
    await_decision_or_end(started);
    if (same(options->output, "yaml") && run->phase == RUN_REVIEW) {
        if (options->backup)
            print_complaint("nothing is written, so no backup is made");
        return meets_expectation(request, run, error) ? print_manifests(run) : EXIT_REFUSED;
    }
    int ended_by = 0;
    enum exit_status status = carry_out(options, request, started, &ended_by, error);
    if (!options->dry_run)
        errand_note_needless_undo(started);
    mention_trouble(started);
    if (same(options->output, "json") && run->plan)
        print_json(errand_json(started));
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
