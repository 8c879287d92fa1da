/* forester check. */
#include "cli/loading.h"

#include "cli/annotations.h"
#include "cli/check_watch.h"
#include "cli/metrics.h"
#include "cli/output.h"
#include "client/files/file_problems.h"
#include "model/base/json.h"
#include "model/forest/hierarchy.h"
#include "model/hnc/health.h"
#include "present/forest_page.h"
#include "present/problems_page.h"

struct report {
    const struct source *source; /* NULL if it could not be read */
    GPtrArray *problems;         /* of the forest */
    GPtrArray *remarks;          /* on the files */
};

static int errors_first(const void *a, const void *b)
{
    return (int)(*(struct diagnostic *const *)b)->code->level - (int)(*(struct diagnostic *const *)a)->code->level;
}

/* The problems and the remarks in one list, which takes the remarks. */
static GPtrArray *merged(struct report *report)
{
    GPtrArray *all = diagnostics_new();
    EACH_ITEM (const struct diagnostic, problem, report->problems)
        diagnostic_with_command(all, problem, report->source);
    gsize length = 0;
    g_autofree void **remarks = g_ptr_array_steal(report->remarks, &length);
    for (gsize i = 0; i < length; i++)
        g_ptr_array_add(all, remarks[i]);
    g_ptr_array_sort(all, errors_first);
    return all;
}

static cJSON *report_json(const GPtrArray *all, const struct forest *forest)
{
    cJSON *json = cJSON_CreateObject();
    cJSON *problems = cJSON_AddArrayToObject(json, "problems");
    cJSON *notes = cJSON_CreateArray();
    EACH_ITEM (const struct diagnostic, remark, all)
        cJSON_AddItemToArray(remark->code->level == LEVEL_NOTE ? notes : problems, diagnostic_json(remark));
    json_add_filled(json, "notes", notes);
    json_add_caveats(json, forest);
    g_autoptr(pair) unchecked = forest_unchecked_health(forest);
    json_add_text(json_section(json, "health"), "state", health_state_name(forest_health(forest).state));
    cJSON_AddItemToObject(json_section(json, "health"), "unchecked", pairs_to_map(unchecked));
    return json;
}

static guint count(const struct report *report, enum level level)
{
    guint total = 0;
    EACH_ITEM (const struct diagnostic, problem, report->problems)
        total += problem->code->level == level;
    EACH_ITEM (const struct diagnostic, remark, report->remarks)
        total += remark->code->level == level;
    return total;
}

static void print_text(const struct report *report, bool fails)
{
    const struct forest *forest = report->source->forest;
    guint errors = count(report, LEVEL_ERROR);
    guint warnings = count(report, LEVEL_WARNING);
    g_autoptr(page) text = page_new();
    page_remarks(text, report->remarks, LEVEL_ERROR);
    page_problems(text, report->problems, report->source);
    page_remarks(text, report->remarks, LEVEL_WARNING);
    page_gap(text);
    page_remarks(text, report->remarks, LEVEL_NOTE);
    page_unchecked_health(text, forest);
    page_caveats(text, forest);
    page_line(text, fails ? ROLE_ERROR : ROLE_OK, "%zu namespace%s: %u error%s, %u warning%s%s",
              forest->namespace_count, plural(forest->namespace_count), errors, plural(errors), warnings,
              plural(warnings), fails && !errors ? " (--strict fails on warnings)" : "");
    print_page(stdout, text);
}

static void print_metrics(const GPtrArray *all, const struct source *source, char **roots)
{
    g_autofree char *view = metrics_of_view(source != NULL, source ? g_get_real_time() / G_USEC_PER_SEC : 0);
    g_autofree char *rest = source ? metrics_of_forest(source->forest, all, (const char *const *)roots) : NULL;
    printf("%s%s", view, rest ? rest : "");
}

static void print_for_machines(struct report *report, const char *format, char **roots)
{
    g_autoptr(GPtrArray) all = merged(report);
    if (same(format, "github"))
        print_github_annotations(all);
    else if (same(format, "sarif"))
        print_json(sarif_log(all));
    else if (same(format, "prometheus"))
        print_metrics(all, report->source, roots);
    else if (same(format, "json") && report->source)
        print_json(report_json(all, report->source->forest));
}

static bool concerns(const struct diagnostic *remark, const struct forest *forest, char **roots)
{
    const struct ns *ns = forest_node(forest, remark->namespace);
    for (char **root = roots; ns && *root; root++)
        if (ns_is_within(ns, forest_node(forest, *root)))
            return true;
    return !*roots || !remark->object;
}

static bool has_nothing_to_check(const struct forest *forest)
{
    g_autoptr(GPtrArray) objects = forest_list(forest, NULL, NULL);
    EACH_ITEM (const struct object, object, objects)
        if (object->file && (object->resource == &NAMESPACES || same(object->resource->group, HNC_GROUP)))
            return false;
    return !forest->config;
}

static enum exit_status run_check(const struct options *options, char **words, GError **error)
{
    if (options->watch)
        return watch_problems(options, words, error);
    if (options->metrics_file) {
        usage_fail(error, "--metrics-file needs --watch. For a single check, use -o prometheus");
        return EXIT_USAGE;
    }
    g_autoptr(GPtrArray) remarks = diagnostics_new();
    struct options linting = *options;
    linting.file.remarks = remarks;
    linting.file.lint = options_name_files(options);
    struct source_options wanted = options_for_source(&linting);
    wanted.roots = words;
    wanted.checks_health = true;
    g_autoptr(source) loaded = source_read_as(&linting, wanted, error);
    g_autoptr(GPtrArray) problems = loaded ? problems_find(loaded->forest) : NULL;
    struct report report = { loaded, problems, remarks };
    if (!loaded) {
        if (!diagnostics_allow_reading(remarks, NULL) || same(options->output, "prometheus"))
            print_for_machines(&report, options->output, words);
        return exit_status_of(*error);
    }
    const struct forest *forest = loaded->forest;
    problems_keep_within(problems, forest, (const char *const *)words);
    for (guint i = remarks->len; i-- > 0;)
        if (!concerns(remarks->pdata[i], forest, words))
            g_ptr_array_remove_index(remarks, i);
    if (linting.file.lint)
        problems_adapt_to_files(problems, forest);
    if (options->strict && linting.file.lint && has_nothing_to_check(forest))
        diagnostic_advise(diagnostic_on_file(remarks, &CODE_NOTHING_TO_CHECK, NULL, 0,
                                             "the input contains no Namespace and no HNC object"),
                          "check the path, or the command that is piped in");
    bool fails = count(&report, LEVEL_ERROR) || (options->strict && count(&report, LEVEL_WARNING));
    if (same(options->output, "text"))
        print_text(&report, fails);
    else
        print_for_machines(&report, options->output, words);
    return fails ? EXIT_REFUSED : EXIT_DONE;
}

const struct command COMMAND_CHECK = {
    .syntax = { "check", "[NAMESPACE...]", "List problems by root cause; exit 1 if any is an error",
                FLAGS_OUTPUT | FLAGS_CHECK, 0, -1, -1, NULL,
                .examples = "check\ncheck acme --strict\ncheck -f manifests/ -o github\ncheck -o prometheus" },
    .formats = "text|json|github|sarif|prometheus",
    .run = run_check,
};
