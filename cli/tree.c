/* forester tree: which rows, in which order, and the formats that list them as data. */
#include "cli/loading.h"

#include "cli/csv.h"
#include "cli/listing.h"
#include "cli/output.h"
#include "client/text/yaml.h"
#include "model/base/json.h"
#include "model/base/portable.h"
#include "model/forest/hierarchy.h"
#include "model/forest/object_json.h"
#include "present/badges.h"
#include "present/columns.h"
#include "present/text.h"
#include "present/view_options.h"

static const struct row *listed_row(const struct listing *listing, guint index)
{
    const struct row *row = &g_array_index(listing->rows, struct row, index);
    return row->matches && !row->anchor ? row : NULL;
}

static void print_names(const struct listing *listing)
{
    for (guint i = 0; i < listing->rows->len; i++) {
        g_autofree char *name = listed_row(listing, i) ? text_clean(listed_row(listing, i)->name) : NULL;
        if (name)
            puts(name);
    }
}

/* Only the resources that the tree uses. A snapshot may lack others. */
static cJSON *unread_json(const struct forest *forest)
{
    cJSON *unread = cJSON_CreateObject();
    json_add_text(unread, HIERARCHICAL_QUOTAS.id, forest_why_unreadable(forest, &HIERARCHICAL_QUOTAS));
    return unread;
}

/* JSON and YAML are printed an entry at a time, so that a large forest is not in memory twice. */
static void print_as_json(const struct listing *listing)
{
    fputs("{\"namespaces\": [", stdout);
    for (guint i = 0, printed = 0; i < listing->rows->len; i++) {
        g_autoptr(cJSON) entry = listed_row(listing, i) ? tree_entry_json(listed_row(listing, i)) : NULL;
        g_autofree char *text = entry ? json_print(entry) : NULL;
        if (text)
            printf("%s\n%s", printed++ ? "," : "", text);
    }
    g_autoptr(cJSON) unreadable_resources = unread_json(listing->forest);
    g_autofree char *unread = json_print(unreadable_resources);
    printf("\n], \"partial\": %s, \"unread\": %s}\n", listing->forest->partial ? "true" : "false", unread);
}

static void print_as_yaml(const struct listing *listing)
{
    guint printed = 0;
    fputs("namespaces:", stdout);
    for (guint i = 0; i < listing->rows->len; i++) {
        if (!listed_row(listing, i))
            continue;
        g_autoptr(cJSON) list = cJSON_CreateArray();
        cJSON_AddItemToArray(list, tree_entry_json(listed_row(listing, i)));
        g_autofree char *text = yaml_write(list);
        printf("%s%s", printed++ ? "" : "\n", text);
    }
    g_autoptr(cJSON) rest = cJSON_CreateObject();
    cJSON_AddBoolToObject(rest, "partial", listing->forest->partial);
    cJSON_AddItemToObject(rest, "unread", unread_json(listing->forest));
    g_autofree char *text = yaml_write(rest);
    printf("%s%s", printed ? "" : " []\n", text);
}

static char *status_words(const struct row *row)
{
    GString *words = g_string_new(NULL);
    struct badge badges[MOST_BADGES];
    int count = row_badges(row, badges);
    for (int i = 0; i < count; i++)
        g_string_append_printf(words, "%s%s", i ? ", " : "", badge_words(&badges[i]));
    return g_string_free(words, false);
}

static void print_csv_entry(const struct row *row, char **label_keys)
{
    const struct ns *ns = row->ns;
    g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func(g_free);
    char *fixed[] = { g_strdup(ns->name),
                      g_strdup(ns_parent_name(ns)),
                      g_strdup(ns_kind(ns)),
                      g_strdup(ns->unmanaged ? "false" : "true"),
                      namespace_creation_time(ns->self),
                      g_strdup_printf("%d", row->level),
                      g_strdup_printf("%d", row->below),
                      row->quota_percent < 0 ? NULL : g_strdup_printf("%d", row->quota_percent),
                      g_strdup(row->cascades ? "true" : "false"),
                      status_words(row) };
    for (size_t i = 0; i < G_N_ELEMENTS(fixed); i++)
        g_ptr_array_add(cells, fixed[i]);
    for (char **key = label_keys; *key; key++)
        g_ptr_array_add(cells, row_label(row, *key));
    print_csv_row((const char *const *)cells->pdata, cells->len);
}

static void print_as_csv(const struct listing *listing)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    WORDS_ADD(builder, "namespace", "parent", "kind", "managed", "created", "depth", "descendants", "quotaPercent",
              "cascade", "status");
    words_add_all(builder, (const char *const *)listing->label_keys);
    g_auto(GStrv) headings = g_strv_builder_end(builder);
    print_csv_row((const char *const *)headings, g_strv_length(headings));
    for (guint i = 0; i < listing->rows->len; i++)
        if (listed_row(listing, i))
            print_csv_entry(listed_row(listing, i), listing->label_keys);
}

static void print_as_text(const struct listing *listing)
{
    (*listing->label_keys ? print_tree_table : print_plain_tree)(listing);
}

static const struct format {
    const char *name;
    void (*print)(const struct listing *listing);
    bool shows_quotas; /* which takes two more lists from the server */
} formats[] = {
    { "text", print_as_text, false }, { "wide", print_tree_table, true }, { "name", print_names, false },
    { "json", print_as_json, true },  { "yaml", print_as_yaml, true },    { "csv", print_as_csv, true },
    { "dot", print_dot, true },       { "mermaid", print_mermaid, true },
};

static struct source *read_forest(const struct options *options, char **roots, const struct view_options *view,
                                  const struct format *format, GError **error)
{
    enum column_kind sorted_by = view->order ? column_kind_of(order_column(view->order)) : COLUMN_NAME;
    const struct resource *besides[4] = { NULL };
    size_t count = 0;
    if (format->shows_quotas || sorted_by == COLUMN_QUOTA || sorted_by == COLUMN_STATUS ||
        (view->filter && filter_reads(view->filter, &HIERARCHICAL_QUOTAS))) {
        besides[count++] = &HIERARCHICAL_QUOTAS;
        besides[count++] = &RESOURCE_QUOTAS;
    }
    if (view->filter && filter_reads(view->filter, &ROLE_BINDINGS))
        besides[count] = &ROLE_BINDINGS;
    struct source_options wanted = options_for_source(options);
    wanted.roots = roots;
    wanted.tree_only = !view->filter || !filter_asks_problems(view->filter);
    wanted.besides = besides;
    return source_read_as(options, wanted, error);
}

static bool choose_rows(const struct listing *listing, const struct filter *filter, GError **error)
{
    for (guint i = 0; i < listing->rows->len; i++)
        g_array_index(listing->rows, struct row, i).matches = true;
    struct matches matches = { .count = 1 };
    if (filter && !filter_match(filter, listing->rows, listing->now, &matches, error))
        return false;
    if (!matches.count)
        print_complaint(matches.lacks_ages ? AGES_UNKNOWN : "no namespace matches");
    else if (matches.scattered)
        print_complaint("no name contains that text, so these are the names that contain its letters in order");
    rows_hide_unmatched(listing->rows);
    rows_connect(listing->rows);
    return true;
}

static enum exit_status run_tree(const struct options *options, char **words, GError **error)
{
    const struct format *format = formats;
    while (!same(format->name, options->output))
        format++;
    g_auto(view_options) view = { 0 };
    g_autoptr(source) loaded =
        view_options_read(&view, options, error) ? read_forest(options, words, &view, format, error) : NULL;
    if (!loaded)
        return exit_status_of(*error);
    g_autoptr(GArray) rows = rows_build(loaded->forest, (const char *const *)words);
    g_autoptr(GPtrArray) problems = problems_find(loaded->forest);
    rows_mark(rows, problems);
    if (view.order)
        rows_sort(rows, view.order);
    const char *const *first = same(format->name, "wide")
                                   ? (const char *[]){ "kind", "age", "descendants", "quota", "cascade", NULL }
                                   : (const char *[]){ "kind", NULL };
    g_auto(GStrv) columns = columns_with_labels(first, view.label_keys);
    struct listing listing = { loaded->forest, rows, columns, view.label_keys, g_get_real_time() / G_USEC_PER_SEC };
    if (!choose_rows(&listing, view.filter, error))
        return exit_status_of(*error);
    format->print(&listing);
    bool is_for_people = same(format->name, "text") || same(format->name, "wide");
    bool lacks_asked = loaded->forest->unreadable_resources && (loaded->is_cluster || view.filter);
    if (loaded->forest->partial || lacks_asked || (!loaded->is_cluster && is_for_people))
        print_caveats(loaded->forest);
    return EXIT_DONE;
}

const struct command COMMAND_TREE = {
    .syntax = { "tree", "[NAMESPACE...]", "Show the hierarchy, or the given subtrees", FLAGS_OUTPUT | FLAGS_TREE, 0, -1,
                -1, NULL, .examples = "tree\ntree shop -o wide\ntree --filter is:problem\ntree -l env=prod -o name" },
    .formats = "text|wide|name|json|yaml|csv|dot|mermaid",
    .run = run_tree,
};
