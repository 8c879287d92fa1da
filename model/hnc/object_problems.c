#include "model/hnc/object_problems.h"

#include "model/base/names.h"
#include "model/forest/hierarchy.h"
#include "model/forest/release.h"
#include "model/hnc/copy_failure.h"
#include "model/hnc/health.h"
#include "model/hnc/progress.h"
#include "model/hnc/propagation.h"
#include "model/hnc/report.h"
#include "model/hnc/tree_problems.h"

#define ROLE_PREFIX "Role/"

struct object_search {
    GPtrArray *problems;
    GHashTable *groups; /* see add_to_group */
    GTree *failures;
};

struct object_search *object_search_new(GPtrArray *problems)
{
    struct object_search *search = g_new(struct object_search, 1);
    *search = (struct object_search){ problems, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                                      copy_failures_new() };
    return search;
}

void object_search_free(struct object_search *search)
{
    g_hash_table_unref(search->groups);
    g_tree_unref(search->failures);
    g_free(search);
}

static char *group_key(const struct code *code, const struct ns *ns, const struct object *copy)
{
    return g_strjoin("/", code->name, ns->name, copy->inherited_from, copy->resource->id, copy->name, NULL);
}

/* Copies of one source that share a problem are reported once: at `top` if that is given, and else at the highest
 * namespace of each branch that has them. Returns that problem if it is new, so that the caller can describe it. */
static struct diagnostic *add_to_group(struct object_search *search, const struct code *code, const struct ns *ns,
                                       const struct object *copy, const struct ns *top)
{
    const struct ns *above = top ? top : ns_outline_parent(ns);
    g_autofree char *key = above ? group_key(code, above, copy) : NULL;
    struct diagnostic *known = key ? g_hash_table_lookup(search->groups, key) : NULL;
    const struct object *source = top ? forest_get(ns->forest, copy->resource, top->name, copy->name) : NULL;
    struct diagnostic *problem =
        known ? known
              : report_problem(search->problems, top ? top : ns,
                               (struct diagnostic){ code, .object = (struct object *)(source ? source : copy) });
    problem->affected += known != NULL;
    g_hash_table_insert(search->groups, group_key(code, top ? top : ns, copy), problem);
    return known ? NULL : problem;
}

/* The namespace that a copy came from, if it is visible and still above the copy. */
static const struct ns *origin_above(const struct ns *ns, const struct object *copy)
{
    const struct ns *origin = forest_namespace(ns->forest, copy->inherited_from);
    return origin && !origin->unmanaged && !origin->unreadable && ns_is_within(ns, origin) ? origin : NULL;
}

static bool can_read_source(const struct forest *forest, const struct object *copy)
{
    const struct ns *origin = forest_namespace(forest, copy->inherited_from);
    return !forest_why_unreadable(forest, copy->resource) && (origin ? !origin->unreadable : !forest->partial);
}

static bool is_revoked(const struct ns *ns, const struct object *copy)
{
    if (!can_read_source(ns->forest, copy))
        return false;
    const struct object *source = forest_get(ns->forest, copy->resource, copy->inherited_from, copy->name);
    if (!source || !same(source->role, copy->role) || !origin_above(ns, copy))
        return true;
    EACH_PAIR (subject, copy->subjects) {
        bool still_bound = false;
        EACH_PAIR (bound, source->subjects)
            still_bound |= same(bound->key, subject->key) && same(bound->value, subject->value);
        if (!still_bound)
            return true;
    }
    return false;
}

static void find_stale_access(struct object_search *search, const struct ns *ns, const struct object *copy)
{
    struct diagnostic *problem = is_revoked(ns, copy) ? add_to_group(search, &CODE_STALE_ACCESS, ns, copy, NULL) : NULL;
    if (!problem)
        return;
    problem->summary = g_strdup_printf("RoleBinding %s is frozen", copy->name);
    problem->message =
        g_strdup_printf("RoleBinding %s no longer comes from %s, but its frozen copy still grants access", copy->name,
                        copy->inherited_from);
    diagnostic_advise(problem, "repair the halted namespace; HNC then updates or removes the copies");
}

/* A running manager removes the copies of a deleted source within seconds, or else reports that it cannot. */
static void find_orphan(struct object_search *search, const struct ns *ns, const struct object *copy)
{
    const struct forest *forest = ns->forest;
    if (copy->deleting || (!forest->config && !forest->from_cluster) || !forest_knows_mode(forest, copy->resource))
        return;
    bool is_ignored = same(forest_mode(forest, copy->resource), MODE_IGNORE);
    if (!is_ignored &&
        (forest->partial || forest_manager_runs(forest) == CERTAINLY || forest_may_be_restarting(forest)))
        return;
    bool lacks_source =
        can_read_source(forest, copy) && !forest_get(forest, copy->resource, copy->inherited_from, copy->name);
    struct diagnostic *problem =
        is_ignored || lacks_source ? add_to_group(search, &CODE_COPY_ORPHANED, ns, copy, origin_above(ns, copy)) : NULL;
    if (!problem)
        return;
    const char *kind = copy->resource->kind;
    problem->summary =
        g_strdup_printf(is_ignored ? "%s %s no longer propagates" : "%s %s has no source", kind, copy->name);
    if (!is_ignored) {
        problem->message = g_strdup_printf("%s %s no longer exists in %s, but HNC has not removed its copies", kind,
                                           copy->name, copy->inherited_from);
        diagnostic_advise(problem, "check that HNC's manager is running");
        return;
    }
    problem->message = g_strdup_printf("%s %s was copied from %s, but %s no longer propagate, so HNC will neither "
                                       "update nor remove the copies",
                                       kind, copy->name, copy->inherited_from, copy->resource->name);
    diagnostic_advise(problem, "use forester mode %s Propagate to update them, or Remove to delete them",
                      copy->resource->id);
}

static void find_missing_role(struct object_search *search, const struct ns *ns, const struct object *binding)
{
    const struct forest *forest = ns->forest;
    if (!binding->role || !g_str_has_prefix(binding->role, ROLE_PREFIX) || forest_why_unreadable(forest, &ROLES))
        return;
    const char *name = binding->role + strlen(ROLE_PREFIX);
    if (forest_get(forest, &ROLES, ns->name, name))
        return;
    const struct object *role = forest_get(forest, &ROLES, binding->inherited_from, name);
    const struct ns *origin = forest_namespace(forest, binding->inherited_from);
    /* Files may leave the Role to another repository. On a cluster it may still be on its way. */
    if (forest->from_cluster ? ns_due_source(ns, &ROLES, name) != NULL : !role)
        return;
    if (forest->partial && forest_is_recent(forest, ns->self->since) && (!role || role->inherited_from))
        return;
    struct diagnostic *problem = add_to_group(search, &CODE_ROLE_MISSING, ns, binding,
                                              forest->from_cluster ? origin_above(ns, binding) : origin);
    if (!problem)
        return;
    g_autoptr(copy_rule) rule = role && !role->inherited_from ? copy_rule_new(forest, role) : NULL;
    g_autofree char *obstacle = rule ? copy_rule_obstacle(rule, ns) : NULL;
    problem->summary = g_strdup_printf("%s arrives without Role %s", binding->name, name);
    problem->message = g_strdup_printf(
        "RoleBinding %s is copied to %s without its Role %s, so it grants nothing there%s%s", binding->name, ns->name,
        name, obstacle ? ". The Role is not copied: " : "", obstacle ? obstacle : "");
    diagnostic_advise(problem, "%s",
                      role ? "give the Role and the RoleBinding the same exception"
                           : "create the Role beside the RoleBinding, or delete the RoleBinding");
}

static void report_overwritten(GPtrArray *problems, const struct ns *ns, struct object *copy)
{
    const char *kind = copy->resource->kind;
    report_problem(
        problems, ns,
        (struct diagnostic){
            &CODE_OVERWRITTEN,
            g_strdup_printf("its own %s %s is overwritten by the one from %s", kind, copy->name, copy->inherited_from),
            .summary = g_strdup_printf("%s %s is also in %s", kind, copy->name, copy->inherited_from), .object = copy,
            .advice = "rename one of them, or give the ancestor's an exception" });
}

static void find_bad_exception(GPtrArray *problems, const struct ns *ns, struct object *source)
{
    const char *value = NULL;
    enum exception exception = object_exception(source, &value);
    if (!value || !is_propagating_source(ns->forest, source))
        return;
    g_autoptr(copy_rule) rule = copy_rule_new(ns->forest, source);
    g_autoptr(GPtrArray) names = copy_rule_unknown_names(rule, ns->forest);
    g_autofree char *unknown = names->len ? names_text(names, G_MAXUINT) : NULL;
    bool several = object_exception_count(source) > 1;
    bool unsupported = exception == EXCEPTION_ALL && forest_runs_v1_0(ns->forest);
    if (!rule->error_text && !several && !unknown && !unsupported)
        return;
    g_autofree char *advice = g_strdup_printf("correct the exception with forester propagate %s/%s -n %s",
                                              source->resource->name, source->name, ns->name);
    g_autofree char *title = g_strdup_printf("%s %s", source->resource->kind, source->name);
    const char *name = exception_name(exception);
    struct diagnostic problem = { .fix = FIX_EDIT_EXCEPTION, .object = source, .advice = advice };
    if (rule->error_text) {
        problem.code = &CODE_CANNOT_PARSE_SELECTOR;
        problem.summary = g_strdup_printf("%s: invalid %s", title, name);
        problem.message = g_strdup_printf("the %s annotation of %s is malformed: %s", name, title, rule->error_text);
    } else if (unsupported) {
        problem.code = &CODE_UNSUPPORTED;
        problem.summary = g_strdup_printf("%s needs HNC v1.1", title);
        problem.message =
            g_strdup_printf("%s has the exception all, which HNC v1.0 does not know, so it refuses every edit", title);
    } else if (several) {
        problem.code = &CODE_SEVERAL_EXCEPTIONS;
        problem.summary = g_strdup_printf("%s has several exceptions", title);
        problem.message = g_strdup_printf("%s has more than one exception, and HNC accepts only one", title);
    } else {
        problem.code = &CODE_UNKNOWN_NAMESPACE;
        problem.summary = g_strdup_printf("%s: no namespace %s", title, unknown);
        problem.message =
            g_strdup_printf("the %s annotation of %s names a namespace that does not exist: %s", name, title, unknown);
    }
    report_problem(problems, ns, problem);
}

static void visit_copy(struct object_search *search, const struct ns *ns, struct object *copy)
{
    bool is_binding = copy->resource == &ROLE_BINDINGS;
    if (copy->displaces)
        report_overwritten(search->problems, ns, copy);
    if (ns_reason(ns, ACTIVITIES_HALTED)) {
        if (is_binding)
            find_stale_access(search, ns, copy);
    } else if (!ns->self->deleting && !ns->forest->is_tree_only) {
        find_orphan(search, ns, copy);
        if (is_binding)
            find_missing_role(search, ns, copy);
    }
}

void object_search_visit(struct object_search *search, const struct ns *ns)
{
    EACH_VALUE (struct object, object, ns->objects) {
        if (object->resource == &EVENTS)
            copy_failures_add(search->failures, ns->forest, object);
        else if (object->inherited_from)
            visit_copy(search, ns, object);
        else
            find_bad_exception(search->problems, ns, object);
    }
}

static void report_failure(GPtrArray *problems, const struct copy_failure *failure)
{
    const struct object *object = failure->source ? failure->source : failure->copy;
    g_autofree char *title = g_strdup_printf("%s %s", failure->resource->kind, failure->name);
    const char *origin = failure->source ? failure->source->namespace : "an ancestor that you cannot read";
    g_autofree char *reason = copy_failure_reason(failure);
    const char *name = failure->ns->name;
    struct diagnostic problem = { failure->code, .object = (struct object *)object, .subject = object ? NULL : title,
                                  .advice = "remove the cause. HNC tries again within 17 minutes, or at once if the "
                                            "source is edited" };
    if (failure->code == &CODE_COPY_MISSING) {
        problem.summary = g_strdup_printf("%s was refused", title);
        problem.message = g_strdup_printf("HNC could not copy %s from %s to %s: %s", title, origin, name, reason);
    } else if (failure->code == &CODE_COPY_STALE) {
        problem.summary = g_strdup_printf("%s is out of date", title);
        problem.message =
            g_strdup_printf("HNC could not update %s in %s from its source in %s: %s", title, name, origin, reason);
    } else {
        problem.summary = g_strdup_printf("%s cannot be removed", title);
        problem.message = g_strdup_printf("HNC could not remove the copy of %s from %s: %s", title, name, reason);
        problem.advice = "remove the cause. HNC tries again within 17 minutes";
    }
    report_problem(problems, failure->ns, problem);
}

void object_search_finish(struct object_search *search)
{
    EACH_VALUE (const struct copy_failure, failure, search->failures)
        report_failure(search->problems, failure);
}
