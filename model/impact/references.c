#include "model/impact/references.h"

#include "model/base/json.h"
#include "model/forest/vocabulary.h"

static const cJSON *member_of(const cJSON *object, const char *outer, const char *inner)
{
    return json_get(json_get(object, outer), inner);
}

static void add_use(cJSON *uses, const char *kind, const cJSON *reference, const char *name_field)
{
    const char *name = json_text(reference, name_field);
    if (!name || !*name)
        return;
    cJSON *use = json_append_object(uses);
    json_add_text(use, "kind", kind);
    json_add_text(use, "name", name);
    if (cJSON_IsTrue(json_get(reference, "optional")))
        cJSON_AddTrueToObject(use, "optional");
}

/* An object is optional only if every reference to it is. */
static void merge_repeated(cJSON *uses)
{
    g_autoptr(GHashTable) firsts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (cJSON *use = uses->child, *next = NULL; use; use = next) {
        char *key = g_strconcat(json_text(use, "kind"), "/", json_text(use, "name"), NULL);
        cJSON *first = g_hash_table_lookup(firsts, key);
        next = use->next;
        g_hash_table_insert(firsts, key, first ? first : use);
        if (first && !json_get(use, "optional"))
            cJSON_DeleteItemFromObjectCaseSensitive(first, "optional");
        if (first)
            cJSON_Delete(cJSON_DetachItemViaPointer(uses, use));
    }
}

static void add_volume(cJSON *uses, const cJSON *volume)
{
    add_use(uses, "ConfigMap", json_get(volume, "configMap"), "name");
    add_use(uses, "PersistentVolumeClaim", json_get(volume, "persistentVolumeClaim"), "claimName");
    const cJSON *item;
    cJSON_ArrayForEach (item, member_of(volume, "projected", "sources")) {
        add_use(uses, "Secret", json_get(item, "secret"), "name");
        add_use(uses, "ConfigMap", json_get(item, "configMap"), "name");
    }
    /* Besides `secret` itself, a dozen storage drivers name their credentials in one of these ways. */
    cJSON_ArrayForEach (item, volume) {
        add_use(uses, "Secret", item, "secretName");
        add_use(uses, "Secret", json_get(item, "secretRef"), "name");
        add_use(uses, "Secret", json_get(item, "nodePublishSecretRef"), "name");
    }
}

static void add_containers(cJSON *uses, const cJSON *containers)
{
    const cJSON *container;
    const cJSON *item;
    cJSON_ArrayForEach (container, containers) {
        cJSON_ArrayForEach (item, json_get(container, "env")) {
            add_use(uses, "Secret", member_of(item, "valueFrom", "secretKeyRef"), "name");
            add_use(uses, "ConfigMap", member_of(item, "valueFrom", "configMapKeyRef"), "name");
        }
        cJSON_ArrayForEach (item, json_get(container, "envFrom")) {
            add_use(uses, "Secret", json_get(item, "secretRef"), "name");
            add_use(uses, "ConfigMap", json_get(item, "configMapRef"), "name");
        }
    }
}

static void add_pull_secrets(cJSON *uses, const cJSON *holder)
{
    const cJSON *item;
    cJSON_ArrayForEach (item, json_get(holder, "imagePullSecrets"))
        add_use(uses, "Secret", item, "name");
}

static void add_pod_spec(cJSON *uses, const cJSON *spec)
{
    const cJSON *volume;
    cJSON_ArrayForEach (volume, json_get(spec, "volumes"))
        add_volume(uses, volume);
    add_containers(uses, json_get(spec, "initContainers"));
    add_containers(uses, json_get(spec, "containers"));
    add_pull_secrets(uses, spec);
    const char *account = json_text(spec, "serviceAccountName");
    add_use(uses, "ServiceAccount", spec, account && *account ? "serviceAccountName" : "serviceAccount");
    merge_repeated(uses);
}

static const char *controller_kind(const cJSON *object)
{
    const cJSON *owner;
    cJSON_ArrayForEach (owner, member_of(object, "metadata", "ownerReferences")) {
        const char *api_version = json_text(owner, "apiVersion");
        if (cJSON_IsTrue(json_get(owner, "controller")) &&
            (same(api_version, "apps/v1") || same(api_version, "batch/v1")))
            return json_text(owner, "kind");
    }
    return NULL;
}

void find_workload_uses(cJSON *uses, const cJSON *workload)
{
    add_pod_spec(uses, json_get(member_of(workload, "spec", "template"), "spec"));
}

void find_job_uses(cJSON *uses, const cJSON *job)
{
    const cJSON *condition;
    cJSON_ArrayForEach (condition, member_of(job, "status", "conditions")) {
        const char *type = json_text(condition, "type");
        if ((same(type, "Complete") || same(type, "Failed")) && same(json_text(condition, "status"), "True"))
            return;
    }
    if (!same(controller_kind(job), "CronJob"))
        find_workload_uses(uses, job);
}

void find_cron_job_uses(cJSON *uses, const cJSON *cron_job)
{
    find_workload_uses(uses, member_of(cron_job, "spec", "jobTemplate"));
}

/* A Pod counts unless it has finished, or its workload is listed instead. An operator's Pods therefore count. */
void find_pod_uses(cJSON *uses, const cJSON *pod)
{
    const char *phase = json_text(json_get(pod, "status"), "phase");
    const char *controller = controller_kind(pod);
    bool is_of_deployment =
        same(controller, "ReplicaSet") && json_get(member_of(pod, "metadata", "labels"), "pod-template-hash");
    if (same(phase, "Succeeded") || same(phase, "Failed") || is_of_deployment ||
        (controller && !same(controller, "ReplicaSet")))
        return;
    add_pod_spec(uses, json_get(pod, "spec"));
}

void find_service_account_uses(cJSON *uses, const cJSON *account)
{
    add_pull_secrets(uses, account);
    merge_repeated(uses);
}

void find_ingress_uses(cJSON *uses, const cJSON *ingress)
{
    const cJSON *tls;
    cJSON_ArrayForEach (tls, member_of(ingress, "spec", "tls"))
        add_use(uses, "Secret", tls, "secretName");
    merge_repeated(uses);
}

/* Returns its list of groups. */
static cJSON *add_part(cJSON *selects, const char *name)
{
    cJSON *part = json_append_object(selects);
    json_add_text(part, "part", name);
    return cJSON_AddArrayToObject(part, "groups");
}

static cJSON *add_group(cJSON *groups)
{
    cJSON *group = cJSON_CreateArray();
    cJSON_AddItemToArray(groups, group);
    return group;
}

static bool has_policy_type(const cJSON *spec, const char *wanted)
{
    const cJSON *type;
    cJSON_ArrayForEach (type, json_get(spec, "policyTypes"))
        if (same(cJSON_GetStringValue(type), wanted))
            return true;
    return cJSON_GetArraySize(json_get(spec, "policyTypes")) == 0;
}

static char *print_if_filled(const cJSON *value)
{
    return value && value->child ? json_print(value) : g_strdup("");
}

/* Peers with the same ports and Pods form one group: a namespace that moves from one to another sees no change. */
static void add_peers(cJSON *selects, const cJSON *spec, const char *direction, const char *peers_field)
{
    g_autoptr(GHashTable) by_target = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    cJSON *groups = NULL;
    const cJSON *rule;
    const cJSON *peer;
    cJSON_ArrayForEach (rule, json_get(spec, direction)) {
        g_autofree char *ports = print_if_filled(json_get(rule, "ports"));
        cJSON_ArrayForEach (peer, json_get(rule, peers_field)) {
            const cJSON *selector = json_get(peer, "namespaceSelector");
            if (!cJSON_IsObject(selector))
                continue;
            g_autofree char *pods = print_if_filled(json_get(peer, "podSelector"));
            char *key = g_strconcat(ports, " ", pods, NULL);
            groups = groups ? groups : add_part(selects, direction);
            cJSON *group = g_hash_table_lookup(by_target, key);
            group = group ? group : add_group(groups);
            g_hash_table_insert(by_target, key, group);
            cJSON_AddItemToArray(group, cJSON_Duplicate(selector, true));
        }
    }
}

void find_network_selectors(cJSON *selects, const cJSON *policy)
{
    const cJSON *spec = json_get(policy, "spec");
    if (has_policy_type(spec, "Ingress"))
        add_peers(selects, spec, "ingress", "from");
    if (has_policy_type(spec, "Egress"))
        add_peers(selects, spec, "egress", "to");
}

static void add_admission_part(cJSON *selects, const char *name, const cJSON *holder)
{
    const cJSON *selector = json_get(holder, "namespaceSelector");
    if (cJSON_IsObject(selector) && selector->child)
        cJSON_AddItemToArray(add_group(add_part(selects, name)), cJSON_Duplicate(selector, true));
}

void find_webhook_selectors(cJSON *selects, const cJSON *configuration)
{
    const cJSON *webhook;
    cJSON_ArrayForEach (webhook, json_get(configuration, "webhooks")) {
        const char *name = json_text(webhook, "name");
        if (name && !g_str_has_suffix(name, "." HNC_GROUP))
            add_admission_part(selects, name, webhook);
    }
}

void find_admission_policy_selectors(cJSON *selects, const cJSON *object)
{
    add_admission_part(selects, "", member_of(object, "spec", "matchResources"));
    add_admission_part(selects, "", member_of(object, "spec", "matchConstraints"));
}
