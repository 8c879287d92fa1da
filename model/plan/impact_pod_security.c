/* Changes of the level that Pod Security admission enforces. */
#include "model/plan/impact_checks.h"

#define PREFIX "pod-security.kubernetes.io/"
#define ENFORCE PREFIX "enforce"
#define EXISTING_PODS "whether existing Pods meet the new Pod Security level"

static const char *level_of(const struct ns *ns)
{
    return pairs_get(ns->self->meta[META_LABEL], ENFORCE);
}

/* Kubernetes enforces a level that it does not know as restricted. */
static int strictness(const char *level)
{
    if (!level || same(level, "privileged"))
        return 0;
    return same(level, "baseline") ? 1 : 2;
}

/* Namespaces that get the same sentence. The ending follows their names in it. */
struct group {
    const struct code *code;
    char *ending;
    GPtrArray *names;
};

static void group_free(void *data)
{
    struct group *group = data;
    g_free(group->ending);
    g_ptr_array_unref(group->names);
    g_free(group);
}

/* Takes the ending. */
static void add_to_group(GTree *groups, const struct code *code, const char *name, char *ending)
{
    struct group *group = g_tree_lookup(groups, ending);
    if (group) {
        g_free(ending);
    } else {
        group = g_memdup2(&(struct group){ code, ending, g_ptr_array_new() }, sizeof *group);
        g_tree_insert(groups, ending, group);
    }
    g_ptr_array_add(group->names, (char *)name);
}

/* The server checks the existing Pods when the label is set, and it is HNC that would get its warnings. */
static void ask_about_pods(struct impact *impact, const struct ns *ns)
{
    g_autoptr(cJSON) patch = cJSON_CreateObject();
    cJSON *labels = json_section(json_section(patch, "metadata"), "labels");
    json_add_text(labels, ENFORCE, level_of(ns));
    json_add_text_or_null(labels, ENFORCE "-version", pairs_get(ns->self->meta[META_LABEL], ENFORCE "-version"));
    g_autofree char *body = json_print(patch);
    const struct lookup *answer =
        lookups_get(impact->survey.lookups, (struct query){ &NAMESPACES, .name = ns->name, .body = body });
    if (!survey_accepts(&impact->survey, answer->state, EXISTING_PODS) || !answer->warnings)
        return;
    g_auto(GStrv) lines = g_strsplit(answer->warnings, "\n", -1);
    g_autofree char *warnings = g_strjoinv("; ", lines);
    impact_warn(impact, &CODE_POD_SECURITY_VIOLATED, ns->name, "The server warns: %s.", warnings);
}

static void compare_levels(struct impact *impact, GTree *groups, GPtrArray *tightened)
{
    EACH_ITEM (const char, name, impact->relabeling->namespaces) {
        const struct ns *is = forest_namespace(impact->after, name);
        const char *old = level_of(forest_namespace(impact->before, name));
        const char *new = level_of(is);
        int change = strictness(new) - strictness(old);
        if (change > 0)
            add_to_group(groups, &CODE_POD_SECURITY_TIGHTENED, name,
                         g_strdup_printf("will change from %s to %s. New Pods that do not meet it will be refused",
                                         old ? old : "none", new));
        else if (change < 0)
            add_to_group(groups, &CODE_POD_SECURITY_WEAKENED, name,
                         g_strdup_printf("will change from %s to %s", old, new ? new : "none"));
        if (change > 0 && !g_hash_table_contains(impact->deleted, name))
            g_ptr_array_add(tightened, (void *)is);
    }
}

/* An ordinary label is not inherited, which is easy to overlook. */
static void compare_with_parents(struct impact *impact, GTree *groups)
{
    EACH_ITEM (const struct effect, effect, impact->plan->effects) {
        const struct ns *child = effect->kind == EFFECT_NAMESPACE && !effect->before
                                     ? forest_namespace(impact->after, effect->namespace)
                                     : NULL;
        const struct ns *parent = child ? ns_inherits_from(child) : NULL;
        if (parent && strictness(level_of(child)) < strictness(level_of(parent)))
            add_to_group(
                groups, &CODE_POD_SECURITY_WEAKENED, child->name,
                g_strdup_printf("will be %s, although the parent %s enforces %s. HNC does not propagate that label",
                                level_of(child) ? level_of(child) : "none", parent->name, level_of(parent)));
    }
}

static int ending_order(const void *a, const void *b, void *data G_GNUC_UNUSED)
{
    return strcmp(a, b);
}

void check_pod_security(struct impact *impact)
{
    g_autoptr(GTree) groups = g_tree_new_full(ending_order, NULL, NULL, group_free);
    g_autoptr(GPtrArray) tightened = g_ptr_array_new();
    compare_levels(impact, groups, tightened);
    compare_with_parents(impact, groups);
    EACH_VALUE (const struct group, group, groups) {
        g_autofree char *list = names_text(group->names, MOST_NAMES_IN_A_WARNING);
        impact_warn(impact, group->code, NULL, "The enforced Pod Security level of %s %s.", list, group->ending);
    }
    for (guint i = 0; i < MIN(tightened->len, MOST_NAMESPACES_ASKED); i++)
        ask_about_pods(impact, tightened->pdata[i]);
    if (tightened->len > MOST_NAMESPACES_ASKED && impact->survey.live->from_cluster && impact->survey.lookups)
        survey_add_gap(&impact->survey, GAP_TOO_MANY, EXISTING_PODS);
}
