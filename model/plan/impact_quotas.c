/* The quotas that no longer limit a namespace. */
#include "model/forest/release.h"
#include "model/plan/impact_checks.h"

/* `left` has, for each quota's title, the set of namespaces that leave it. */
static void add_departure(GHashTable *left, const struct object *quota, const char *holder, const char *namespace)
{
    char *title = g_strdup_printf("%s %s/%s", quota->resource->kind, holder, quota->name);
    GHashTable *names = g_hash_table_lookup(left, title);
    names = names ? g_hash_table_ref(names) : g_hash_table_new(g_str_hash, g_str_equal);
    g_hash_table_add(names, (char *)namespace);
    g_hash_table_insert(left, title, names);
}

static void check_hierarchical_quota(const struct impact *impact, const struct object *quota, GHashTable *left)
{
    const struct ns *holder = forest_node(impact->before, quota->namespace);
    const struct object *remaining = forest_get(impact->after, quota->resource, quota->namespace, quota->name);
    remaining = remaining && remaining->hard ? remaining : NULL;
    if (!quota->hard || holder->unmanaged || (remaining && !impact->relabeling->namespaces->len))
        return;
    g_autoptr(GHashTable) limited = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) now = remaining ? ns_subtree(forest_node(impact->after, quota->namespace)) : NULL;
    g_autoptr(GPtrArray) formerly = ns_subtree(holder);
    EACH_ITEM (const struct ns, ns, now)
        g_hash_table_add(limited, (char *)ns->name);
    EACH_ITEM (const struct ns, ns, formerly)
        if (ns->self && forest_namespace(impact->after, ns->name) && !g_hash_table_contains(limited, ns->name))
            add_departure(left, quota, quota->namespace, ns->name);
}

void check_quotas_left(struct impact *impact)
{
    g_autoptr(GHashTable) left =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_hash_table_unref);
    g_autoptr(GPtrArray) quotas = forest_enforces_quotas(impact->survey.live, NULL) == CERTAINLY_NOT
                                      ? NULL
                                      : forest_list(impact->before, &HIERARCHICAL_QUOTAS, NULL);
    EACH_ITEM (const struct object, quota, quotas)
        check_hierarchical_quota(impact, quota, left);
    /* An ordinary quota can be propagated like any other object. */
    EACH_ITEM (const struct effect, effect, impact->plan->effects)
        if (effect->kind == EFFECT_OBJECT && !effect->after && effect->subject->resource == &RESOURCE_QUOTAS &&
            effect->subject->inherited_from)
            add_departure(left, effect->subject, effect->before, effect->namespace);
    g_autoptr(GPtrArray) titles = sorted_keys(left);
    EACH_ITEM (const char, title, titles) {
        g_autoptr(GPtrArray) names = sorted_keys(g_hash_table_lookup(left, title));
        g_autofree char *list = names_text(names, MOST_NAMES_IN_A_WARNING);
        impact_warn(impact, &CODE_QUOTA_LEFT, NULL, "%s will no longer limit %s.", title, list);
    }
}
