/* forester diff. */
#include "cli/loading.h"

#include "cli/output.h"
#include "cli/plan_json.h"
#include "client/api/lookup_reader.h"
#include "client/files/export.h"
#include "client/files/gaps.h"
#include "client/files/lint.h"
#include "client/files/proposal.h"
#include "model/base/json.h"
#include "present/diff_page.h"

static void add_tools(cJSON *json, const struct git_sync *sync)
{
    json_add_text(json, "tool", tool_word(sync->tool));
    cJSON *list = cJSON_AddArrayToObject(json, "tools");
    for (enum sync_tool tool = 0; tool < TOOL_COUNT; tool++) {
        if (!(sync->tools & TOOL_BIT(tool)))
            continue;
        cJSON *item = json_append_object(list);
        json_add_text(item, "name", tool_word(tool));
        cJSON_AddBoolToObject(item, "finishes", !(sync->failing & TOOL_BIT(tool)));
    }
}

static cJSON *append_identity(cJSON *list, const struct object *object)
{
    cJSON *item = json_append_object(list);
    json_add_text(item, "resource", object->resource->id);
    json_add_text(item, "namespace", object->namespace);
    json_add_text(item, "name", object->name);
    return item;
}

static void add_drift(cJSON *json, const struct sync_drift *drift)
{
    json_add_names(json, "notInFiles", drift->namespaces);
    cJSON *sources = cJSON_AddArrayToObject(json, "sourcesNotInFiles");
    EACH_ITEM (const struct object, source, drift->sources)
        append_identity(sources, source);
    cJSON *contents = cJSON_AddArrayToObject(json, "contentChanges");
    EACH_ITEM (const struct content_change, change, drift->contents)
        json_add_names(append_identity(contents, change->object), "fields", change->fields);
    json_add_names(json, "contentNotCompared", drift->uncompared);
}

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
    json_add_names(json, "deleted", diff->sync->plan->deleted);
    add_tools(json, diff->sync);
    add_drift(json, &diff->sync->drift);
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

/* Leaves the set empty if --sync is not given. */
static bool parse_tool(const char *word, unsigned *tools, GError **error)
{
    for (enum sync_tool tool = 0; tool < TOOL_COUNT; tool++)
        *tools |= same(word, tool_word(tool)) ? TOOL_BIT(tool) : 0;
    if (word && !*tools)
        usage_fail(error, "--sync takes flux, argocd or kubectl, not \"%s\"", word);
    return !word || *tools;
}

static struct git_sync *plan_sync(const struct sync_input *input, unsigned tools, struct source *source,
                                  GHashTable *known_contents)
{
    for (;;) {
        g_autoptr(git_sync) sync = sync_new(input, tools, known_contents);
        if (!lookups_are_pending(input->lookups))
            return g_steal_pointer(&sync);
        lookups_read_now(source, input->lookups);
    }
}

static enum exit_status run_diff(const struct options *options, char **words, GError **error)
{
    unsigned tools = 0;
    if (!parse_tool(options->sync, &tools, error))
        return EXIT_USAGE;
    if (count_standard_input(words) + count_standard_input(options->bases) + count_standard_input(options->files) > 1) {
        usage_fail(error, "only one of the paths can be - (standard input)");
        return EXIT_USAGE;
    }
    struct source_options wanted = options_for_source(options);
    char *home[] = { options->namespace, NULL };
    wanted.roots = home;
    g_autoptr(GHashTable) contents = whole_objects_new();
    wanted.file.whole = contents;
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

    g_autoptr(lookups) answers = lookups_new();
    lookups_overlay(answers, files->repository->summaries, base ? base->repository->summaries : NULL);
    g_autoptr(sync_input) input =
        sync_input_new(present->forest, files->declared, base ? base->declared : NULL, answers);
    tools = tools ? tools : sync_infer_tools(input);
    g_autoptr(git_sync) sync = plan_sync(input, tools, present, present->is_cluster ? NULL : contents);
    lint_outcome(files->repository, sync->plan->preview);
    guint gaps = report_gaps(input, tools, files->repository, base ? base->repository : NULL);
    struct diff diff = diff_of(sync, present, files->repository->diagnostics, gaps);
    print_diff(&diff, options->output);
    return diff_count(&diff, LEVEL_ERROR) || (options->exit_code && diff_differs(&diff)) ? EXIT_REFUSED : EXIT_DONE;
}

const struct command COMMAND_DIFF = {
    .syntax = { "diff", "PATH... [--base PATH]...", "Show what syncing these files would do, without changing anything",
                FLAGS_OUTPUT | FLAGS_DIFF | FLAGS_NAMESPACE, 1, -1,
                .examples = "diff tenants/ --base old/tenants/ --sync flux\n"
                            "diff tenants/ --base old/tenants/ -o markdown\n"
                            "diff tenants/ --exit-code" },
    .formats = "text|json|markdown",
    .run = run_diff,
};
