/* forester diff. */
#include "cli/loading.h"

#include "cli/output.h"
#include "cli/plan_json.h"
#include "client/files/proposal.h"
#include "model/base/json.h"
#include "present/diff_page.h"

static cJSON *diff_json(const struct diff *diff)
{
    cJSON *json = plan_json(diff->sync->plan);
    cJSON *findings = cJSON_CreateArray();
    EACH_ITEM (const struct diagnostic, remark, diff->remarks) {
        if (remark->code->level == LEVEL_NOTE) {
            g_autofree char *sentence = diagnostic_sentence(remark);
            cJSON_AddItemToArray(json_get(json, "notes"), cJSON_CreateString(sentence));
            continue;
        }
        cJSON *item = json_append_object(findings);
        json_add_text(item, "level", level_name(remark->code->level));
        json_add_text(item, "code", remark->code->name);
        json_add_text(item, "message", remark->message);
        json_add_text(item, "fix", diagnostic_fix_text(remark));
        json_add_text(item, "file", remark->file);
        if (remark->file)
            cJSON_AddNumberToObject(item, "line", remark->line);
    }
    cJSON_ReplaceItemInObjectCaseSensitive(json, "findings", findings);
    cJSON_ReplaceItemInObjectCaseSensitive(json, "allowed", cJSON_CreateBool(!diff_count(diff, LEVEL_ERROR)));
    json_add_names(json, "notInFiles", diff->sync->not_in_files);
    return json;
}

static void print_diff(const struct diff *diff, const char *format)
{
    if (same(format, "json")) {
        print_json(diff_json(diff));
    } else if (same(format, "markdown")) {
        g_autofree char *comment = diff_markdown(diff);
        fputs(comment, stdout);
    } else {
        g_autoptr(page) text = page_new();
        page_diff(text, diff);
        print_page(stdout, text);
    }
}

static guint count_standard_input(GStrv paths)
{
    guint count = 0;
    for (char **path = paths; path && *path; path++)
        count += same(*path, "-");
    return count;
}

static enum exit_status run_diff(const struct options *options, char **words, GError **error)
{
    if (count_standard_input(words) + count_standard_input(options->bases) + count_standard_input(options->files) > 1) {
        usage_fail(error, "standard input can stand for only one of the paths");
        return EXIT_USAGE;
    }
    struct source_options wanted = options_for_source(options);
    char *home[] = { options->namespace, NULL };
    wanted.roots = home;
    wanted.read_only = wanted.once = wanted.consistent = true;
    g_autoptr(source) present = source_load(options, wanted, error);
    g_autoptr(proposal) files = present ? proposal_read(words, &wanted.file, present->forest, true, error) : NULL;
    g_autoptr(proposal) base =
        files && options->bases ? proposal_read(options->bases, &wanted.file, present->forest, false, error) : NULL;
    if (!files || (options->bases && !base))
        return exit_status_of(*error);
    proposal_want_resources(files, present);
    source_want(present, &CLUSTER_ROLE_BINDINGS);
    if (!source_await(present, options, error))
        return exit_status_of(*error);
    g_autoptr(git_sync) planned = proposal_sync(files, base, present->forest);
    struct diff diff = diff_of(planned, present, files->repository->diagnostics);
    print_diff(&diff, options->output);
    return diff_count(&diff, LEVEL_ERROR) || (options->exit_code && diff_has_effects(&diff)) ? EXIT_REFUSED : EXIT_DONE;
}

const struct command COMMAND_DIFF = {
    .syntax = { "diff", "PATH... [--base PATH]...", "Show what syncing these files would do; it never writes",
                FLAGS_OUTPUT | FLAGS_DIFF | FLAGS_NAMESPACE, 1, -1, 0, NULL },
    .formats = "text|json|markdown",
    .run = run_diff,
};
