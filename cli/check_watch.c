#include "cli/check_watch.h"

#include "cli/annotations.h"
#include "cli/loading.h"
#include "cli/metrics.h"
#include "cli/output.h"
#include "client/open.h"
#include "model/base/error.h"
#include "model/base/json.h"
#include "model/hnc/health.h"
#include "present/forest_page.h"
#include "present/problems_page.h"

#include <errno.h>
#include <glib-unix.h>
#include <glib/gstdio.h>

enum {
    TICK_MS = 500,
    TICKS_BETWEEN_LOOKS = 30,      /* at an unchanged forest, since some problems come with time alone */
    TICKS_TO_BELIEVE = 2,          /* one change can reach the several watches at different times */
    TICKS_TO_BELIEVE_PENDING = 60, /* after a restart, HNC takes some 20 s to correct its conditions */
    METRICS_EVERY_SECONDS = 10,
    REST_FACTOR = 20, /* keeps the search of a large, busy forest to a twentieth of a core */
};

enum view { VIEW_UNKNOWN, VIEW_LIVE, VIEW_STALE };

struct sighting {
    GPtrArray *remarks; /* holds its one remark, as last seen */
    const struct resource *resource;
    guint64 first_tick, last_tick, gone_tick;
    bool is_open, in_partial_view;
};

struct watch {
    struct source *source;
    char **roots;
    bool as_json, is_over;
    enum view view;
    guint troubled_ticks;
    GTree *sightings; /* by the problem's identity */
    guint64 tick, next_look, rests_until, looked_at_revision;
    struct pair *unreadable_resources, *unchecked_health; /* as last mentioned */
    const char *metrics_file;                             /* or NULL */
    char *forest_metrics;                                 /* as of the last look */
    gint64 synced_at, metrics_written_at;
    bool metrics_fail;
    GError **error;
};

static void print_event(struct watch *watch, const char *event, const struct diagnostic *problem, const char *cause)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *time = g_date_time_format(now, "%Y-%m-%dT%H:%M:%SZ");
    g_autofree char *line = NULL;
    if (watch->as_json) {
        g_autoptr(cJSON) json = cJSON_CreateObject();
        json_add_text(json, "event", event);
        json_add_text(json, "time", time);
        json_add_text(json, "cause", cause);
        if (problem)
            cJSON_AddItemToObject(json, "problem", diagnostic_json(problem));
        line = json_print(json);
        fputs(line, stdout);
    } else if (problem) {
        const char *fix = same(event, "opened") ? diagnostic_fix_text(problem) : NULL;
        line = g_strdup_printf("%s %-8s %s %s %s: %s%s%s", time, event, level_name(problem->code->level),
                               problem->code->name, problem_place(problem), problem->message, fix ? ". Fix: " : "",
                               fix ? fix : "");
        print_in_role(stdout, same(event, "resolved") ? ROLE_OK : ROLE_TEXT, line);
    } else {
        line =
            g_strdup_printf("%s %-8s %s%s%s", time, event, watch->source->name, cause ? ": " : "", cause ? cause : "");
        print_in_role(stdout, ROLE_DIM, line);
    }
    if ((putchar('\n') == EOF || fflush(stdout) == EOF) && !*watch->error)
        g_set_error(watch->error, FORESTER_ERROR, ERROR_INPUT, "cannot write to standard output: %s",
                    g_strerror(errno));
}

static void sighting_free(void *data)
{
    g_ptr_array_unref(((struct sighting *)data)->remarks);
    g_free(data);
}

/* Returns whether it is still too new to report. */
static bool note_problem(struct watch *watch, const struct diagnostic *problem, bool is_first_look)
{
    g_autofree char *identity = problem_identity(problem);
    struct sighting *sighting = g_tree_lookup(watch->sightings, identity);
    if (!sighting) {
        sighting = g_new(struct sighting, 1);
        *sighting = (struct sighting){ diagnostics_new(), problem->object ? problem->object->resource : NULL,
                                       watch->tick, .in_partial_view = watch->source->forest->partial };
        g_tree_insert(watch->sightings, g_steal_pointer(&identity), sighting);
    }
    bool is_pending = problem->code->flags & IN_PROGRESS;
    const struct diagnostic *before = item_at(sighting->remarks, 0);
    if (is_pending && before && problem->affected < before->affected)
        sighting->first_tick = watch->tick; /* HNC is making progress */
    g_ptr_array_set_size(sighting->remarks, 0);
    const struct diagnostic *remark = diagnostic_with_command(sighting->remarks, problem, watch->source);
    sighting->last_tick = watch->tick;
    guint64 timeout = is_pending ? TICKS_TO_BELIEVE_PENDING : (is_first_look ? 0 : TICKS_TO_BELIEVE);
    if (!sighting->is_open && watch->tick - sighting->first_tick >= timeout) {
        sighting->is_open = true;
        print_event(watch, "opened", remark, NULL);
    }
    return !sighting->is_open;
}

/* A problem is not resolved just because it can no longer be seen. */
static bool is_hidden(const struct sighting *sighting, const struct forest *forest)
{
    const struct diagnostic *problem = sighting->remarks->pdata[0];
    const struct ns *ns = forest_namespace(forest, problem->namespace);
    if (!*problem->namespace && !problem->object)
        return health_problem_is_hidden(forest, problem);
    bool needs_events = problem->code == &CODE_COPY_MISSING || problem->code == &CODE_COPY_STALE;
    return (sighting->resource && forest_why_unreadable(forest, sighting->resource)) ||
           (needs_events && forest_why_unreadable(forest, &EVENTS)) ||
           (ns ? ns->unreadable : forest->partial && !sighting->in_partial_view);
}

/* Returns whether a problem has gone too recently to report that. */
static bool close_vanished(struct watch *watch)
{
    const struct forest *forest = watch->source->forest;
    g_autoptr(GPtrArray) over = g_ptr_array_new();
    bool awaits = false;
    for (GTreeNode *node = first_node(watch->sightings); node; node = g_tree_node_next(node)) {
        struct sighting *sighting = g_tree_node_value(node);
        const struct diagnostic *remark = sighting->remarks->pdata[0];

        if (sighting->last_tick == watch->tick || (sighting->is_open && is_hidden(sighting, forest))) {
            sighting->gone_tick = 0;
            continue;
        }
        sighting->gone_tick = sighting->gone_tick ? sighting->gone_tick : watch->tick;
        if (sighting->is_open && watch->tick - sighting->gone_tick < TICKS_TO_BELIEVE) {
            awaits = true;
            continue;
        }
        if (sighting->is_open)
            print_event(watch, "resolved", remark, NULL);
        g_ptr_array_add(over, g_tree_node_key(node));
    }
    EACH_ITEM (const char, identity, over)
        g_tree_remove(watch->sightings, identity);
    return awaits;
}

static void mention_unreadable(struct watch *watch, bool is_first_look)
{
    const struct forest *forest = watch->source->forest;
    g_autoptr(pair) unchecked =
        forest_may_be_restarting(forest) ? pairs_copy(watch->unchecked_health) : forest_unchecked_health(forest);
    if (!is_first_look && pairs_equal(watch->unreadable_resources, forest->unreadable_resources) &&
        pairs_equal(watch->unchecked_health, unchecked))
        return;
    pairs_free(watch->unchecked_health);
    watch->unchecked_health = g_steal_pointer(&unchecked);
    pairs_free(watch->unreadable_resources);
    watch->unreadable_resources = pairs_copy(forest->unreadable_resources);
    g_autoptr(page) caveats = page_new();
    page_unchecked_health(caveats, forest);
    page_caveats(caveats, forest);
    print_page(stderr, caveats);
}

/* The file is written beside the old one and renamed, so node_exporter never reads half of it. */
static bool write_metrics(struct watch *watch, GError **error)
{
    g_autofree char *view = metrics_of_view(watch->view == VIEW_LIVE && !watch->is_over, watch->synced_at);
    g_autofree char *text = g_strconcat(view, watch->forest_metrics, NULL);
    g_autoptr(GError) failure = NULL;
    watch->metrics_written_at = g_get_monotonic_time();
    if (g_file_set_contents_full(watch->metrics_file, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0644, &failure))
        return true;
    g_set_error(error, FORESTER_ERROR, ERROR_INPUT, "cannot write the metrics to %s: %s", watch->metrics_file,
                failure->message);
    return false;
}

/* A full disk must not end the watch. The alert on stale metrics covers it. */
static void update_metrics(struct watch *watch)
{
    g_autoptr(GError) error = NULL;
    if (watch->metrics_file && !write_metrics(watch, &error) && !watch->metrics_fail)
        print_complaint(error->message);
    watch->metrics_fail = error != NULL;
}

/* The metrics count the problems that have been reported, so a brief one raises no alert. */
static void measure(struct watch *watch)
{
    g_autoptr(GPtrArray) open = g_ptr_array_new();
    EACH_VALUE (const struct sighting, sighting, watch->sightings)
        if (sighting->is_open)
            g_ptr_array_add(open, sighting->remarks->pdata[0]);
    g_autofree char *before = watch->forest_metrics;
    watch->forest_metrics = metrics_of_forest(watch->source->forest, open, (const char *const *)watch->roots);
    if (!same(before, watch->forest_metrics))
        update_metrics(watch);
}

static void look(struct watch *watch)
{
    struct forest *forest = watch->source->forest;
    bool is_first_look = !watch->next_look;
    gint64 started = g_get_monotonic_time();
    forest->read_at = g_get_real_time() / G_USEC_PER_SEC; /* a live view is current even when nothing has changed */
    g_autoptr(GPtrArray) problems = problems_find(forest);
    problems_keep_within(problems, forest, (const char *const *)watch->roots);

    mention_unreadable(watch, is_first_look);
    bool awaits = false;
    EACH_ITEM (const struct diagnostic, problem, problems)
        awaits |= note_problem(watch, problem, is_first_look);
    awaits |= close_vanished(watch);
    if (watch->metrics_file)
        measure(watch);
    watch->rests_until = watch->tick + (guint64)(g_get_monotonic_time() - started) * REST_FACTOR / 1000 / TICK_MS;
    watch->looked_at_revision = forest->revision;
    watch->next_look = watch->tick + (awaits ? 1 : TICKS_BETWEEN_LOOKS);
}

static bool finds_roots(const struct watch *watch)
{
    for (char **name = watch->roots; *name && !watch->next_look; name++) {
        if (!forest_namespace(watch->source->forest, *name)) {
            g_set_error(watch->error, FORESTER_ERROR, ERROR_REFUSED, "there is no namespace \"%s\"", *name);
            return false;
        }
    }
    return true;
}

static gboolean tick(void *data)
{
    struct watch *watch = data;
    const struct source *source = watch->source;
    watch->tick++;
    watch->troubled_ticks = source->error ? watch->troubled_ticks + 1 : 0;
    if (watch->troubled_ticks >= TICKS_TO_BELIEVE && watch->view != VIEW_STALE) {
        watch->view = VIEW_STALE;
        print_event(watch, "stale", NULL, source->error->message);
        update_metrics(watch);
    }
    if (!source->is_current || !finds_roots(watch))
        return G_SOURCE_CONTINUE;
    bool is_back = watch->view != VIEW_LIVE;
    if (is_back)
        print_event(watch, "live", NULL, NULL);
    watch->view = VIEW_LIVE;
    watch->synced_at = g_get_real_time() / G_USEC_PER_SEC;
    if (watch->tick >= watch->rests_until &&
        (watch->tick >= watch->next_look || source->forest->revision != watch->looked_at_revision))
        look(watch);
    if (is_back || g_get_monotonic_time() - watch->metrics_written_at > METRICS_EVERY_SECONDS * G_USEC_PER_SEC)
        update_metrics(watch);
    return G_SOURCE_CONTINUE;
}

static gboolean stop(void *data)
{
    ((struct watch *)data)->is_over = true;
    return G_SOURCE_CONTINUE;
}

static int compare_text(const void *a, const void *b, void *data G_GNUC_UNUSED)
{
    return strcmp(a, b);
}

static bool can_be_replaced(const char *path)
{
    GStatBuf status;
    return *path && (g_lstat(path, &status) != 0 || S_ISREG(status.st_mode));
}

enum exit_status watch_problems(const struct options *options, char **roots, GError **error)
{
    if (options->demo || options_name_files(options))
        usage_fail(error, "--watch follows a cluster, and files are read only once");
    else if (!same(options->output, "text") && !same(options->output, "json"))
        usage_fail(error, "with --watch, -o takes text|json, not \"%s\". For metrics, use --metrics-file",
                   options->output);
    else if (options->metrics_file && !can_be_replaced(options->metrics_file))
        usage_fail(error, "--metrics-file must be a regular file, because it is replaced each time: %s is not",
                   options->metrics_file);
    struct source_options wanted = options_for_source(options);
    wanted.roots = roots;
    wanted.checks_health = true;
    wanted.terminal = command_terminal();
    g_autoptr(source) followed = *error ? NULL : source_open(&wanted, error);
    if (!followed)
        return exit_status_of(*error);
    g_autoptr(GTree) sightings = g_tree_new_full(compare_text, NULL, g_free, sighting_free);
    struct watch watch = { followed,
                           roots,
                           same(options->output, "json"),
                           .sightings = sightings,
                           .metrics_file = options->metrics_file,
                           .error = error };
    if (watch.metrics_file && !write_metrics(&watch, error))
        return exit_status_of(*error);
    const guint sources[] = { g_timeout_add(TICK_MS, tick, &watch), g_unix_signal_add(SIGTERM, stop, &watch),
                              g_unix_signal_add(SIGINT, stop, &watch) };
    while (!watch.is_over && !*error)
        g_main_context_iteration(NULL, true);
    for (size_t i = 0; i < G_N_ELEMENTS(sources); i++)
        g_source_remove(sources[i]);
    watch.is_over = true;
    update_metrics(&watch);
    g_free(watch.forest_metrics);
    pairs_free(watch.unchecked_health);
    pairs_free(watch.unreadable_resources);
    return *error ? exit_status_of(*error) : EXIT_DONE;
}
