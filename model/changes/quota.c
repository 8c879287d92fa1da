/* Sets or deletes a HierarchicalResourceQuota. */

#include "model/changes/common.h"

#include "model/forest/release.h"
#include "model/hnc/access.h"
#include "model/hnc/quota.h"

#define MEBIBYTE_NANOS ((nanos)1024 * 1024 * 1000000000)

static void review_limit(struct planner *planner, const struct ns *ns, const struct limit *limit)
{
    const char *hard = pairs_get(limit->quota->hard, limit->resource);
    if (limit_is_exceeded(limit)) {
        g_autofree char *used = quantity_format_like(limit->used, limit->hard);
        plan_report(planner->plan, &CODE_BELOW_USAGE, limit->resource, "%s=%s is below the current usage of %s.",
                    limit->resource, hard, used);
    }
    bool is_bytes = strstr(limit->resource, "memory") || strstr(limit->resource, "hugepages-") ||
                    g_str_has_suffix(limit->resource, "storage");
    if (is_bytes && g_str_has_suffix(hard, "m"))
        plan_report(planner->plan, &CODE_MILLIBYTES, limit->resource,
                    "%s means thousandths of a byte. For mebibytes, write Mi.", hard);
    else if (is_bytes && limit->hard.value > 0 && limit->hard.value < MEBIBYTE_NANOS &&
             !hard[strspn(hard, "+." G_CSET_DIGITS)])
        plan_report(planner->plan, &CODE_NO_UNIT, limit->resource, "%s=%s means %s bytes. Did you mean %sGi or %sMi?",
                    limit->resource, hard, hard, hard, hard);
    g_autoptr(GArray) above = ns_limits(ns->parent);
    for (guint i = 0; i < above->len; i++) {
        const struct limit *other = &g_array_index(above, struct limit, i);
        if (quota_resources_match(other->resource, limit->resource) && !quota_is_scoped(other->quota) &&
            other->hard.value < limit->hard.value)
            plan_report(planner->plan, &CODE_ABOVE_ANCESTOR, limit->resource,
                        "%s=%s is above the %s that quota %s/%s allows.", limit->resource, hard,
                        pairs_get(other->quota->hard, other->resource), other->quota->namespace, other->quota->name);
    }
}

static struct change *inverse(const struct change *change, const struct object *quota)
{
    struct change *undo = change_new(&CHANGE_QUOTA, change->namespace);
    undo->name = g_strdup(change->name);
    undo->remove = !quota;
    EACH_PAIR (limit, quota && change->remove ? quota->hard : change->limits)
        pairs_set(&undo->limits, limit->key, quota ? pairs_get(quota->hard, limit->key) : NULL);
    return undo;
}

static void delete_quota(struct planner *planner, const struct change *change, const struct object *quota)
{
    if (!quota && planner->is_resumable)
        return;
    if (!quota) {
        plan_report(planner->plan, &CODE_NOT_FOUND, change->name, "%s has no quota \"%s\".", change->namespace,
                    change->name);
        return;
    }
    if (!quota->hard) {
        planner_undo_with(planner, NULL);
        planner_note_loss(planner, "quota %s in %s, which has no limits", change->name, change->namespace);
    }
    planner_write(planner, WRITE_DELETE, &HIERARCHICAL_QUOTAS, change->namespace, change->name, NULL);
}

static bool sets_limit(const struct change *change)
{
    EACH_PAIR (limit, change->remove ? NULL : change->limits)
        if (limit->value)
            return true;
    return false;
}

/* The node of its first hierarchical quota, or else of a later object; or NULL. */
static GTreeNode *first_quota(const struct ns *ns)
{
    const struct object first = { .resource = &HIERARCHICAL_QUOTAS, .name = "" };
    return ns && ns->objects ? g_tree_lower_bound(ns->objects, &first) : NULL;
}

/* Whether earlier steps have given the namespace a quota. */
static bool has_planned_quota(const struct planner *planner, const char *namespace)
{
    GTreeNode *node = first_quota(forest_namespace(planner->before, namespace));
    const struct object *quota = node ? g_tree_node_value(node) : NULL;
    return quota && quota->resource == &HIERARCHICAL_QUOTAS && simulation_has_touched(planner->simulation, quota);
}

static void note_editors(struct planner *planner, const struct ns *ns)
{
    g_autoptr(GPtrArray) editors = ns_quota_editors(ns);
    g_autofree char *list = names_text(editors, 3);
    if (editors->len)
        planner_note(planner, "%s can edit this quota, as admin of %s. They could not edit a quota in its parent.",
                     list, ns->name);
}

/* Otherwise a misspelt name would add a second quota without anybody noticing. */
static void note_other_quotas(struct planner *planner, const char *namespace, const char *name)
{
    enum { MOST_NAMED = 3 };
    const struct ns *ns = forest_namespace(planner->live, namespace);
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    for (GTreeNode *node = first_quota(ns); node && others->len < MOST_NAMED; node = g_tree_node_next(node)) {
        const struct object *quota = g_tree_node_value(node);
        if (quota->resource != &HIERARCHICAL_QUOTAS)
            break;
        if (!same(quota->name, name) && forest_get(planner->after, &HIERARCHICAL_QUOTAS, namespace, quota->name))
            g_ptr_array_add(others, (char *)quota->name);
    }
    g_autofree char *list = names_text(others, MOST_NAMED);
    if (others->len)
        planner_note(planner, "%s already has the quota%s %s. %s is a new one, and all of them apply.", namespace,
                     plural(others->len), list, name);
}

static void plan_quota(struct planner *planner, const struct change *change)
{
    const struct ns *ns = planner_managed_namespace(planner, change->namespace);
    enum certainty enforced = forest_enforces_quotas(planner->live, NULL);
    const char *caveat = forest_quota_caveat(planner->live);
    if (!planner->live->has_quotas)
        plan_report(planner->plan, &CODE_NOT_INSTALLED, NULL,
                    "Hierarchical quotas are not installed in this cluster: %s.", caveat);
    else if (enforced == CERTAINLY_NOT && sets_limit(change))
        plan_report(planner->plan, &CODE_QUOTA_NOT_ENFORCED, NULL,
                    "This quota would limit nothing: %s. An ordinary ResourceQuota limits one namespace.", caveat);
    else if (forest_why_unreadable(planner->live, &HIERARCHICAL_QUOTAS))
        plan_report(planner->plan, &CODE_UNREADABLE, NULL, "Hierarchical quotas could not be read: %s",
                    forest_why_unreadable(planner->live, &HIERARCHICAL_QUOTAS));
    else if (!*change->name)
        plan_report(planner->plan, &CODE_INVALID_NAME, "", "The name must not be empty.");
    if (!ns || planner_has_refused(planner))
        return;
    const struct object *quota = forest_get(planner->after, &HIERARCHICAL_QUOTAS, ns->name, change->name);
    planner_undo_with(planner, inverse(change, quota));
    if (change->remove) {
        delete_quota(planner, change, quota);
        return;
    }
    cJSON *patch = cJSON_CreateObject();
    cJSON_AddItemToObject(json_section(patch, "spec"), "hard", pairs_to_map(change->limits));
    if (!planner_patch(planner, &HIERARCHICAL_QUOTAS, change->namespace, change->name, patch))
        return;
    if (enforced == UNCERTAIN && sets_limit(change))
        plan_report(planner->plan, &CODE_QUOTA_ENFORCEMENT_UNKNOWN, NULL, "%c%s.", g_ascii_toupper(*caveat),
                    caveat + 1);
    if (!quota)
        note_other_quotas(planner, ns->name, change->name);
    if (!quota && !has_planned_quota(planner, ns->name))
        note_editors(planner, ns);
    quota = forest_get(planner->after, &HIERARCHICAL_QUOTAS, ns->name, change->name);
    EACH_PAIR (edit, change->limits) {
        struct limit limit;
        if (limit_read(&limit, quota, edit->key))
            review_limit(planner, ns, &limit);
    }
}

static char *title(const struct change *change, const char *subject)
{
    return g_strdup_printf("%s quota %s in %s", change->remove ? "Delete" : "Set", change->name, subject);
}

static void expect(struct expectations *all, const struct change *change)
{
    const struct object *quota =
        forest_get(expectations_forest(all), &HIERARCHICAL_QUOTAS, change->namespace, change->name);
    g_autofree char *prefix = g_strconcat("quota ", change->name, " ", NULL);
    if (change->remove)
        expectations_withdraw(all, change->namespace, prefix);
    expect_fact(all, change->namespace, g_strdup(prefix), !change->remove || !quota);
    EACH_PAIR (limit, change->limits) {
        g_autofree char *wanted = quota_amount_as_stored(limit->value);
        g_autofree char *present = quota_amount_as_stored(quota ? pairs_get(quota->hard, limit->key) : NULL);
        expect_fact(all, change->namespace, g_strconcat(prefix, limit->key, NULL), same(wanted, present));
    }
}

static char *awaited_status(const struct change *change, const struct forest *live,
                            struct lookups *lookups G_GNUC_UNUSED)
{
    const struct ns *ns = ns_with_status(live, change->namespace);
    const struct object *quota = ns ? forest_get(live, &HIERARCHICAL_QUOTAS, ns->name, change->name) : NULL;
    return quota && quota->status_lags ? g_strdup_printf("the status of quota %s in %s", quota->name, ns->name) : NULL;
}

static bool shows_hnc_acting(const struct change *change, const struct forest *live, const GPtrArray *effects)
{
    return !change->remove || effects_show_hnc_acting(change, live, effects);
}

static struct change *parse(const struct arguments *arguments, GError **error)
{
    char **words = arguments->words;
    g_autoptr(change) quota = change_new(&CHANGE_QUOTA, words[0]);
    quota->name = g_strdup(words[1]);
    quota->remove = argument_is_set(arguments, "delete");
    if (word_is_edit(words[1])) {
        usage_fail(error, "give the quota's name before its limits, as in: quota %s NAME %s", words[0], words[1]);
        return NULL;
    }
    if (quota->remove == (words[2] != NULL)) {
        usage_fail(error, "give either limits, such as cpu=4 or memory-, or --delete");
        return NULL;
    }
    return edits_read(&quota->limits, words + 2, true, error) ? g_steal_pointer(&quota) : NULL;
}

static void to_argv(struct argv *argv, const struct change *change)
{
    argv_begin(argv, "quota", change);
    argv_add_word(argv, change->name);
    argv_add_edits(argv, NULL, change->remove ? NULL : change->limits);
    argv_add_switch(argv, "--delete", change->remove);
}

/* clang-format off */
static const struct change_flag flags[] = {
    { "delete", NULL, "Delete the quota" },
    { 0 },
};

static const struct change_command commands[] = {
    { { "quota", "NAMESPACE NAME RESOURCE=QUANTITY... RESOURCE-... | --delete", "Set or delete a hierarchical quota", 0, 2, -1, 1, NULL, flags,
        "quota shop compute cpu=8 memory=16Gi\n"
        "quota data compute --delete" }, parse },
    { { 0 }, NULL },
};
/* clang-format on */

const struct change_type CHANGE_QUOTA = {
    .traits = SETS_QUOTA,
    .commands = commands,
    .title = title,
    .to_argv = to_argv,
    .needs = needs_only_tree,
    .plan = plan_quota,
    .expect = expect,
    .awaited_status = awaited_status,
    .shows_hnc_acting = shows_hnc_acting,
};
