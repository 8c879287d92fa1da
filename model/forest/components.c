#include "model/forest/components.h"

#include "model/forest/manager.h"
#include "model/forest/object_json.h"

static void deployment_free(void *data)
{
    struct deployment *deployment = data;
    policy_unref(deployment->policy);
    g_free(deployment->flag_error);
    g_free(deployment->why_unavailable);
    g_free(deployment->file);
    g_free(deployment);
}

struct components *components_new(void)
{
    struct components *components = g_rc_box_new0(struct components);
    components->deployments = g_ptr_array_new_with_free_func(deployment_free);
    return components;
}

struct components *components_ref(struct components *components)
{
    return g_rc_box_acquire(components);
}

static void status_clear(struct component_status *status)
{
    g_free(status->why_unchecked);
    g_free(status->outage);
    *status = (struct component_status){ 0 };
}

static void components_clear(void *data)
{
    struct components *components = data;
    g_ptr_array_unref(components->deployments);
    for (enum component component = 0; component < COMPONENT_COUNT; component++)
        status_clear(&components->status[component]);
}

void components_unref(struct components *components)
{
    g_rc_box_release_full(components, components_clear);
}

struct components *components_take(struct components *components)
{
    struct components *taken = components_new();
    struct components empty = *taken;
    *taken = *components;
    *components = empty;
    return taken;
}

bool components_equal(const struct components *a, const struct components *b)
{
    bool equal = a->deployments->len == b->deployments->len;
    for (guint i = 0; equal && i < a->deployments->len; i++) {
        const struct deployment *left = a->deployments->pdata[i];
        const struct deployment *right = b->deployments->pdata[i];
        equal = policy_equal(left->policy, right->policy) && same(left->flag_error, right->flag_error) &&
                left->no_webhooks == right->no_webhooks;
    }
    for (enum component i = 0; equal && i < COMPONENT_COUNT; i++)
        equal = a->status[i].checked == b->status[i].checked && same(a->status[i].outage, b->status[i].outage) &&
                same(a->status[i].why_unchecked, b->status[i].why_unchecked);
    return equal;
}

void components_report(struct components *components, enum component component, gint64 since, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    status_clear(&components->status[component]);
    components->status[component] =
        (struct component_status){ .checked = true, .outage = g_strdup_vprintf(format, arguments), .since = since };
    va_end(arguments);
}

/* Kubernetes calls a Deployment of zero replicas available, so the replicas decide, not the condition. */
static void read_availability(struct deployment *deployment, const cJSON *status)
{
    if (policy_manager(deployment->policy)->is_idle) {
        deployment->available = CERTAINLY_NOT;
        return;
    }
    if (cJSON_GetNumberValue(json_get(status, "availableReplicas")) > 0)
        deployment->available = CERTAINLY;
    else if (cJSON_GetArraySize(status) > 0)
        deployment->available = CERTAINLY_NOT;
    const cJSON *condition;
    cJSON_ArrayForEach (condition, json_get(status, "conditions")) {
        const char *type = json_text(condition, "type");
        if (same(type, "Available"))
            deployment->unavailable_since = seconds_at(json_text(condition, "lastTransitionTime"));
        else if (same(json_text(condition, "status"), same(type, "ReplicaFailure") ? "True" : "False"))
            text_replace(&deployment->why_unavailable, g_strdup(json_text(condition, "message")));
    }
}

/* Of the Deployments that run the controllers, or only the webhooks: the one that is nearest to working. */
static const struct deployment *best_deployment(const struct components *components, bool only_webhooks)
{
    const struct deployment *best = NULL;
    EACH_ITEM (const struct deployment, deployment, components->deployments) {
        const struct manager *manager = policy_manager(deployment->policy);
        if (manager->only_webhooks == only_webhooks &&
            (!best || policy_manager(best->policy)->is_idle || deployment->available == CERTAINLY))
            best = deployment;
    }
    return best;
}

static void assess_manager(struct components *components)
{
    const struct deployment *judged = best_deployment(components, false);
    const struct deployment *webhooks = best_deployment(components, true);
    if (judged && judged->available != CERTAINLY_NOT && judged->no_webhooks && webhooks &&
        webhooks->available == CERTAINLY_NOT)
        judged = webhooks;
    struct component_status *status = &components->status[COMPONENT_MANAGER];
    status_clear(status);
    if (!judged)
        return;
    const struct manager *manager = policy_manager(judged->policy);
    const char *name = manager->name ? manager->name : "";
    const char *why = judged->why_unavailable;
    if (manager->is_idle)
        components_report(components, COMPONENT_MANAGER, 0, "the Deployment %s is scaled to zero", name);
    else if (judged->available == CERTAINLY_NOT)
        components_report(components, COMPONENT_MANAGER, judged->unavailable_since,
                          "the Deployment %s has no available replica%s%s%s", name, why ? " (" : "", why ? why : "",
                          why ? ")" : "");
    else if (judged->available == UNCERTAIN)
        status->why_unchecked = g_strdup("its Deployment has no status");
    else
        status->checked = true;
}

void components_add_deployment(struct components *components, const cJSON *json, struct policy *policy,
                               const char *file, int line)
{
    struct deployment *added = g_new(struct deployment, 1);
    g_autoptr(GPtrArray) flags = manager_flags(json);
    *added = (struct deployment){ .policy = policy_ref(policy),
                                  .flag_error = manager_flags_error(flags),
                                  .no_webhooks = manager_has_switch(flags, "no-webhooks"),
                                  .file = g_strdup(file),
                                  .line = line };
    read_availability(added, json_get(json, "status"));
    for (guint i = components->deployments->len; i-- > 0;) {
        const struct deployment *known = components->deployments->pdata[i];
        if (same(policy_manager(known->policy)->name, policy_manager(policy)->name))
            g_ptr_array_remove_index(components->deployments, i);
    }
    g_ptr_array_add(components->deployments, added);
    assess_manager(components);
}

void components_add_deleted_crd(struct components *components, const char *name, bool is_gone)
{
    g_autofree char *others = g_strdup(components->status[COMPONENT_CRDS].outage);
    components_report(components, COMPONENT_CRDS, 0, "%s%sthe CRD %s %s", others ? others : "", others ? "; " : "",
                      name, is_gone ? "has been deleted" : "is being deleted");
}

void components_date_outages(struct components *components, const struct components *earlier, gint64 now)
{
    for (enum component component = 0; component < COMPONENT_COUNT; component++) {
        const struct component_status *before = &earlier->status[component];
        bool is_dated = component == COMPONENT_CRDS || component == COMPONENT_DRY_RUN; /* no restart deletes a CRD */
        if (before->checked && !is_dated)
            components->status[component].since = before->outage ? before->since : now;
    }
}

bool components_run_without_webhooks(const struct components *components)
{
    EACH_ITEM (const struct deployment, deployment, components->deployments)
        if (!deployment->no_webhooks)
            return false;
    return components->deployments->len > 0;
}
