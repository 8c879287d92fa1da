/* forester describe and snapshot. */
#include "cli/loading.h"

#include "cli/output.h"
#include "cli/plan_json.h"
#include "client/api/lookup_reader.h"
#include "client/files/snapshot.h"
#include "client/text/yaml.h"
#include "model/base/json.h"
#include "model/hnc/flow.h"
#include "present/access_page.h"
#include "present/authors.h"
#include "present/pages.h"
#include "present/resources_page.h"
#include "present/source_page.h"

void print_caveats(const struct forest *forest)
{
    g_autoptr(page) caveats = page_new();
    page_caveats(caveats, forest);
    print_page(stderr, caveats);
}

/* NULL for files. Nothing else is being read, so the forest stays as it is meanwhile. */
static struct originals *read_originals(struct source *source, const struct ns *ns)
{
    if (!source->is_cluster || ns->unreadable)
        return NULL;
    g_autoptr(GPtrArray) objects = g_ptr_array_new();
    ns_add_own_objects(ns, objects);
    struct originals *read = originals_start(source, objects, NULL, NULL);
    while (!originals_are_done(read))
        g_main_context_iteration(NULL, true);
    return read;
}

static struct inventory *read_contents(struct source *source, const struct ns *ns)
{
    struct inventory *inventory = resources_start(source, ns->name, NULL, NULL);
    while (!inventory->is_done)
        g_main_context_iteration(NULL, true);
    return inventory;
}

static void ignore_answers(void *data G_GNUC_UNUSED)
{
}

static struct usage *read_usage(struct source *source, const struct object *object, struct lookups *lookups)
{
    struct lookup_reader *reader = lookup_reader_new(source, lookups, ignore_answers, NULL);
    struct usage *usage = NULL;
    while ((usage = impact_usage(source->forest, object, lookups)) && usage->is_pending) {
        usage_free(usage);
        lookup_reader_start(reader);
        while (lookups_are_pending(lookups))
            g_main_context_iteration(NULL, true);
    }
    lookup_reader_free(reader);
    return usage;
}

static void add_users(struct page *page, struct source *source, const struct ns *ns, struct lookups *lookups)
{
    g_autoptr(flow) flows = flow_new(ns);
    guint count = 0;
    EACH_ITEM (const struct object, object, flows->sources) {
        g_autoptr(usage) users = read_usage(source, object, lookups);
        g_autofree char *label = g_strconcat(object->resource->kind, " ", object->name, NULL);
        if (users && !count++)
            page_heading(page, "What uses the sources and their copies");
        if (users)
            page_usage(page, label, users);
    }
}

static void add_description(struct page *page, const struct ns *ns, const struct originals *read,
                            const GPtrArray *problems)
{
    struct row row = row_alone(ns);
    page_heading(page, ns->name);
    page_overview(page, ns);
    page_status(page, &row, problems, NULL);
    page_labels(page, ns, true);
    page_other_labels(page, ns);
    if (read)
        page_authors(page, ns, read);
    page_gap(page);
    page_objects(page, ns);
    page_heading(page, "Access");
    page_access(page, ns);
    page_heading(page, "Quota");
    page_quota(page, ns);
}

static enum exit_status run_describe(const struct options *options, char **words, GError **error)
{
    g_autoptr(source) loaded = source_read_once(options, words, false, error);
    if (!loaded)
        return exit_status_of(*error);
    bool as_json = same(options->output, "json");
    bool as_list = as_json && words[1];
    g_autoptr(lookups) lookups = lookups_new();
    g_autoptr(GPtrArray) problems = as_json ? NULL : problems_find(loaded->forest);
    fputs(as_list ? "{\"namespaces\": [\n" : "", stdout);
    for (char **name = words; *name; name++) {
        const struct ns *ns = forest_namespace(loaded->forest, *name);
        g_autoptr(originals) read = read_originals(loaded, ns);
        g_autoptr(inventory) inventory = options->contents ? read_contents(loaded, ns) : NULL;
        if (name != words)
            fputs(as_json ? ",\n" : "\n---\n\n", stdout);
        if (as_json) {
            cJSON *json = description_json(ns);
            if (read && !originals_error(read))
                json_add_authors(json, ns, read);
            if (inventory)
                json_add_inventory(json, inventory);
            print_json(json);
            continue;
        }
        g_autoptr(page) description = page_new();
        add_description(description, ns, read, problems);
        if (inventory) {
            page_heading(description, "Resources");
            page_resources(description, inventory);
            add_users(description, loaded, ns, lookups);
        }
        print_page(stdout, description);
    }
    fputs(as_list ? "]}\n" : "", stdout);
    return EXIT_DONE;
}

static void print_json_item(const cJSON *item, void *count)
{
    g_autofree char *text = json_print(item);
    printf("%s\n%s", (*(guint *)count)++ ? "," : "", text);
}

static void print_yaml_item(const cJSON *item, void *count G_GNUC_UNUSED)
{
    g_autoptr(cJSON) list = cJSON_CreateArrayReference(item);
    g_autofree char *text = yaml_write(list);
    fputs(text, stdout);
}

static enum exit_status run_snapshot(const struct options *options, char **words G_GNUC_UNUSED, GError **error)
{
    g_autoptr(source) loaded = source_read_once(options, (char *[]){ options->namespace, NULL }, false, error);
    if (loaded)
        source_want(loaded, &CLUSTER_ROLE_BINDINGS);
    if (!loaded || !source_await(loaded, options, error))
        return exit_status_of(*error);
    bool as_json = same(options->output, "json");
    guint count = 0;
    fputs(as_json ? "{\"apiVersion\": \"v1\", \"kind\": \"List\", \"items\": ["
                  : "apiVersion: v1\nkind: List\nitems:\n",
          stdout);
    snapshot_items(loaded->forest, as_json ? print_json_item : print_yaml_item, &count);
    fputs(as_json ? "\n]}\n" : "", stdout);
    print_caveats(loaded->forest);
    return EXIT_DONE;
}

const struct command COMMAND_DESCRIBE = {
    .syntax = { "describe", "NAMESPACE...",
                "Show a namespace's ancestry, problems, labels, propagation, access and quotas",
                FLAGS_OUTPUT | FLAGS_DESCRIBE, 1, -1, -1, NULL,
                .examples = "describe web\ndescribe web --contents\ndescribe shop web -o json" },
    .formats = "text|json",
    .run = run_describe,
};

const struct command COMMAND_SNAPSHOT = {
    .syntax = { "snapshot", "", "Print the hierarchy as a file that -f can read. It contains no Secret data",
                FLAGS_OUTPUT | FLAGS_NAMESPACE, 0, 0, 0, NULL, .examples = "snapshot\nsnapshot -n shop -o json" },
    .formats = "yaml|json",
    .run = run_snapshot,
};
