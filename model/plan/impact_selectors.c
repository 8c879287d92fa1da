/* The NetworkPolicies, webhooks and admission policies whose namespaceSelector starts or stops matching. */
#include "model/hnc/selector.h"
#include "model/plan/impact.h"
#include "model/plan/impact_checks.h"

/* A policy, which stands for its copies too. */
struct holder {
    const cJSON *summary;
    bool has_copies;
};

static bool is_copy_of(const cJSON *copy, const cJSON *other)
{
    return json_get(copy, "copyOf") && cJSON_Compare(json_get(copy, "selects"), json_get(other, "selects"), true);
}

/* A copy whose source is not among the summaries stands for itself and for the others like it. */
static GPtrArray *group_copies(const GPtrArray *summaries)
{
    GPtrArray *holders = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) by_source = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (int copies = false; copies <= true; copies++) {
        EACH_ITEM (const cJSON, summary, summaries) {
            if ((json_get(summary, "copyOf") != NULL) != copies)
                continue;
            char *key = summary_source_key(summary);
            struct holder *holder = g_hash_table_lookup(by_source, key);
            if (holder && is_copy_of(summary, holder->summary)) {
                holder->has_copies = true;
                g_free(key);
                continue;
            }
            holder = g_memdup2(&(struct holder){ summary, false }, sizeof *holder);
            g_ptr_array_add(holders, holder);
            g_hash_table_insert(by_source, key, holder);
        }
    }
    return holders;
}

static char *title_of(const struct summarized_kind *kind, const struct holder *holder, const char *part)
{
    g_autofree char *key = summary_key(holder->summary);
    if (kind->class == SELECTS_FOR_ADMISSION && *part)
        return g_strdup_printf("Webhook %s of %s %s", part, kind->resource.kind, key);
    return g_strdup_printf("%s %s%s", kind->resource.kind, key, holder->has_copies ? " (and its copies)" : "");
}

static void report(struct impact *impact, const struct summarized_kind *kind, const struct holder *holder,
                   const char *part, const char *list, bool starts)
{
    if (!list)
        return;
    g_autofree char *title = title_of(kind, holder, part);
    const char *verb = starts ? "start" : "stop";
    if (kind->class == SELECTS_FOR_ADMISSION)
        impact_warn(impact, &CODE_ADMISSION_CHANGED, NULL, "%s will %s selecting %s.", title, verb, list);
    else
        impact_warn(impact, starts ? &CODE_NETWORK_OPENED : &CODE_NETWORK_CLOSED, NULL,
                    "An %s rule of %s will %s matching %s.", part, title, verb, list);
}

static void check_kind(struct impact *impact, const struct summarized_kind *kind)
{
    g_autoptr(GPtrArray) all = survey_list(&impact->survey, kind, NULL);
    g_autoptr(GPtrArray) remaining = g_ptr_array_new();
    EACH_ITEM (cJSON, summary, all)
        if (impact_spares(impact, kind, summary))
            g_ptr_array_add(remaining, summary);
    g_autoptr(GPtrArray) holders = group_copies(remaining);

    EACH_ITEM (const struct holder, holder, holders) {
        const cJSON *part;
        cJSON_ArrayForEach (part, json_get(holder->summary, "selects")) {
            const char *name = json_text(part, "part");
            const struct rematch *rematch = relabeling_compare(impact->relabeling, json_get(part, "groups"));
            report(impact, kind, holder, name, rematch->entering, true);
            report(impact, kind, holder, name, rematch->leaving, false);
        }
    }
}

void check_selectors(struct impact *impact)
{
    for (const struct summarized_kind *kind = SUMMARIZED_KINDS; kind->plural; kind++)
        if (kind->class != REFERS_TO_OBJECTS && impact->relabeling->namespaces->len)
            check_kind(impact, kind);
}

static bool uses_tree_label(const cJSON *part)
{
    const cJSON *group;
    const cJSON *json;
    cJSON_ArrayForEach (group, json_get(part, "groups")) {
        cJSON_ArrayForEach (json, group) {
            g_autoptr(selector) parsed = selector_from_json(json);
            g_auto(GStrv) ancestors = parsed ? selector_namespaces(parsed) : NULL;
            if (ancestors && *ancestors)
                return true;
        }
    }
    return false;
}

GPtrArray *impact_tree_label_users(const struct forest *forest, struct lookups *lookups, GPtrArray *unchecked)
{
    g_auto(survey) reading = { forest, .lookups = lookups };
    g_autoptr(GHashTable) titles = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (const struct summarized_kind *kind = SUMMARIZED_KINDS; kind->plural; kind++) {
        g_autoptr(GPtrArray) all = kind->class == REFERS_TO_OBJECTS ? NULL : survey_list(&reading, kind, NULL);
        g_autoptr(GPtrArray) holders = group_copies(all);
        EACH_ITEM (const struct holder, holder, holders) {
            const cJSON *part;
            cJSON_ArrayForEach (part, json_get(holder->summary, "selects"))
                if (uses_tree_label(part))
                    g_hash_table_add(titles, title_of(kind, holder, json_text(part, "part")));
        }
    }
    for (enum gap gap = 0; gap < GAP_COUNT; gap++)
        EACH_ITEM (const char, what, reading.gaps[gap])
            g_ptr_array_add(unchecked, g_strdup(what));
    GPtrArray *users = sorted_keys(titles);
    g_hash_table_steal_all(titles);
    g_ptr_array_set_free_func(users, g_free);
    return users;
}
