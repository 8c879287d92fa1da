#include "model/impact/summary.h"

#include "model/base/json.h"
#include "model/forest/vocabulary.h"
#include "model/impact/references.h"

#define ADMISSION_GROUP "admissionregistration.k8s.io"

static const char *filled_text(const cJSON *object, const char *key)
{
    const char *text = json_text(object, key);
    return text && *text ? text : NULL;
}

static cJSON *summary_named_after(const cJSON *object)
{
    const cJSON *metadata = json_get(object, "metadata");
    cJSON *summary = cJSON_CreateObject();
    json_add_text(summary, "namespace", filled_text(metadata, "namespace"));
    json_add_text(summary, "name", json_text(metadata, "name"));
    json_add_text(summary, "copyOf", filled_text(json_get(metadata, "labels"), INHERITED_FROM));
    return summary;
}

static cJSON *summarize(const cJSON *object, const char *field, void (*find)(cJSON *list, const cJSON *object))
{
    g_autoptr(cJSON) list = cJSON_CreateArray();
    if (!filled_text(json_get(object, "metadata"), "deletionTimestamp"))
        find(list, object);
    if (!list->child)
        return NULL;
    cJSON *summary = summary_named_after(object);
    cJSON_AddItemToObject(summary, field, g_steal_pointer(&list));
    return summary;
}

/* The items of a server's list do not say their kind, so each kind needs a function of its own. */
#define SUMMARIZER(name, field, find)                                                                                  \
    static cJSON *name(const cJSON *object)                                                                            \
    {                                                                                                                  \
        return summarize(object, field, find);                                                                         \
    }

SUMMARIZER(of_workload, "uses", find_workload_uses)
SUMMARIZER(of_job, "uses", find_job_uses)
SUMMARIZER(of_cron_job, "uses", find_cron_job_uses)
SUMMARIZER(of_pod, "uses", find_pod_uses)
SUMMARIZER(of_service_account, "uses", find_service_account_uses)
SUMMARIZER(of_ingress, "uses", find_ingress_uses)
SUMMARIZER(of_network_policy, "selects", find_network_selectors)
SUMMARIZER(of_webhooks, "selects", find_webhook_selectors)
SUMMARIZER(of_admission_policy, "selects", find_admission_policy_selectors)

/* clang-format off */
#define CORE(name, kind) { name, name, "", "v1", kind, .aliases = "" }
#define GROUPED(name, group, kind) { name "." group, name, group, "v1", kind, .aliases = "" }
#define ADMISSION(name, kind) { name "." ADMISSION_GROUP, name, ADMISSION_GROUP, "v1", kind, "", .cluster_scoped = true }

const struct summarized_kind SUMMARIZED_KINDS[] = {
    { GROUPED("deployments", "apps", "Deployment"), "Deployments", REFERS_TO_OBJECTS, NULL, of_workload },
    { GROUPED("statefulsets", "apps", "StatefulSet"), "StatefulSets", REFERS_TO_OBJECTS, NULL, of_workload },
    { GROUPED("daemonsets", "apps", "DaemonSet"), "DaemonSets", REFERS_TO_OBJECTS, NULL, of_workload },
    { GROUPED("jobs", "batch", "Job"), "Jobs", REFERS_TO_OBJECTS, NULL, of_job },
    { GROUPED("cronjobs", "batch", "CronJob"), "CronJobs", REFERS_TO_OBJECTS, NULL, of_cron_job },
    { CORE("pods", "Pod"), "Pods", REFERS_TO_OBJECTS, "!pod-template-hash", of_pod },
    { CORE("serviceaccounts", "ServiceAccount"), "ServiceAccounts", REFERS_TO_OBJECTS, NULL, of_service_account },
    { GROUPED("ingresses", "networking.k8s.io", "Ingress"), "Ingresses", REFERS_TO_OBJECTS, NULL, of_ingress },
    { GROUPED("networkpolicies", "networking.k8s.io", "NetworkPolicy"), "NetworkPolicies", SELECTS_FOR_NETWORK, NULL, of_network_policy },
    { ADMISSION("validatingwebhookconfigurations", "ValidatingWebhookConfiguration"), "admission webhooks", SELECTS_FOR_ADMISSION, NULL, of_webhooks },
    { ADMISSION("mutatingwebhookconfigurations", "MutatingWebhookConfiguration"), "admission webhooks", SELECTS_FOR_ADMISSION, NULL, of_webhooks },
    { ADMISSION("validatingadmissionpolicies", "ValidatingAdmissionPolicy"), "admission policies", SELECTS_FOR_ADMISSION, NULL, of_admission_policy },
    { ADMISSION("validatingadmissionpolicybindings", "ValidatingAdmissionPolicyBinding"), "admission policies", SELECTS_FOR_ADMISSION, NULL, of_admission_policy },
    { ADMISSION("mutatingadmissionpolicies", "MutatingAdmissionPolicy"), "admission policies", SELECTS_FOR_ADMISSION, NULL, of_admission_policy },
    { ADMISSION("mutatingadmissionpolicybindings", "MutatingAdmissionPolicyBinding"), "admission policies", SELECTS_FOR_ADMISSION, NULL, of_admission_policy },
    { .plural = NULL },
};
/* clang-format on */

bool resource_can_be_used(const struct resource *resource)
{
    return resource == &SECRETS || resource == &CONFIG_MAPS || same(resource->id, "serviceaccounts") ||
           same(resource->id, "persistentvolumeclaims");
}

static bool is_in_group(const char *api_version, const struct resource *resource)
{
    const char *slash = api_version ? strchr(api_version, '/') : NULL;
    g_autofree char *group = slash ? g_strndup(api_version, (size_t)(slash - api_version)) : g_strdup("");
    return same(group, resource->group);
}

cJSON *summary_of_manifest(const cJSON *manifest, const char *default_namespace)
{
    const struct summarized_kind *kind = SUMMARIZED_KINDS;
    const char *name = json_text(manifest, "kind");
    while (kind->plural && !same(kind->resource.kind, name))
        kind++;
    const char *namespace = filled_text(json_get(manifest, "metadata"), "namespace");
    if (!kind->plural || !is_in_group(json_text(manifest, "apiVersion"), &kind->resource) ||
        (!kind->resource.cluster_scoped && !namespace && !default_namespace))
        return NULL;
    cJSON *summary = kind->summarize(manifest);
    summary = summary ? summary : summary_named_after(manifest);
    json_add_text(summary, "resource", kind->resource.id);
    if (kind->resource.cluster_scoped)
        cJSON_DeleteItemFromObjectCaseSensitive(summary, "namespace");
    else if (!namespace)
        json_add_text(summary, "namespace", default_namespace);
    return summary;
}

char *summary_key(const cJSON *summary)
{
    const char *namespace = json_text(summary, "namespace");
    return g_strconcat(namespace ? namespace : "", namespace ? "/" : "", json_text(summary, "name"), NULL);
}

char *summary_source_key(const cJSON *summary)
{
    const char *source = json_text(summary, "copyOf");
    return source ? g_strconcat(source, "/", json_text(summary, "name"), NULL) : summary_key(summary);
}
