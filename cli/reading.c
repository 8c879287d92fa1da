/* The commands that only read. */
#include "cli/commands.h"

#include "cli/output.h"
#include "client/snapshot.h"
#include "client/yaml.h"
#include "model/error.h"
#include "model/hierarchy.h"
#include "model/json.h"
#include "tui/pages.h"
#include "tui/rows.h"
#include "tui/text.h"

enum { LEVELS_DRAWN = 32 };

static struct source *read_once(const struct options *options, char **tops, bool tree_only, GError **error)
{
    struct source_options wanted = options_for_source(options);
    wanted.tops = tops;
    wanted.tree_only = tree_only;
    wanted.once = true;
    g_autoptr(source) loaded = source_load(options, wanted, error);
    for (char **name = tops; loaded && name && *name; name++) {
        if (!forest_namespace(loaded->forest, *name)) {
            g_set_error(error, FORESTER_ERROR, ERROR_REFUSED, "there is no namespace \"%s\"%s", *name,
                        loaded->forest->partial ? " that you may read" : "");
            return NULL;
        }
    }
    return g_steal_pointer(&loaded);
}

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
    if (!same(kind, "full")) {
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

enum exit_status run_tree(const struct options *options, char **words, GError **error)
{
    g_autoptr(source) loaded = read_once(options, words, true, error);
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

enum exit_status run_describe(const struct options *options, char **words, GError **error)
{
    g_autoptr(source) loaded = read_once(options, words, false, error);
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

enum exit_status run_check(const struct options *options, char **words, GError **error)
{
    g_autoptr(source) loaded = read_once(options, words, false, error);
    if (!loaded)
        return exit_status_of(*error);
    const struct forest *forest = loaded->forest;
    g_autoptr(GPtrArray) problems = problems_find(forest);
    problems_keep_within(problems, forest, (const char *const *)words);
    guint errors = 0;
    EACH_ITEM (const struct problem, problem, problems)
        errors += problem->level == LEVEL_ERROR;
    if (same(options->output, "json")) {
        print_json(problems_json(problems, loaded));
    } else {
        g_autoptr(page) report = page_new();
        page_problems(report, problems, loaded);
        page_gap(report);
        page_caveats(report, forest);
        page_line(report, errors ? ROLE_ERROR : ROLE_OK, "%zu namespace%s: %u error%s, %u warning%s",
                  forest->namespace_count, plural(forest->namespace_count), errors, plural(errors),
                  problems->len - errors, plural(problems->len - errors));
        print_page(stdout, report);
    }
    return errors ? EXIT_REFUSED : EXIT_DONE;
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

enum exit_status run_snapshot(const struct options *options, char **words G_GNUC_UNUSED, GError **error)
{
    g_autoptr(source) loaded = read_once(options, (char *[]){ options->namespace, NULL }, false, error);
    if (!loaded)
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
