#include "client/watch/health_checks.h"

#include "model/base/names.h"
#include "model/forest/manager.h"
#include "model/forest/object_json.h"

bool is_hnc_deployment(const cJSON *deployment)
{
    g_autoptr(GPtrArray) flags = manager_flags(deployment);
    return flags != NULL;
}

static const cJSON *first_hnc_webhook(const cJSON *configuration)
{
    const cJSON *webhook;
    cJSON_ArrayForEach (webhook, json_get(configuration, "webhooks"))
        if (json_text(webhook, "name") && g_str_has_suffix(json_text(webhook, "name"), "." HNC_GROUP))
            return webhook;
    return NULL;
}

bool has_hnc_webhook(const cJSON *configuration)
{
    return first_hnc_webhook(configuration) != NULL;
}

static const char *service_of(const cJSON *endpoint_slice)
{
    return json_text(json_get(json_get(endpoint_slice, "metadata"), "labels"), "kubernetes.io/service-name");
}

bool belongs_to_service(const cJSON *endpoint_slice)
{
    return service_of(endpoint_slice) != NULL;
}

const cJSON *webhook_service(const struct health_readings *readings)
{
    EACH_VALUE (const cJSON, configuration, readings->webhooks ? readings->webhooks->kept : NULL) {
        const cJSON *service = json_get(json_get(first_hnc_webhook(configuration), "clientConfig"), "service");
        if (json_text(service, "namespace") && json_text(service, "name"))
            return service;
    }
    return NULL;
}

bool webhooks_are_installed(const struct health_readings *readings)
{
    return readings->webhooks && first_node(readings->webhooks->kept);
}

static bool is_readable(const struct informer *informer)
{
    return informer && informer->has_loaded &&
           (informer->state == INFORMER_CURRENT || informer->state == INFORMER_STALE);
}

/* Otherwise it records why not, once that is known. */
static bool can_check(struct component_status *status, const struct informer *informer)
{
    if (is_readable(informer) || !informer_has_answered(informer))
        return is_readable(informer);
    const char *namespace = informer->spec.namespace;
    status->why_unchecked = informer->state == INFORMER_FORBIDDEN
                                ? g_strdup_printf("you cannot list %s%s%s", informer->spec.resource->name,
                                                  namespace ? " in " : "", namespace ? namespace : "")
                                : g_strdup(informer->error ? informer->error->message : "there is no answer");
    return false;
}

static bool has_webhook(const struct informer *configurations, const char *name)
{
    const cJSON *webhook;
    EACH_VALUE (const cJSON, configuration, configurations->kept)
        cJSON_ArrayForEach (webhook, json_get(configuration, "webhooks"))
            if (same(json_text(webhook, "name"), name))
                return true;
    return false;
}

/* To get past an outage, people also delete single webhooks, or only one of the two configurations. */
static void check_each_webhook(struct components *components, const struct health_readings *readings)
{
    static const char *const guards[] = { "namespaces." HNC_GROUP, "hierarchyconfigurations." HNC_GROUP,
                                          "subnamespaceanchors." HNC_GROUP, "objects." HNC_GROUP };
    struct component_status *status = &components->status[COMPONENT_WEBHOOKS];
    g_autoptr(GPtrArray) missing = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(guards); i++)
        if (!has_webhook(readings->webhooks, guards[i]))
            g_ptr_array_add(missing, (char *)guards[i]);
    g_autofree char *names = names_text(missing, G_MAXUINT);
    if (missing->len)
        components_report(components, COMPONENT_WEBHOOKS, 0,
                          "HNC's ValidatingWebhookConfiguration lacks %s, so some harmful writes are not refused",
                          names);
    else if (!can_check(status, readings->mutating_webhooks))
        return;
    else if (first_node(readings->mutating_webhooks->kept))
        status->checked = true;
    else
        components_report(components, COMPONENT_WEBHOOKS, 0,
                          "no MutatingWebhookConfiguration has HNC's webhook, so HNC refuses new namespaces, which "
                          "lack the label that it adds");
}

static void check_webhooks(struct components *components, const struct health_readings *readings)
{
    struct component_status *status = &components->status[COMPONENT_WEBHOOKS];
    if (!can_check(status, readings->webhooks))
        return;
    /* HNC's manifest has the webhooks last, so they may still be on their way. */
    bool is_being_installed = components->deployments->len && !components->status[COMPONENT_MANAGER].checked;
    if (webhooks_are_installed(readings))
        check_each_webhook(components, readings);
    else if (is_being_installed)
        status->why_unchecked = g_strdup("there is none yet, and HNC's Deployment has not started");
    else
        components_report(components, COMPONENT_WEBHOOKS, 0,
                          "no ValidatingWebhookConfiguration has HNC's webhooks, so nothing prevents cycles, "
                          "overwritten objects or accidental deletions");
}

static bool has_ready_endpoint(const cJSON *slice)
{
    const cJSON *endpoint;
    cJSON_ArrayForEach (endpoint, json_get(slice, "endpoints"))
        if (!cJSON_IsFalse(json_get(json_get(endpoint, "conditions"), "ready"))) /* unset means ready */
            return true;
    return false;
}

/* ClusterRole view cannot read the webhook configuration, so the Service is then recognized by its name. */
static void check_endpoints(struct components *components, const struct health_readings *readings)
{
    struct component_status *status = &components->status[COMPONENT_ENDPOINTS];
    const char *wanted = json_text(webhook_service(readings), "name");
    if ((!wanted && is_readable(readings->webhooks)) || components_run_without_webhooks(components) ||
        !can_check(status, readings->endpoints))
        return;
    const char *found = wanted;
    gint64 changed_at = 0;
    EACH_VALUE (const cJSON, slice, readings->endpoints->kept) {
        const char *name = service_of(slice);
        if (wanted ? !same(name, wanted) : !mentions_hnc(name) || !strstr(name, "webhook"))
            continue;
        const cJSON *annotations = json_get(json_get(slice, "metadata"), "annotations");
        changed_at =
            MAX(changed_at, seconds_at(json_text(annotations, "endpoints.kubernetes.io/last-change-trigger-time")));
        found = name;
        status->checked |= has_ready_endpoint(slice);
    }
    const char *namespace = readings->endpoints->spec.namespace;
    if (!found)
        status->why_unchecked = g_strdup_printf("no webhook Service was found in %s", namespace);
    else if (!status->checked)
        components_report(components, COMPONENT_ENDPOINTS, changed_at,
                          "the webhook Service %s/%s has no ready endpoint", namespace, found);
}

static void check_dry_run(struct components *components, const struct health_readings *readings)
{
    const struct webhook_probe *probe = &readings->probe;
    struct component_status *status = &components->status[COMPONENT_DRY_RUN];
    if (!probe->has_result && !(probe->failure && components->status[COMPONENT_MANAGER].outage))
        return;
    if (probe->failure)
        components_report(components, COMPONENT_DRY_RUN, readings->watch ? probe->failing_since : 0,
                          "a dry run could not reach HNC's webhook (%s)", probe->failure);
    else if (!probe->why_untested)
        status->checked = true;
    else if (!components->status[COMPONENT_ENDPOINTS].checked)
        status->why_unchecked = g_strdup(probe->why_untested);
}

/* A manager can run in ways that are not recognized, so a missing Deployment is an outage only with other evidence. */
static void check_missing_manager(struct components *components, const struct health_readings *readings)
{
    struct component_status *status = components->status;
    if (components->deployments->len || !can_check(&status[COMPONENT_MANAGER], readings->deployments))
        return;
    const char *namespace = readings->deployments->spec.namespace;
    if (readings->has_seen_deployment || status[COMPONENT_ENDPOINTS].outage || status[COMPONENT_DRY_RUN].outage)
        components_report(components, COMPONENT_MANAGER, 0, "there is no Deployment of HNC's manager in %s", namespace);
    else
        status[COMPONENT_MANAGER].why_unchecked = g_strdup_printf("no Deployment of it was found in %s", namespace);
}

/* The HA variant has a Deployment for the webhooks, which answers them even if the other one is gone. */
static void check_missing_controllers(struct components *components)
{
    EACH_ITEM (const struct deployment, deployment, components->deployments)
        if (!policy_manager(deployment->policy)->only_webhooks)
            return;
    if (components->deployments->len)
        components_report(components, COMPONENT_MANAGER, 0, "every Deployment of HNC's manager has --webhooks-only");
}

void components_add_checks(struct components *components, const struct health_readings *readings)
{
    if (readings->endpoints) {
        check_webhooks(components, readings);
        check_endpoints(components, readings);
        check_dry_run(components, readings);
    }
    check_missing_manager(components, readings);
    check_missing_controllers(components);
}
