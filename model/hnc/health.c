#include "model/hnc/health.h"

#include "model/base/names.h"
#include "model/forest/release.h"
#include "model/hnc/report.h"

#define WRITES_REFUSED "so the API server refuses writes to namespaces and to the objects that HNC guards"

static const struct {
    const char *name, *header;
    const struct code *code;
    const char *summary, *consequence, *advice; /* no consequence if the outage's own text has it */
} checks[COMPONENT_COUNT] = {
    [COMPONENT_CRDS] = { "CRDs", "being uninstalled", &CODE_CRD_DELETING, "a CRD of HNC is deleted",
                         "and with it every object of that kind",
                         "save the Namespaces with kubectl get namespaces -o yaml, because their labels still show the "
                         "tree. When the CRD is gone, install HNC again" },
    [COMPONENT_MANAGER] = { "manager", "manager down", &CODE_MANAGER_DOWN, "HNC's manager is not running",
                            "so nothing is propagated and no subnamespace is created",
                            "start the manager: scale its Deployment up, or read its Pods' events and logs. If an "
                            "AnchorDeleting problem is listed too, fix that first" },
    [COMPONENT_ENDPOINTS] = { "webhook endpoints", "webhook unreachable", &CODE_WEBHOOK_UNREACHABLE,
                              "the webhook has no ready endpoint", WRITES_REFUSED,
                              "make sure that HNC's Pods are ready, and that the Service selects them" },
    [COMPONENT_DRY_RUN] = { "webhook dry run", "webhook unreachable", &CODE_WEBHOOK_UNREACHABLE,
                            "the webhook failed a dry run", WRITES_REFUSED,
                            "check HNC's Pods, the webhook's certificate, and the network from the API server to "
                            "them" },
    [COMPONENT_WEBHOOKS] = { "webhook configuration", "webhooks missing", &CODE_WEBHOOKS_MISSING,
                             "HNC's webhooks are missing", NULL,
                             "apply the webhook configurations from HNC's manifest" },
};

static bool is_brief(const struct forest *forest, enum component component)
{
    const struct component_status *status = &forest->components->status[component];
    return status->outage && forest->read_at && forest->read_at - status->since < RESTART_SECONDS;
}

static bool is_reported(const struct forest *forest, enum component component)
{
    const struct component_status *status = forest->components->status;
    bool follows_manager = component == COMPONENT_ENDPOINTS || component == COMPONENT_DRY_RUN;
    if (component == COMPONENT_DRY_RUN && status[COMPONENT_ENDPOINTS].outage)
        return false;
    return status[component].outage && !is_brief(forest, component) &&
           !(follows_manager && is_brief(forest, COMPONENT_MANAGER));
}

static bool is_intended(const struct forest *forest, enum component component)
{
    return component == COMPONENT_WEBHOOKS && components_run_without_webhooks(forest->components);
}

const char *component_name(enum component component)
{
    return checks[component].name;
}

const struct code *component_code(const struct forest *forest, enum component component)
{
    if (!is_reported(forest, component))
        return NULL;
    return is_intended(forest, component) ? &CODE_WEBHOOKS_MISSING_WARNING : checks[component].code;
}

bool forest_may_be_restarting(const struct forest *forest)
{
    for (enum component component = 0; component < COMPONENT_COUNT; component++)
        if (is_brief(forest, component))
            return true;
    return false;
}

enum certainty forest_manager_runs(const struct forest *forest)
{
    const struct component_status *status = &forest->components->status[COMPONENT_MANAGER];
    if (!status->checked)
        return UNCERTAIN;
    return status->outage ? CERTAINLY_NOT : CERTAINLY;
}

/* Every cluster has `default`, so leaving only that one out is no sign of a mistake. */
static bool regex_matches_nothing(const struct forest *forest)
{
    bool leaves_some_out = false;
    EACH_VALUE (const struct ns, ns,
                policy_included_pattern(forest->policy) && !forest->partial ? forest->nodes : NULL) {
        if (ns->self && !ns->unmanaged)
            return false;
        leaves_some_out |= ns->self && !same(ns->name, "default") && !g_str_has_prefix(ns->name, "kube-") &&
                           !policy_excludes_by_name(forest->policy, ns->name);
    }
    return leaves_some_out;
}

static bool has_invalid_flag(const struct forest *forest)
{
    EACH_ITEM (const struct deployment, deployment, forest->components->deployments)
        if (deployment->flag_error)
            return true;
    return forest->from_cluster && regex_matches_nothing(forest);
}

struct health forest_health(const struct forest *forest)
{
    const struct component_status *status = forest->components->status;
    const char *version = release_name(forest_release(forest, NULL));
    bool is_complete = true;
    for (enum component component = 0; component < COMPONENT_COUNT; component++) {
        if (is_reported(forest, component) && !is_intended(forest, component))
            return (struct health){ HEALTH_BROKEN, version, checks[component].header };
        is_complete &= !status[component].why_unchecked;
    }
    if (has_invalid_flag(forest))
        return (struct health){ HEALTH_BROKEN, version, "has an invalid flag" };
    if (forest_may_be_restarting(forest))
        return (struct health){ HEALTH_UNKNOWN, version, "may be restarting" };
    if (!status[COMPONENT_MANAGER].checked)
        return (struct health){ HEALTH_UNKNOWN, version, "health unknown" };
    if (status[COMPONENT_WEBHOOKS].outage)
        return (struct health){ HEALTH_HEALTHY, version, "without webhooks" };
    return (struct health){ HEALTH_HEALTHY, version, is_complete ? "healthy" : "manager healthy" };
}

const char *health_state_name(enum health_state state)
{
    static const char *const names[] = {
        [HEALTH_UNKNOWN] = "unknown", [HEALTH_HEALTHY] = "healthy", [HEALTH_BROKEN] = "broken"
    };
    return names[state];
}

struct pair *forest_unchecked_health(const struct forest *forest)
{
    struct pair *unchecked = NULL;
    for (enum component component = 0; component < COMPONENT_COUNT && forest->read_at; component++)
        if (is_brief(forest, component))
            pairs_append(&unchecked, checks[component].name, "it has only just stopped, and may be restarting");
        else if (forest->components->status[component].why_unchecked)
            pairs_append(&unchecked, checks[component].name, forest->components->status[component].why_unchecked);

    return unchecked;
}

bool health_problem_is_hidden(const struct forest *forest, const struct diagnostic *problem)
{
    bool is_checked = false;
    bool is_unchecked = false;
    for (enum component component = 0; component < COMPONENT_COUNT; component++) {
        const struct component_status *status = &forest->components->status[component];
        if (!same(checks[component].code->name, problem->code->name))
            continue;
        is_checked |= status->checked && !status->outage;
        is_unchecked |= status->why_unchecked || status->outage;
    }
    return is_unchecked && !is_checked;
}

static const struct deployment *deployment_with(const struct forest *forest, const struct policy *policy)
{
    EACH_ITEM (const struct deployment, deployment, forest->components->deployments)
        if (policy_equal(deployment->policy, policy))
            return deployment;
    return NULL;
}

static void report_on_flags(GPtrArray *problems, const struct forest *forest, const struct deployment *deployment,
                            struct diagnostic problem)
{
    problem.affected = (guint)forest->namespace_count;
    problem.subject = deployment ? policy_manager(deployment->policy)->name : NULL;
    problem.file = deployment ? deployment->file : NULL;
    problem.line = deployment ? deployment->line : 0;
    report_problem(problems, NULL, problem);
}

static void add_flags_missing_from(GPtrArray *flags, const struct policy *policy, const struct policy *other)
{
    EACH_ITEM (char, flag, policy_flags(policy))
        if (!same(flag, "--enable-hrq=false") &&
            !g_ptr_array_find_with_equal_func((GPtrArray *)policy_flags(other), flag, g_str_equal, NULL))
            g_ptr_array_add(flags, flag);
}

static void find_disagreement(GPtrArray *problems, const struct forest *forest, const struct deployment *webhooks)
{
    const struct manager *ours = policy_manager(webhooks->policy);
    const struct manager *theirs = policy_manager(forest->policy);
    if (!ours->only_webhooks || ours->is_idle || ours->is_excerpt || !theirs || theirs->only_webhooks ||
        theirs->is_excerpt)
        return;
    g_autoptr(GPtrArray) flags = g_ptr_array_new();
    add_flags_missing_from(flags, forest->policy, webhooks->policy);
    add_flags_missing_from(flags, webhooks->policy, forest->policy);
    if (!flags->len)
        return;
    g_autofree char *list = names_text(flags, 4);
    report_on_flags(problems, forest, webhooks,
                    (struct diagnostic){ &CODE_FLAGS_DISAGREE,
                                         g_strdup_printf("only one of the Deployments %s and %s has %s, so HNC's "
                                                         "webhooks and controllers follow different rules",
                                                         theirs->name, ours->name, list),
                                         .summary = g_strdup("HNC's Deployments have different flags"),
                                         .advice = "give both Deployments the same flags" });
}

static void find_bad_flags(GPtrArray *problems, const struct forest *forest)
{
    EACH_ITEM (const struct deployment, deployment, forest->components->deployments) {
        if (deployment->flag_error)
            report_on_flags(
                problems, forest, deployment,
                (struct diagnostic){ &CODE_INVALID_FLAG,
                                     g_strdup_printf("HNC's manager cannot start: %s", deployment->flag_error),
                                     .summary = g_strdup("a flag stops HNC from starting"),
                                     .advice = "correct the flag in HNC's Deployment" });
        find_disagreement(problems, forest, deployment);
    }
    /* Files may contain only some of the cluster's namespaces. */
    if (regex_matches_nothing(forest))
        report_on_flags(problems, forest, deployment_with(forest, forest->policy),
                        (struct diagnostic){ forest->from_cluster ? &CODE_INVALID_FLAG : &CODE_INVALID_FLAG_WARNING,
                                             g_strdup_printf("no namespace matches --included-namespace-regex=%s, so "
                                                             "HNC manages none",
                                                             policy_included_pattern(forest->policy)),
                                             .summary = g_strdup("HNC manages no namespace"),
                                             .advice = "correct the pattern; to leave out a few namespaces, use "
                                                       "--excluded-namespace instead" });
}

void find_health_problems(GPtrArray *problems, const struct forest *forest)
{
    for (enum component component = 0; component < COMPONENT_COUNT; component++) {
        const struct code *code = component_code(forest, component);
        if (!code)
            continue;
        bool intended = is_intended(forest, component);
        report_problem(
            problems, NULL,
            (struct diagnostic){
                code,
                g_strjoin(", ", forest->components->status[component].outage, checks[component].consequence, NULL),
                .summary = g_strdup(checks[component].summary), .subject = (char *)code->name,
                .affected = (guint)forest->namespace_count,
                .advice = intended ? "remove --no-webhooks, and apply HNC's webhook configurations"
                                   : (char *)checks[component].advice });
    }
    find_bad_flags(problems, forest);
}
