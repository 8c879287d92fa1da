#include "cli/metrics.h"

#include "model/forest/hierarchy.h"
#include "model/hnc/health.h"
#include "model/hnc/quota.h"
#include "present/badges.h"

#define NANOS_PER_UNIT 1e9

static int compare_text(const void *a, const void *b, void *data G_GNUC_UNUSED)
{
    return strcmp(a, b);
}

/* The series of one metric, by their labels. Prometheus refuses a file that has the same labels twice. */
static GTree *series_new(void)
{
    return g_tree_new_full(compare_text, NULL, g_free, g_free);
}

/* `labels` has names and values in turn, and ends at NULL. A new series starts at 0. */
static double *series_value(GTree *series, const char *const *labels)
{
    g_autoptr(GString) key = g_string_new(NULL);
    for (const char *const *label = labels; *label; label += 2) {
        g_autoptr(GString) value = g_string_new(NULL);
        g_autofree char *valid = g_utf8_make_valid(label[1], -1);
        g_string_assign(value, valid);
        g_string_replace(value, "\\", "\\\\", 0);
        g_string_replace(value, "\"", "\\\"", 0);
        g_string_replace(value, "\n", "\\n", 0);
        g_string_append_printf(key, "%s%s=\"%s\"%s", label == labels ? "{" : "", label[0], value->str,
                               label[2] ? "," : "}");
    }
    double *value = g_tree_lookup(series, key->str);
    if (!value) {
        value = g_new0(double, 1);
        g_tree_insert(series, g_strdup(key->str), value);
    }
    return value;
}

#define SERIES(series, ...) (*series_value(series, (const char *[]){ __VA_ARGS__, NULL }))

static void append_help(GString *text, const char *name, const char *help)
{
    g_string_append_printf(text, "# HELP forester_%s %s\n# TYPE forester_%s gauge\n", name, help, name);
}

static void append_metric(GString *text, const char *name, const char *help, GTree *series)
{
    append_help(text, name, help);
    for (GTreeNode *node = first_node(series); node; node = g_tree_node_next(node)) {
        char number[G_ASCII_DTOSTR_BUF_SIZE];
        g_ascii_formatd(number, sizeof number, "%.15g", *(const double *)g_tree_node_value(node));
        g_string_append_printf(text, "forester_%s%s %s\n", name, (const char *)g_tree_node_key(node), number);
    }
}

char *metrics_of_view(bool is_current, gint64 synced_at)
{
    GString *text = g_string_new(NULL);
    append_help(text, "up", "1 while forester's view of the cluster is current.");
    g_string_append_printf(text, "forester_up %d\n", is_current);
    append_help(text, "last_sync_timestamp_seconds", "When that view was last known to be current.");
    g_string_append_printf(text, "forester_last_sync_timestamp_seconds %" G_GINT64_FORMAT "\n", synced_at);
    return g_string_free(text, false);
}

static void count_quotas(GTree *hard, GTree *used, const struct ns *ns)
{
    g_autoptr(GArray) limits = ns_own_limits(ns);
    for (guint i = 0; i < limits->len; i++) {
        const struct limit *limit = &g_array_index(limits, struct limit, i);
        const struct object *quota = limit->quota;
        bool shares_name =
            quota->resource == &RESOURCE_QUOTAS && forest_get(ns->forest, &HIERARCHICAL_QUOTAS, ns->name, quota->name);
        g_autofree char *name = g_strconcat(shares_name ? "resourcequota/" : "", quota->name, NULL);
        const char *labels[] = { "namespace", ns->name, "quota", name, "resource", limit->resource, NULL };
        *series_value(hard, labels) = (double)limit->hard.value / NANOS_PER_UNIT;
        if (limit->use_known)
            *series_value(used, labels) = (double)limit->used.value / NANOS_PER_UNIT;
    }
}

static void append_namespaces(GString *text, const struct forest *forest, const char *const *roots)
{
    g_autoptr(GTree) kinds = series_new();
    g_autoptr(GTree) hard = series_new();
    g_autoptr(GTree) used = series_new();
    g_autoptr(GArray) outline = forest_outline(forest, roots && *roots ? roots : NULL);
    g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < outline->len; i++) {
        const struct ns *ns = g_array_index(outline, struct outline_row, i).ns;
        const char *kind = ns_kind_word(ns);
        if (!g_hash_table_contains(counts, kind))
            g_hash_table_insert(counts, (char *)kind, &SERIES(kinds, "kind", kind));
        ++*(double *)g_hash_table_lookup(counts, kind);
        if (ns->has_had_quota)
            count_quotas(hard, used, ns);
    }
    append_metric(text, "namespaces", "The number of namespaces of each kind.", kinds);
    append_metric(text, "quota_hard", "A quota's limit, in cores, bytes or objects.", hard);
    append_metric(text, "quota_used", "How much of that limit is used.", used);
}

static void count_problem(GTree *counts, const struct diagnostic *problem)
{
    const struct code *code = problem->code;
    SERIES(counts, "code", code->name, "level", level_name(code->level), "namespace", problem->namespace) += 1;
}

char *metrics_of_forest(const struct forest *forest, const GPtrArray *problems, const char *const *roots)
{
    GString *text = g_string_new(NULL);
    g_autoptr(GTree) counts = series_new();
    EACH_ITEM (const struct diagnostic, problem, problems)
        if (problem->code->level != LEVEL_NOTE)
            count_problem(counts, problem);
    append_metric(text, "problems", "The number of problems that forester check lists.", counts);
    append_namespaces(text, forest, roots);

    g_autoptr(GTree) unchecked = series_new();
    g_autoptr(pair) components = forest_unchecked_health(forest);
    EACH_PAIR (component, components)
        SERIES(unchecked, "what", component->key) = 1;
    EACH_PAIR (resource, forest->unreadable_resources)
        SERIES(unchecked, "what", resource->key) = 1;
    append_metric(text, "unchecked", "1 for each resource, or part of HNC, that forester could not check.", unchecked);
    return g_string_free(text, false);
}
