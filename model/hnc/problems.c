#include "model/hnc/problems.h"

#include "model/base/names.h"
#include "model/forest/hierarchy.h"
#include "model/forest/release.h"
#include "model/hnc/health.h"
#include "model/hnc/inheritance.h"
#include "model/hnc/object_problems.h"
#include "model/hnc/quota.h"
#include "model/hnc/report.h"

struct problem_search {
    const struct forest *forest;
    GArray *outline;
    guint searched; /* how many of its rows */
    GPtrArray *problems;
    struct object_search *objects;
    gint64 last_creation;
    GArray *in_force[META_COUNT]; /* struct inherited, for each depth */
};

static void find_unenforced_quota(GPtrArray *problems, const struct ns *ns, struct object *quota)
{
    const struct forest *forest = ns->forest;
    enum certainty enforced = forest_enforces_quotas(forest, NULL);
    /* Files that leave out HNC's Deployment give no reason to doubt a quota. */
    if (enforced == CERTAINLY || (enforced == UNCERTAIN && !(forest->from_cluster && quota->status_lags)))
        return;
    bool unknown = enforced == UNCERTAIN;
    report_problem(
        problems, ns,
        (struct diagnostic){
            unknown ? &CODE_QUOTA_ENFORCEMENT_UNKNOWN : &CODE_QUOTA_NOT_ENFORCED_WARNING,
            g_strdup_printf(unknown ? "HNC has not counted the usage of the quota %s, and %s"
                                    : "the quota %s limits nothing: %s",
                            quota->name, forest_quota_caveat(forest)),
            .summary = g_strdup_printf(unknown ? "%s may not be enforced" : "%s is not enforced", quota->name),
            .object = quota, .affected = ns_subtree_size(ns),
            .advice = "run HNC v1.1 or later with --enable-hrq, or use a ResourceQuota in each namespace" });
}

static char *quota_advice(const struct limit *limit)
{
    const struct object *quota = limit->quota;
    if (limit_is_from_unseen_quota(limit))
        return g_strdup("use less, or ask the administrator of its ancestors to raise the limit");
    if (quota->resource == &RESOURCE_QUOTAS)
        return g_strdup_printf("use less, or raise the limit with kubectl edit resourcequota %s -n %s", quota->name,
                               quota->inherited_from ? quota->inherited_from : quota->namespace);
    return g_strdup_printf("use less, or raise the limit with forester quota %s %s %s=QUANTITY", quota->namespace,
                           quota->name, limit->resource);
}

static void report_full_limit(GPtrArray *problems, const struct ns *ns, const struct limit *limit)
{
    const struct object *quota = limit->quota;
    int percent = limit_percent(limit);
    bool is_plain = quota->resource == &RESOURCE_QUOTAS && !limit_is_from_unseen_quota(limit);
    g_autofree char *use = limit_use_text(limit);
    g_autofree char *advice = quota_advice(limit);
    g_autofree char *title = limit_is_from_unseen_quota(limit)
                                 ? g_strdup("an ancestor's quota")
                                 : g_strdup_printf("the %s %s", is_plain ? "ResourceQuota" : "quota", quota->name);
    report_problem(
        problems, ns,
        (struct diagnostic){ percent < 100 ? &CODE_QUOTA_NEARLY_FULL : &CODE_QUOTA_FULL,
                             g_strdup_printf("%s has %d%% of its %s in use (%s)%s", title, percent, limit->resource,
                                             use, percent < 100 ? "" : ", so anything that needs more is refused"),
                             .summary = g_strdup_printf("%s: %s is %d%% used", quota->name, limit->resource, percent),
                             .object = (struct object *)quota, .subject = (char *)limit->resource, .advice = advice,
                             .affected = is_plain ? 1 : ns_subtree_size(ns) });
}

static void find_quota_problems(GPtrArray *problems, const struct ns *ns)
{
    EACH_VALUE (struct object, quota, ns->objects)
        if (quota->resource == &HIERARCHICAL_QUOTAS)
            find_unenforced_quota(problems, ns, quota);
    bool are_enforced = forest_enforces_quotas(ns->forest, NULL) != CERTAINLY_NOT;
    g_autoptr(GArray) limits = ns_own_limits(ns);
    for (guint i = 0; i < limits->len; i++) {
        const struct limit *limit = &g_array_index(limits, struct limit, i);
        if (limit_percent(limit) >= NEARLY_FULL_PERCENT && (are_enforced || limit->quota->resource == &RESOURCE_QUOTAS))
            report_full_limit(problems, ns, limit);
    }
}

static void report_value(GPtrArray *problems, const struct ns *ns, enum meta meta, const char *key,
                         struct diagnostic problem)
{
    problem.fix = FIX_DROP_KEY;
    problem.meta = meta;
    problem.subject = (char *)key;
    problem.object = (struct object *)ns_meta_holder(ns);
    report_problem(problems, ns, problem);
}

/* The values in force are carried down, as looking up from each namespace would take time quadratic in the depth. */
static void find_bad_values(struct problem_search *search, const struct ns *ns, enum meta meta, guint depth)
{
    GArray *in_force = search->in_force[meta];
    g_array_set_size(in_force, depth);
    struct inherited above = { 0 };
    if (depth && ns_inherits_from(ns))
        above = g_array_index(in_force, struct inherited, depth - 1);
    g_autoptr(pair) own = ns_own_meta(ns, meta);
    EACH_PAIR (pair, own) {
        const char *winner = pairs_get(above.values, pair->key);
        if (meta == META_LABEL && label_value_error(pair->value))
            report_value(search->problems, ns, meta, pair->key,
                         (struct diagnostic){ &CODE_INVALID_VALUE, .advice = "correct or remove it",
                                              .summary = g_strdup_printf("label %s has an invalid value", pair->key),
                                              .message = g_strdup_printf("the value of its label %s %s", pair->key,
                                                                         label_value_error(pair->value)) });
        else if (winner && !same(winner, pair->value))
            report_value(
                search->problems, ns, meta, pair->key,
                (struct diagnostic){
                    &CODE_OVERRIDDEN, .advice = "remove it here, or from the ancestor",
                    .summary = g_strdup_printf("%s also sets %s", pairs_get(above.sources, pair->key), pair->key),
                    .message =
                        g_strdup_printf("its %s %s=%s is overridden by %s=%s from %s", meta_noun(meta), pair->key,
                                        pair->value, pair->key, winner, pairs_get(above.sources, pair->key)) });
    }
    struct inherited here = ns_inherit(ns, meta, &above);
    g_array_append_val(in_force, here);
}

static void find_in_namespace(struct problem_search *search, const struct ns *ns, guint depth)
{
    const char *error = namespace_name_error(ns->name);
    if (error)
        report_problem(search->problems, ns,
                       (struct diagnostic){ &CODE_INVALID_NAME, g_strdup_printf("its name %s", error),
                                            .summary = g_strdup("its name is not valid"), .object = ns->self,
                                            .advice = "rename it" });
    find_tree_problems(search->problems, ns, &search->last_creation);
    if (ns->has_had_quota)
        find_quota_problems(search->problems, ns);
    object_search_visit(search->objects, ns);
    for (enum meta meta = 0; meta < META_COUNT; meta++)
        find_bad_values(search, ns, meta, depth);
}

static void find_in_config(GPtrArray *problems, const struct forest *forest)
{
    /* Its NamespaceCondition entries only repeat, incompletely, what the namespaces say. */
    for (const struct condition *at = forest->config ? forest->config->conditions : NULL; at && at->type; at++)
        if (!same(at->type, "NamespaceCondition"))
            report_problem(problems, NULL,
                           (struct diagnostic){ code_of_reason(at->reason), g_strdup(at->message),
                                                .summary = g_strdup(at->message), .object = forest->config,
                                                .advice = "correct or unset the resource's mode" });
    EACH_PAIR (entry, forest->config && forest_runs_v1_0(forest) ? forest->config->modes : NULL)
        if (same(entry->value, MODE_ALLOW))
            report_problem(
                problems, NULL,
                (struct diagnostic){ &CODE_UNSUPPORTED,
                                     g_strdup_printf("HNC v1.0 has no AllowPropagate mode for %s", entry->key),
                                     .summary = g_strdup("AllowPropagate needs HNC v1.1"), .object = forest->config,
                                     .advice = "upgrade HNC to v1.1, or choose another mode" });
}

static int problem_order(const void *a, const void *b)
{
    const struct diagnostic *left = *(struct diagnostic *const *)a;
    const struct diagnostic *right = *(struct diagnostic *const *)b;
    if (left->code->level != right->code->level)
        return (int)right->code->level - (int)left->code->level;
    return left->affected != right->affected ? (int)right->affected - (int)left->affected
                                             : strcmp(left->namespace, right->namespace);
}

struct problem_search *problem_search_new(const struct forest *forest)
{
    struct problem_search *search = g_new0(struct problem_search, 1);
    search->forest = forest;
    search->last_creation = -1;
    search->outline = forest_outline(forest, NULL);
    search->problems = diagnostics_new();
    search->objects = object_search_new(search->problems);
    for (enum meta meta = 0; meta < META_COUNT; meta++) {
        search->in_force[meta] = g_array_new(false, true, sizeof(struct inherited));
        g_array_set_clear_func(search->in_force[meta], (GDestroyNotify)inherited_clear);
    }
    return search;
}

void problem_search_free(struct problem_search *search)
{
    if (!search)
        return;
    g_array_unref(search->outline);
    g_ptr_array_unref(search->problems);
    object_search_free(search->objects);
    for (enum meta meta = 0; meta < META_COUNT; meta++)
        g_array_unref(search->in_force[meta]);
    g_free(search);
}

GPtrArray *problem_search_continue(struct problem_search *search, guint namespaces)
{
    for (; namespaces > 0 && search->searched < search->outline->len; namespaces--) {
        const struct outline_row *row = &g_array_index(search->outline, struct outline_row, search->searched++);
        if (!row->ns->unmanaged)
            find_in_namespace(search, row->ns, (guint)row->depth);
    }
    if (search->searched < search->outline->len)
        return NULL;
    object_search_finish(search->objects);
    find_in_config(search->problems, search->forest);
    find_health_problems(search->problems, search->forest);
    g_ptr_array_sort(search->problems, problem_order);
    return g_ptr_array_ref(search->problems);
}

GPtrArray *problems_find(const struct forest *forest)
{
    g_autoptr(problem_search) search = problem_search_new(forest);
    return problem_search_continue(search, G_MAXUINT);
}

char *problem_identity(const struct diagnostic *problem)
{
    const struct object *object = problem->object;
    const char *subject = problem->fix == FIX_MOVE ? NULL : problem->subject; /* a better parent may be found later */
    return g_strdup_printf("%s/%s/%s/%s/%s/%s", problem->namespace, problem->code->name,
                           object ? object->resource->id : "", object ? object->name : "",
                           subject ? meta_noun(problem->meta) : "",
                           subject ? subject : (*problem->namespace ? "" : problem->message));
}

const char *problem_place(const struct diagnostic *problem)
{
    if (*problem->namespace)
        return problem->namespace;
    return problem->object ? "HNCConfiguration" : "HNC";
}

/* A problem that is reported at a source also concerns the namespaces that have a copy of it. */
static bool has_copy_from(const struct ns *ns, const struct diagnostic *problem)
{
    if (problem->code != &CODE_COPY_ORPHANED && problem->code != &CODE_ROLE_MISSING)
        return false;
    const struct object *copy = forest_get(ns->forest, problem->object->resource, ns->name, problem->object->name);
    return copy && same(copy->inherited_from, problem->namespace);
}

static bool concerns(const struct diagnostic *problem, const struct forest *forest, const char *const *roots)
{
    const struct ns *ns = forest_node(forest, problem->namespace);
    for (const char *const *root = roots; ns && *root; root++) {
        const struct ns *asked = forest_node(forest, *root);
        if (asked && (ns_is_within(ns, asked) || ns_halted_by(asked) == ns || has_copy_from(asked, problem) ||
                      (problem->code == &CODE_ANCHOR_DELETING && problem->affected > 1 && ns_is_within(asked, ns))))
            return true;
    }
    return !*problem->namespace && !problem->object;
}

void problems_keep_within(GPtrArray *problems, const struct forest *forest, const char *const *roots)
{
    for (guint i = problems->len; roots && *roots && i-- > 0;)
        if (!concerns(problems->pdata[i], forest, roots))
            g_ptr_array_remove_index(problems, i);
}
