#include "client/watch/installation.h"

#include "client/http/api.h"
#include "client/watch/health_checks.h"
#include "model/forest/release.h"
#include "model/hnc/health.h"
#include "model/hnc/progress.h"

#define USUAL_NAMESPACE "hnc-system"

/* The first is shorter than the silence after which liveness.c would send a request of its own. */
enum { POLL_MS = 9000, POLL_DURING_OUTAGE_MS = 2000 };

static const struct resource DEPLOYMENTS = {
    .id = "deployments.apps", .name = "deployments", .group = "apps", .version = "v1"
};
static const struct resource ENDPOINT_SLICES = {
    .id = "endpointslices.discovery.k8s.io", .name = "endpointslices", .group = "discovery.k8s.io", .version = "v1"
};
static const struct resource WEBHOOKS = { .id = "validatingwebhookconfigurations.admissionregistration.k8s.io",
                                          .name = "validatingwebhookconfigurations",
                                          .group = "admissionregistration.k8s.io",
                                          .version = "v1" };
static const struct resource MUTATING_WEBHOOKS = { .id = "mutatingwebhookconfigurations.admissionregistration.k8s.io",
                                                   .name = "mutatingwebhookconfigurations",
                                                   .group = "admissionregistration.k8s.io",
                                                   .version = "v1" };

struct installation {
    struct informer_set *informer_set;
    struct source *source;
    struct health_readings readings;
    bool checks_health, has_checked;
    guint64 assessed_changes;
    struct http_call *group_call;
    bool group_known, lacks_hnc, lacks_configs;
    struct pair *deleted_crds; /* the keys are their names */
    guint timer;
};

static void follow(struct installation *installation, struct informer **informer, const struct resource *resource,
                   const char *namespace, bool (*keeps)(const cJSON *item))
{
    if (*informer && same((*informer)->spec.namespace, namespace))
        return;
    informer_free(*informer);
    *informer = informer_new(installation->informer_set, (struct informer_spec){ .resource = resource,
                                                                                 .namespace = namespace,
                                                                                 .unstored = true,
                                                                                 .watch = installation->readings.watch,
                                                                                 .keeps = keeps });
    installation->assessed_changes = G_MAXUINT64;
}

static bool lists_verb(const cJSON *resource, const char *verb)
{
    const cJSON *listed;
    cJSON_ArrayForEach (listed, json_get(resource, "verbs"))
        if (same(cJSON_GetStringValue(listed), verb))
            return true;
    return false;
}

/* Anyone may read this list, unlike the CRDs themselves. A CRD that is being deleted loses the verb create in it.
 * Returns whether anything has changed. */
static bool read_group(struct installation *installation, const cJSON *resources)
{
    struct forest *forest = installation->informer_set->forest;
    bool has_hierarchies = false, has_anchors = false, has_configs = false, has_quotas = false;
    struct pair *deleted_crds = NULL;
    const cJSON *resource;
    cJSON_ArrayForEach (resource, resources) {
        const char *name = json_text(resource, "name");
        g_autofree char *crd = g_strconcat(name ? name : "", "." HNC_GROUP, NULL);
        has_hierarchies |= same(name, HIERARCHIES.name);
        has_anchors |= same(name, ANCHORS.name);
        has_configs |= same(name, HNC_CONFIGS.name);
        has_quotas |= same(name, HIERARCHICAL_QUOTAS.name);
        if (lists_verb(resource, "deletecollection") && !lists_verb(resource, "create"))
            pairs_set(&deleted_crds, crd, "");
    }
    bool lacks_hnc = !has_hierarchies || !has_anchors;
    bool lacks_configs = !lacks_hnc && !has_configs;
    bool has_changed = lacks_hnc != installation->lacks_hnc || lacks_configs != installation->lacks_configs ||
                       has_quotas != forest->has_quotas || !pairs_equal(deleted_crds, installation->deleted_crds);
    installation->lacks_hnc = lacks_hnc;
    installation->lacks_configs = lacks_configs;
    forest->has_quotas = has_quotas;
    pairs_free(installation->deleted_crds);
    installation->deleted_crds = deleted_crds;
    if (resources)
        forest->install_info.by_definitions = has_quotas ? RELEASE_1_1 : RELEASE_UNKNOWN;
    return has_changed;
}

static void group_answered(const struct http_reply *reply, void *data)
{
    struct installation *installation = data;
    g_autoptr(cJSON) group = reply_json(reply);
    bool has_changed = !installation->group_known;
    installation->group_call = NULL;
    installation->group_known = true;
    if (!reply->error)
        installation->informer_set->heard_at = g_get_monotonic_time();
    if (group || reply->status == 404)
        has_changed |= read_group(installation, json_get(group, "resources"));
    if (has_changed) {
        installation->assessed_changes = G_MAXUINT64;
        installation->informer_set->changed(installation->informer_set->data);
    }
}

/* A missing resource looks forbidden to a user without permissions for it, so the group's list is asked instead. */
static void ask_for_group(struct installation *installation)
{
    if (!installation->group_call)
        installation->group_call =
            http_send(installation->informer_set->http, &(struct http_request){ .path = "/apis/" HNC_API,
                                                                                .timeout_ms = REQUEST_TIMEOUT_MS,
                                                                                .done = group_answered,
                                                                                .data = installation });
}

void installation_look_again(struct installation *installation)
{
    const struct health_readings *readings = &installation->readings;
    struct informer *informers[] = { readings->deployments, readings->webhooks, readings->mutating_webhooks,
                                     readings->endpoints };
    for (size_t i = 0; i < G_N_ELEMENTS(informers); i++)
        if (informers[i] && informers[i]->state != INFORMER_CURRENT)
            informer_hurry(informers[i]);
    ask_for_group(installation);
    installation->informer_set->changed(installation->informer_set->data);
}

/* Someone who reads the whole cluster but not its webhooks is a viewer, for whom forester sends nothing but reads. */
static bool should_probe(const struct installation *installation)
{
    const struct health_readings *readings = &installation->readings;
    if (!readings->endpoints || installation->lacks_hnc)
        return false;
    return webhooks_are_installed(readings) ||
           (installation->source->forest->partial && readings->webhooks->state == INFORMER_FORBIDDEN);
}

static gboolean poll_health(void *data)
{
    struct installation *installation = data;
    struct forest *forest = installation->informer_set->forest;
    bool is_urgent = forest_may_be_restarting(forest) || installation->readings.probe.failure;
    installation->timer = g_timeout_add(is_urgent ? POLL_DURING_OUTAGE_MS : POLL_MS, poll_health, installation);
    if (installation->source->error)
        return G_SOURCE_REMOVE;
    ask_for_group(installation);
    if (should_probe(installation))
        webhook_probe_send(&installation->readings.probe);
    gint64 now = g_get_real_time() / G_USEC_PER_SEC;
    if (now - forest->last_timed_change <= TIMEOUT_SECONDS + 2 * POLL_MS / 1000)
        forest_set_time(forest, now);
    return G_SOURCE_REMOVE;
}

struct installation *installation_new(struct informer_set *informer_set, struct source *source, bool watch,
                                      bool checks_health)
{
    struct installation *installation = g_new(struct installation, 1);
    *installation =
        (struct installation){ informer_set,
                               source,
                               { .probe = { .informer_set = informer_set, .source = source }, .watch = watch },
                               checks_health,
                               .has_checked = !checks_health };
    follow(installation, &installation->readings.deployments, &DEPLOYMENTS, USUAL_NAMESPACE, is_hnc_deployment);
    ask_for_group(installation);
    if (watch && checks_health)
        installation->timer = g_timeout_add(POLL_MS, poll_health, installation);
    return installation;
}

void installation_free(struct installation *installation)
{
    if (!installation)
        return;
    informer_free(installation->readings.deployments);
    informer_free(installation->readings.webhooks);
    informer_free(installation->readings.mutating_webhooks);
    informer_free(installation->readings.endpoints);
    webhook_probe_reset(&installation->readings.probe);
    http_cancel(installation->group_call);
    g_clear_handle_id(&installation->timer, g_source_remove);
    pairs_free(installation->deleted_crds);
    g_free(installation);
}

static bool has_deployment(const struct installation *installation)
{
    return first_node(installation->readings.deployments->kept) != NULL;
}

static void assess(struct installation *installation)
{
    struct forest *forest = installation->informer_set->forest;
    struct health_readings *readings = &installation->readings;
    g_autoptr(components) earlier = components_take(forest->components);
    EACH_VALUE (const cJSON, deployment, readings->deployments->kept)
        forest_learn_installation(forest, deployment);
    EACH_VALUE (const cJSON, configuration, readings->webhooks ? readings->webhooks->kept : NULL)
        forest_learn_installation(forest, configuration);
    forest->components->status[COMPONENT_CRDS].checked = installation->group_known;
    EACH_PAIR (crd, installation->deleted_crds)
        components_add_deleted_crd(forest->components, crd->key, false);
    if (installation->lacks_configs)
        components_add_deleted_crd(forest->components, HNC_CONFIGS.id, true);
    if (installation->group_known && !installation->lacks_hnc && !forest->has_quotas &&
        forest_manager_runs(forest) == CERTAINLY && policy_enables_quotas(forest->policy) == CERTAINLY)
        components_add_deleted_crd(forest->components, HIERARCHICAL_QUOTAS.id, true);
    readings->has_seen_deployment |= has_deployment(installation);
    components_add_checks(forest->components, readings);
    gint64 now = g_get_real_time() / G_USEC_PER_SEC;
    if (readings->watch)
        components_date_outages(forest->components, earlier, now);
    if (!components_equal(forest->components, earlier))
        forest_set_time(forest, now);
    if (forest_may_be_restarting(forest))
        forest->last_timed_change = now;
}

static guint64 changes_of(const struct informer *informer)
{
    return informer ? informer->changes : 0;
}

/* The health checks wait for the tree, so that they do not slow it down. */
static void start_due_reads(struct installation *installation)
{
    struct health_readings *readings = &installation->readings;
    bool checks_health = installation->checks_health && installation->source->has_tree;
    if (checks_health || (!has_deployment(installation) && informer_has_answered(readings->deployments)))
        follow(installation, &readings->webhooks, &WEBHOOKS, NULL, has_hnc_webhook);
    const char *namespace = json_text(webhook_service(readings), "namespace");
    if (namespace && !has_deployment(installation))
        follow(installation, &readings->deployments, &DEPLOYMENTS, namespace, is_hnc_deployment);
    if (checks_health && informer_has_answered(readings->webhooks))
        follow(installation, &readings->endpoints, &ENDPOINT_SLICES,
               namespace ? namespace : readings->deployments->spec.namespace, belongs_to_service);
    if (checks_health && webhooks_are_installed(readings))
        follow(installation, &readings->mutating_webhooks, &MUTATING_WEBHOOKS, NULL, has_hnc_webhook);
    if (!should_probe(installation))
        webhook_probe_reset(&readings->probe);
    else if (!readings->probe.has_result)
        webhook_probe_send(&readings->probe);
}

void installation_advance(struct installation *installation)
{
    const struct health_readings *readings = &installation->readings;
    start_due_reads(installation);
    guint64 changes = changes_of(readings->deployments) + changes_of(readings->webhooks) +
                      changes_of(readings->mutating_webhooks) + changes_of(readings->endpoints) +
                      readings->probe.changes;
    if (changes != installation->assessed_changes)
        assess(installation);
    installation->assessed_changes = changes;
    /* A single check waits for the dry run, unless an outage is already known. A watch reports it when it ends. */
    const struct component_status *status = installation->source->forest->components->status;
    bool awaits_probe = !readings->watch && should_probe(installation) && !readings->probe.has_result &&
                        !status[COMPONENT_ENDPOINTS].outage && !status[COMPONENT_DRY_RUN].outage;
    bool awaits_webhooks = readings->mutating_webhooks && !informer_has_answered(readings->mutating_webhooks);
    installation->has_checked |= informer_has_answered(readings->endpoints) &&
                                 informer_has_answered(readings->deployments) && !awaits_webhooks && !awaits_probe;
}

bool installation_is_known(const struct installation *installation)
{
    const struct health_readings *readings = &installation->readings;
    return installation->group_known && informer_has_answered(readings->deployments) &&
           (has_deployment(installation) || (readings->webhooks && readings->webhooks->state != INFORMER_LOADING));
}

bool installation_has_checked(const struct installation *installation)
{
    return installation->has_checked;
}

bool installation_lacks_hnc(const struct installation *installation)
{
    return installation->lacks_hnc;
}
