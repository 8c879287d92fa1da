#include "cli/changing.h"

#include "cli/expect.h"
#include "cli/output.h"
#include "cli/plan_json.h"
#include "model/forest/error.h"
#include "present/draft_file.h"
#include "present/markdown.h"
#include "present/plan_pages.h"

#include <glib-unix.h>
#include <signal.h>
#include <termios.h>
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

static void await_decision_or_end(struct run *run)
{
    guint64 shown = 0;
    while (run->phase != RUN_REVIEW && run->phase != RUN_OVER) {
        g_main_context_iteration(NULL, true);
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
static int confirm_and_follow(struct run *run)
{
    struct ending endings[] = { { run, .signal = SIGINT }, { run, .signal = SIGTERM }, { run, .signal = SIGHUP } };
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++)
        if (!is_ignored(endings[i].signal))
            endings[i].watch = g_unix_signal_add(endings[i].signal, note_signal, &endings[i]);
    if (!run_confirm(run, run->edition))
        run_await_hnc(run);
    await_decision_or_end(run);
    int arrived = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        g_clear_handle_id(&endings[i].watch, g_source_remove);
        arrived = endings[i].arrived ? endings[i].signal : arrived;
    }
    return arrived;
}

static void print_review(FILE *stream, const struct run *run)
{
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
    page_steps(review, run);
    if (plan_allowed(run->plan) && run->plan->parts->len == 1 && !run->plan->is_draft)
        page_requests(review, run->plan);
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

static gboolean note_input(int fd G_GNUC_UNUSED, GIOCondition condition G_GNUC_UNUSED, void *arrived)
{
    *(bool *)arrived = true;
    return G_SOURCE_REMOVE;
}

/* The watches go on while the question stands, so that the answer meets a current forest. */
static bool ask(const struct plan *plan)
{
    const char *word = plan_destroys(plan) ? plan_confirmation(plan) : NULL;
    g_autofree char *question = word ? g_strdup_printf("Type %s to confirm: ", word) : g_strdup("Go ahead? [y/N] ");
    tcflush(STDIN_FILENO, TCIFLUSH); /* what was typed before this plan was shown is no answer to it */
    fputc('\n', stderr);
    print_in_role(stderr, ROLE_TITLE, question);
    bool arrived = false;
    g_unix_fd_add(STDIN_FILENO, G_IO_IN | G_IO_HUP | G_IO_ERR, note_input, &arrived);
    while (!arrived)
        g_main_context_iteration(NULL, true);
    char answer[512] = "";
    if (!fgets(answer, sizeof answer, stdin))
        return false;
    g_strstrip(answer);
    return word ? same(answer, word) : g_ascii_strcasecmp(answer, "y") == 0 || g_ascii_strcasecmp(answer, "yes") == 0;
}

static bool obtain_consent(const struct options *options, const struct run *run, GError **error)
{
    if (!options->yes && !isatty(STDIN_FILENO))
        return usage_fail(error,
                          "nothing was written: without a terminal, give --yes%s, or --dry-run for the plan alone",
                          plan_needs_force(run->plan) ? " --force" : "");
    const char *refusal = NULL;
    if (!options->yes)
        refusal = ask(run->plan) ? NULL : "not confirmed";
    else if (run->replanned)
        refusal = "the cluster changed meanwhile; run the command again to accept the new plan";
    else if (plan_needs_force(run->plan) && !options->force)
        refusal = "this overwrites an object or deletes several namespaces, so --yes needs --force as well";
    if (refusal)
        g_set_error(error, FORESTER_ERROR, ERROR_REFUSED, "nothing was written: %s", refusal);
    return !refusal;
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

static void show_plan(const struct options *options, const struct run *run, bool asks)
{
    bool as_text = same(options->output, "text");
    if (as_text)
        print_review(stdout, run);
    if (same(options->output, "markdown")) {
        g_autofree char *markdown = plan_markdown(run->plan, run->source->name);
        fputs(markdown, stdout);
    }
    if (asks && !(as_text && isatty(STDOUT_FILENO)))
        print_review(stderr, run);
    if (run->begun > run->plan->steps->len && !run->plan->writes->len && as_text) {
        g_autofree char *note =
            g_strdup_printf("this draft has been run here; to run it anew, remove %s", run->options.progress_file);
        print_complaint(note);
    }
}

static enum exit_status carry_out(const struct options *options, const struct request_to_change *request,
                                  struct run *run, int *ended_by, GError **error)
{
    bool as_text = same(options->output, "text");
    while (run->phase == RUN_REVIEW) {
        bool stops = options->dry_run || !run->source->is_cluster || !(run_can_confirm(run) || run->lag);
        show_plan(options, run, !stops && !run->lag && !options->yes && isatty(STDIN_FILENO));
        locate_refusal(request, run->plan);
        if (!meets_expectation(request, run, error))
            return EXIT_REFUSED;
        if (stops && as_text && !options->dry_run && run_can_confirm(run))
            print_complaint("files are never modified; -o yaml prints the manifests to commit");
        if (stops)
            return plan_allowed(run->plan) ? EXIT_DONE : EXIT_REFUSED;
        if (!run->lag && !obtain_consent(options, run, error))
            return exit_status_of(*error);
        *ended_by = confirm_and_follow(run);
    }
    g_autoptr(page) outcome = page_new();
    page_outcome(outcome, run);
    if (as_text && run->attempts)
        putchar('\n');
    if (!same(options->output, "json") || run->end != RUN_SUCCEEDED)
        print_page(run->end == RUN_SUCCEEDED && as_text ? stdout : stderr, outcome);
    static const enum exit_status statuses[] = { EXIT_DONE, EXIT_REFUSED, EXIT_UNREACHED };
    return statuses[run->end];
}

enum exit_status run_request(const struct options *options, const struct request_to_change *request, GError **error)
{
    const struct change *change = request->change;
    bool as_manifests = same(options->output, "yaml");
    bool local_only = as_manifests || same(options->dry_run, "client");
    g_auto(GStrv) involved = involved_namespaces(change);
    struct source_options wanted = options_for_source(options);
    wanted.tops = involved;
    wanted.with_home = true;
    wanted.once = local_only;
    g_autoptr(source) loaded = source_load(options, wanted, error);
    if (!loaded)
        return exit_status_of(*error);
    if (loaded->read_only && !local_only && (loaded->is_cluster || !request->draft)) {
        g_set_error(error, FORESTER_ERROR, ERROR_REFUSED,
                    "read-only mode is on, so nothing is sent; --dry-run=client and -o yaml still work");
        return EXIT_REFUSED;
    }
    g_autofree char *progress = request->draft || change->like ? draft_progress_path(change, loaded) : NULL;
    g_autoptr(run) running = run_new(loaded, change,
                                     (struct run_options){ .local_only = local_only,
                                                           .patience_seconds = seconds_of(options->timeout),
                                                           .is_draft = request->draft != NULL,
                                                           .progress_file = progress });
    await_decision_or_end(running);
    if (as_manifests && running->phase == RUN_REVIEW)
        return meets_expectation(request, running, error) ? print_manifests(running) : EXIT_REFUSED;
    int ended_by = 0;
    enum exit_status status = carry_out(options, request, running, &ended_by, error);
    if (same(options->output, "json") && running->plan)
        print_json(run_json(running));
    if (ended_by) { /* a shell stops its script only if the command dies of the signal */
        fflush(stdout);
        raise(ended_by);
    }
    return status;
}

enum exit_status run_change(const struct options *options, const struct change *change, GError **error)
{
    return run_request(options, &(struct request_to_change){ .change = change }, error);
}
