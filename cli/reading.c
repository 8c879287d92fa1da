/* The commands that only read. */
#include "cli/commands.h"

#include "cli/output.h"
#include "client/files/snapshot.h"
#include "client/text/yaml.h"
#include "model/forest/error.h"
#include "model/forest/hierarchy.h"
#include "model/forest/json.h"
#include "present/access_page.h"
#include "present/badges.h"
#include "present/pages.h"
#include "present/rows.h"
#include "present/text.h"

enum { LEVELS_DRAWN = 32 };

static void print_badge(struct badge badge)
{
    fputs("  ", stdout);
    print_in_role(stdout, badge.role, badge.text);
}

static void print_row(const GArray *rows, int index)
{
    const struct row *row = &g_array_index(rows, struct row, index);
    g_autofree char *lines = row_lines(rows, index, LEVELS_DRAWN);
    print_in_role(stdout, ROLE_LINES, lines);
    fputs(*lines ? " " : "", stdout);
    print_in_role(stdout, row->anchor || row->ns->unmanaged ? ROLE_DIM : ROLE_TEXT, row_name(row));
    const char *kind = row->anchor ? "anchor" : ns_kind_word(row->ns);
    if (row->anchor || row->ns->unmanaged || ns_external_manager(row->ns) || ns_subnamespace_of(row->ns)) {
        g_autofree char *note = g_strdup_printf(" [%s]", kind);
        print_in_role(stdout, ROLE_DIM, note);
    }
    struct badge badges[MOST_BADGES];
    int count = row_badges(row, badges);
    for (int i = 0; i < count; i++)
        print_badge(badges[i]);
    if (row->depth == 0 && row->ns->parent) {
        g_autofree char *note = g_strdup_printf("  (parent: %s)", row->ns->parent->name);
        print_in_role(stdout, ROLE_DIM, note);
    }
    putchar('\n');
}

static void print_tree(const struct forest *forest, char **tops)
{
    g_autoptr(GArray) rows = rows_build(forest, (const char *const *)tops);
    rows_connect(rows);
    for (guint i = 0; i < rows->len; i++)
        print_row(rows, (int)i);
}

static void print_tree_entries(const struct forest *forest, char **tops, bool as_json)
{
    g_autoptr(GArray) outline = forest_outline(forest, (const char *const *)tops);
    fputs(as_json ? "{\"namespaces\": [" : "", stdout);
    for (guint i = 0; i < outline->len; i++) {
        const struct ns *ns = g_array_index(outline, struct outline_row, i).ns;
        g_autoptr(cJSON) entry = as_json ? tree_entry_json(ns) : NULL;
        g_autofree char *text = entry ? json_print(entry) : text_clean(ns->name);
        printf(as_json ? "%s\n%s" : "%s%s\n", as_json && i ? "," : "", text);
    }
    if (as_json)
        printf("\n], \"partial\": %s}\n", forest->partial ? "true" : "false");
}

static void print_caveats(const struct forest *forest)
{
    g_autoptr(page) caveats = page_new();
    page_caveats(caveats, forest);
    print_page(stderr, caveats);
}

static enum exit_status run_tree(const struct options *options, char **words, GError **error)
{
    g_autoptr(source) loaded = source_read_once(options, words, true, error);
    if (!loaded)
        return exit_status_of(*error);
    if (same(options->output, "text"))
        print_tree(loaded->forest, words);
    else
        print_tree_entries(loaded->forest, words, same(options->output, "json"));
    if (loaded->forest->partial || (!loaded->is_cluster && same(options->output, "text")))
        print_caveats(loaded->forest);
    return EXIT_DONE;
}

static enum exit_status run_describe(const struct options *options, char **words, GError **error)
{
    g_autoptr(source) loaded = source_read_once(options, words, false, error);
    if (!loaded)
        return exit_status_of(*error);
    const struct ns *ns = forest_namespace(loaded->forest, words[0]);
    if (same(options->output, "json")) {
        print_json(description_json(ns));
        return EXIT_DONE;
    }
    g_autoptr(page) description = page_new();
    page_heading(description, ns->name);
    page_overview(description, ns);
    page_labels(description, ns);
    page_gap(description);
    page_objects(description, ns);
    page_heading(description, "Access");
    page_access(description, ns);
    page_heading(description, "Quota");
    page_quota(description, ns);
    print_page(stdout, description);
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

const struct command COMMAND_TREE = {
    .syntax = { "tree", "[NAMESPACE...]", "Print the forest, or those subtrees", FLAGS_OUTPUT | FLAGS_TREE, 0, -1, -1,
                NULL },
    .formats = "text|json|name",
    .run = run_tree,
};

const struct command COMMAND_DESCRIBE = {
    .syntax = { "describe", "NAMESPACE", "Print a namespace's place, labels, objects, access and quota", FLAGS_OUTPUT,
                1, 1, 1, NULL },
    .formats = "text|json",
    .run = run_describe,
};

const struct command COMMAND_SNAPSHOT = {
    .syntax = { "snapshot", "", "Save the forest for -f, without any Secret's data", FLAGS_OUTPUT | FLAGS_NAMESPACE, 0,
                0, 0, NULL },
    .formats = "yaml|json",
    .run = run_snapshot,
};
