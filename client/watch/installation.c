#include "client/watch/installation.h"

#include "client/http/api.h"
#include "model/forest/release.h"

#define USUAL_NAMESPACE "hnc-system"

static const struct resource DEPLOYMENTS = {
    .id = "deployments.apps", .name = "deployments", .group = "apps", .version = "v1"
};
static const struct resource WEBHOOKS = { .id = "validatingwebhookconfigurations.admissionregistration.k8s.io",
                                          .name = "validatingwebhookconfigurations",
                                          .group = "admissionregistration.k8s.io",
                                          .version = "v1" };

struct installation {
    struct informer_set *informer_set;
    bool watch;
    struct informer *deployments, *webhooks;
    char *namespace; /* where the webhook's service says that HNC runs */
    bool found_policy;
    struct http_call *group_call;
    bool group_known, lacks_hnc;
};

static void inspect_deployment(const cJSON *item, void *data)
{
    struct installation *installation = data;
    installation->found_policy |= forest_learn_installation(installation->informer_set->forest, item);
}

static void inspect_webhooks(const cJSON *item, void *data)
{
    struct installation *installation = data;
    forest_learn_installation(installation->informer_set->forest, item);
    const cJSON *webhook;
    cJSON_ArrayForEach (webhook, json_get(item, "webhooks")) {
        const char *namespace = json_text(json_get(json_get(webhook, "clientConfig"), "service"), "namespace");
        if (namespace && json_text(webhook, "name") && g_str_has_suffix(json_text(webhook, "name"), "." HNC_GROUP)) {
            g_free(installation->namespace);
            installation->namespace = g_strdup(namespace);
        }
    }
}

static void follow_deployments(struct installation *installation, const char *namespace)
{
    informer_free(installation->deployments);
    installation->deployments =
        informer_new(installation->informer_set, (struct informer_spec){ .resource = &DEPLOYMENTS,
                                                                         .namespace = namespace,
                                                                         .unstored = true,
                                                                         .watch = installation->watch,
                                                                         .inspect = inspect_deployment,
                                                                         .data = installation });
}

/* A missing resource looks forbidden to a user without permissions to it; only its group's own page tells the truth. */
static void group_answered(const struct http_reply *reply, void *data)
{
    struct installation *installation = data;
    struct forest *forest = installation->informer_set->forest;
    g_autoptr(cJSON) group = reply_json(reply);
    installation->group_call = NULL;
    installation->group_known = true;
    if (group || reply->status == 404) {
        installation->lacks_hnc = true;
        forest->has_quotas = false;
    }
    const cJSON *resource;
    cJSON_ArrayForEach (resource, json_get(group, "resources")) {
        installation->lacks_hnc &= !same(json_text(resource, "name"), HIERARCHIES.name);
        forest->has_quotas |= same(json_text(resource, "name"), HIERARCHICAL_QUOTAS.name);
    }
    if (group)
        forest->install_info.by_definitions = forest->has_quotas ? RELEASE_1_1 : RELEASE_UNKNOWN;
    installation->informer_set->changed(installation->informer_set->data);
}

void installation_look_again(struct installation *installation)
{
    if (installation->deployments->state != INFORMER_CURRENT)
        informer_hurry(installation->deployments);
    if (!installation->found_policy)
        informer_hurry(installation->webhooks);
    if (!installation->group_call)
        installation->group_call =
            http_send(installation->informer_set->http, &(struct http_request){ .path = "/apis/" HNC_API,
                                                                                .timeout_ms = REQUEST_TIMEOUT_MS,
                                                                                .done = group_answered,
                                                                                .data = installation });
}

struct installation *installation_new(struct informer_set *informer_set, bool watch)
{
    struct installation *installation = g_new0(struct installation, 1);
    installation->informer_set = informer_set;
    installation->watch = watch;
    follow_deployments(installation, USUAL_NAMESPACE);
    installation_look_again(installation);
    return installation;
}

void installation_free(struct installation *installation)
{
    if (!installation)
        return;
    informer_free(installation->deployments);
    informer_free(installation->webhooks);
    http_cancel(installation->group_call);
    g_free(installation->namespace);
    g_free(installation);
}

static bool has_answered(const struct informer *informer)
{
    return informer &&
           (informer->has_loaded || (informer->state != INFORMER_LOADING && informer->state != INFORMER_STALE));
}

void installation_advance(struct installation *installation)
{
    if (installation->found_policy || !has_answered(installation->deployments))
        return;
    if (!installation->webhooks) {
        installation->webhooks =
            informer_new(installation->informer_set, (struct informer_spec){ .resource = &WEBHOOKS,
                                                                             .unstored = true,
                                                                             .on_demand = true,
                                                                             .inspect = inspect_webhooks,
                                                                             .data = installation });
        informer_hurry(installation->webhooks);
    } else if (installation->namespace && !same(installation->namespace, installation->deployments->spec.namespace)) {
        follow_deployments(installation, installation->namespace);
    }
}

bool installation_is_known(const struct installation *installation)
{
    bool searched = has_answered(installation->deployments) && installation->webhooks &&
                    installation->webhooks->state != INFORMER_LOADING;
    return installation->group_known &&
           ((installation->found_policy && has_answered(installation->deployments)) || searched);
}

bool installation_lacks_hnc(const struct installation *installation)
{
    return installation->lacks_hnc;
}
