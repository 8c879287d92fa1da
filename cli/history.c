/* forester history and forester undo. */

#include "cli/changing.h"
#include "cli/output.h"
#include "model/base/error.h"
#include "model/base/json.h"
#include "present/draft_file.h"
#include "present/recovery_pages.h"

#include <unistd.h>

/* Without a word, 0. */
static bool read_id(const char *word, guint *id, GError **error)
{
    guint64 number = 0;
    if (word && !g_ascii_string_to_unsigned(word, 10, 1, G_MAXINT, &number, NULL))
        return usage_fail(error, "\"%s\" is not the id of a change; forester history lists them", word);
    *id = (guint)number;
    return true;
}

static void add_entry(cJSON *list, const struct entry *entry)
{
    cJSON *item = json_append_object(list);
    cJSON_AddNumberToObject(item, "id", entry->id);
    json_add_text(item, "time", entry->time);
    json_add_text(item, "context", entry->context);
    json_add_text_or_null(item, "server", entry->server);
    json_add_text_or_null(item, "user", entry->user);
    json_add_names(item, "steps", entry->steps);
    json_add_text(item, "outcome", entry->outcome);
    cJSON *reverse = cJSON_AddArrayToObject(item, "reverse");
    for (guint i = entry->parts->len; i-- > 0;) {
        const struct entry_part *part = &g_array_index(entry->parts, struct entry_part, i);
        for (const cJSON *words = part->state && part->undo ? part->undo->child : NULL; words; words = words->next)
            cJSON_AddItemToArray(reverse, cJSON_Duplicate(words, false));
    }
    json_add_names(item, "losses", entry->losses);
    cJSON_AddBoolToObject(item, "undone", entry->is_undone);
    if (entry->undoes)
        cJSON_AddNumberToObject(item, "undoes", entry->undoes);
    if (entry->finished_by)
        cJSON_AddNumberToObject(item, "finishedBy", entry->finished_by);
    if (entry->is_running)
        cJSON_AddTrueToObject(item, "running");
    json_add_text(item, "backup", entry->backup);
}

static void print_as_json(const GPtrArray *entries)
{
    cJSON *json = cJSON_CreateObject();
    cJSON *list = cJSON_AddArrayToObject(json, "changes");
    EACH_ITEM (const struct entry, entry, entries) {
        g_autofree char *error_text =
            g_strdup_printf("change %u is left out: %s", entry->id, entry->error_text ? entry->error_text : "");
        if (entry->error_text)
            print_complaint(error_text);
        else
            add_entry(list, entry);
    }
    print_json(json);
}

static void add_ways_on(struct page *page, const struct entry *entry)
{
    page_ways_on(page, entry, (const char *const[]){ "--context", entry->context, NULL });
}

static void print_as_text(const GPtrArray *entries, bool in_full)
{
    g_autoptr(page) history = page_new();
    const struct entry *last = item_at(entries, entries->len - 1);
    if (!last)
        page_line(history, ROLE_TEXT, "No change has been recorded.");
    else if (in_full)
        page_entry(history, last);
    else
        page_history_columns(history, true);
    EACH_ITEM (const struct entry, entry, in_full ? NULL : entries)
        page_history_row(history, entry, true);
    if (last && !last->error_text && !last->is_undone &&
        (same(last->outcome, "interrupted") || (in_full && entry_is_unfinished(last)))) {
        page_gap(history);
        page_line(history, ROLE_WARNING, "Change %u did not finish.", last->id);
        add_ways_on(history, last);
    }
    print_page(stdout, history);
}

static bool print_as_draft(const struct entry *entry, GError **error)
{
    g_autoptr(GPtrArray) steps = entry_steps(entry, error);
    g_autofree char *draft = steps ? draft_text(steps) : NULL;
    if (draft)
        fputs(draft, stdout);
    return draft != NULL;
}

static enum exit_status run_history(const struct options *options, char **words, GError **error)
{
    guint id = 0;
    if (!read_id(words[0], &id, error))
        return EXIT_USAGE;
    if (same(options->output, "yaml") && !id) {
        usage_fail(error, "-o yaml prints one change as a draft; give its id");
        return EXIT_USAGE;
    }
    g_autoptr(GPtrArray) all = journal_entries(journal_of_user(), error);
    if (*error)
        return EXIT_USAGE;
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    EACH_ITEM (struct entry, entry, all)
        if (id ? entry->id == id : !options->kube.context || same(entry->context, options->kube.context))
            g_ptr_array_add(chosen, entry);
    const struct entry *named = id ? item_at(chosen, 0) : NULL;
    if (id && (!named || named->error_text)) {
        g_set_error(error, FORESTER_ERROR, ERROR_REFUSED,
                    named ? "change %u cannot be read: %s" : "there is no change %u: %s", id,
                    named ? named->error_text : "it is not in the journal");
        return EXIT_REFUSED;
    }
    if (named && same(options->output, "yaml"))
        return print_as_draft(named, error) ? EXIT_DONE : EXIT_REFUSED;
    if (same(options->output, "json"))
        print_as_json(chosen);
    else
        print_as_text(chosen, id != 0);
    return EXIT_DONE;
}

/* A tenant must say which subtrees to read before the cluster's UID is known, so this goes by the server's address. */
static struct undo *likely_undo(const struct options *options, const GPtrArray *entries, guint id)
{
    g_autoptr(connection) chosen = connection_load(&options->kube, NULL);
    return chosen ? undo_new(entries, id, (struct cluster_identity){ .server = chosen->server }, NULL) : NULL;
}

static enum exit_status run_undo(const struct options *options, char **words, GError **error)
{
    guint id = 0;
    if (!read_id(words[0], &id, error))
        return EXIT_USAGE;
    if (options->demo || options_name_files(options)) {
        usage_fail(error, "undo needs a cluster: changes to files and --demo are not recorded");
        return EXIT_USAGE;
    }
    g_autoptr(GPtrArray) entries = journal_entries(journal_of_user(), error);
    if (*error)
        return EXIT_USAGE;
    g_autoptr(undo) likely = likely_undo(options, entries, id);
    g_autoptr(source) loaded = load_for_change(options, likely ? likely->steps : NULL, error);
    struct undo *chosen = loaded ? undo_new(entries, id, source_identity(loaded), error) : NULL;
    if (!chosen)
        return exit_status_of(*error);
    return run_request_on(loaded, options, &(struct request_to_change){ chosen->steps, .undo = chosen }, error);
}

const struct command COMMAND_HISTORY = {
    .syntax = { "history", "[ID]", "List the changes made from this account, or show one", FLAGS_OUTPUT, 0, 1, 0,
                .examples = "history\nhistory 7" },
    .formats = "text|json|yaml",
    .run = run_history,
};

const struct command COMMAND_UNDO = {
    .syntax = { "undo", "[ID]", "Undo a change; by default the latest on this cluster that has not been undone",
                FLAGS_CHANGE | FLAGS_OUTPUT, 0, 1, 0, .examples = "undo --dry-run\nundo 7" },
    .formats = "text|json|yaml|markdown",
    .run = run_undo,
};
