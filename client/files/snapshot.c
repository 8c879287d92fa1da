#include "client/files/snapshot.h"

#include "model/base/error.h"
#include "model/base/json.h"
#include "model/forest/object_json.h"
#include "model/forest/release.h"

#define SNAPSHOT_GROUP "forester/"
#define SNAPSHOT_VERSION SNAPSHOT_GROUP "v1"

static cJSON *resources_in_use(const struct forest *forest)
{
    g_autoptr(GPtrArray) used = g_ptr_array_new();
    EACH_PAIR (entry, forest->config ? forest->config->modes : NULL)
        if (rest_mapper_configured(forest->rest_mapper, entry->key))
            g_ptr_array_add(used, (void *)rest_mapper_configured(forest->rest_mapper, entry->key));
    cJSON *list = cJSON_CreateArray();
    EACH_ITEM (const struct resource, resource, used) {
        cJSON *item = json_append_object(list);
        json_add_text(item, "name", resource->name);
        json_add_text(item, "group", resource->group);
        json_add_text(item, "version", resource->version);
        json_add_text(item, "kind", resource->kind);
        json_add_text(item, "singular", resource->singular);
    }
    return list;
}

static cJSON *install_info_json(const struct install_info *install_info)
{
    cJSON *json = cJSON_CreateObject();
    json_add_text(json, "statedRelease", release_name(install_info->stated));
    json_add_text(json, "releaseOfCRDs", release_name(install_info->by_definitions));
    if (install_info->quota_webhook)
        cJSON_AddTrueToObject(json, "quotaWebhook");
    if (install_info->quotas_counted)
        cJSON_AddTrueToObject(json, "quotasCounted");
    if (install_info->allows_propagate)
        cJSON_AddTrueToObject(json, "allowPropagateInUse");
    return json;
}

static struct install_info install_info_from_json(const cJSON *json)
{
    return (struct install_info){ .stated = release_of_version(json_text(json, "statedRelease")),
                                  .by_definitions = release_of_version(json_text(json, "releaseOfCRDs")),
                                  .quota_webhook = cJSON_IsTrue(json_get(json, "quotaWebhook")),
                                  .quotas_counted = cJSON_IsTrue(json_get(json, "quotasCounted")),
                                  .allows_propagate = cJSON_IsTrue(json_get(json, "allowPropagateInUse")) };
}

static cJSON *header(const struct forest *forest)
{
    cJSON *json = cJSON_CreateObject();
    json_add_text(json, "apiVersion", SNAPSHOT_VERSION);
    json_add_text(json, "kind", "Snapshot");
    json_add_text(json_section(json, "metadata"), "name", "snapshot");
    cJSON_AddBoolToObject(json, "fromCluster", forest->from_cluster);
    cJSON_AddBoolToObject(json, "partial", forest->partial);
    cJSON_AddBoolToObject(json, "quotasInstalled", forest->has_quotas);
    json_add_filled(json, "installation", install_info_json(&forest->install_info));
    json_add_filled(json, "unread", pairs_to_map(forest->unreadable_resources));
    json_add_filled(json, "resources", resources_in_use(forest));
    cJSON *unreadable = cJSON_CreateArray();
    EACH_VALUE (const struct ns, ns, forest->nodes)
        if (ns->unreadable)
            cJSON_AddItemToArray(unreadable, cJSON_CreateString(ns->name));
    json_add_filled(json, "unreadableNamespaces", unreadable);
    return json;
}

static void hand_over(cJSON *item, void (*take)(const cJSON *item, void *data), void *data)
{
    take(item, data);
    cJSON_Delete(item);
}

void snapshot_items(const struct forest *forest, void (*take)(const cJSON *item, void *data), void *data)
{
    hand_over(header(forest), take, data);
    if (forest->policy)
        hand_over(policy_to_deployment(forest->policy), take, data);
    if (forest->config)
        hand_over(object_to_json(forest->config), take, data);
    EACH_VALUE (const struct object, binding, forest->cluster_rbac)
        hand_over(object_to_json(binding), take, data);
    EACH_VALUE (const struct ns, ns, forest->nodes) {
        g_autoptr(GPtrArray) inventory = ns_all_objects(ns);
        EACH_ITEM (const struct object, object, inventory)
            if (!same(object->resource->id, "deployments.apps") || !same(object->name, "hnc-controller-manager"))
                hand_over(object_to_json(object), take, data);
    }
}

bool is_snapshot_header(const cJSON *json)
{
    return same(json_text(json, "kind"), "Snapshot") && g_str_has_prefix(json_text(json, "apiVersion"), SNAPSHOT_GROUP);
}

bool snapshot_restore(struct forest *forest, const cJSON *json, GPtrArray *unreadable, GError **error)
{
    if (!same(json_text(json, "apiVersion"), SNAPSHOT_VERSION)) {
        g_set_error(error, FORESTER_ERROR, ERROR_INPUT, "this snapshot's format, %s, needs a newer forester",
                    json_text(json, "apiVersion"));
        return false;
    }
    forest->from_cluster = cJSON_IsTrue(json_get(json, "fromCluster"));
    forest->partial = cJSON_IsTrue(json_get(json, "partial"));
    forest->has_quotas = !cJSON_IsFalse(json_get(json, "quotasInstalled"));
    forest->install_info = install_info_from_json(json_get(json, "installation"));
    const cJSON *item;
    cJSON_ArrayForEach (item, json_get(json, "unread"))
        if (item->string && cJSON_IsString(item))
            pairs_set(&forest->unreadable_resources, item->string, item->valuestring);
    cJSON_ArrayForEach (item, json_get(json, "unreadableNamespaces"))
        if (cJSON_IsString(item))
            g_ptr_array_add(unreadable, g_strdup(item->valuestring));
    cJSON_ArrayForEach (item, json_get(json, "resources")) {
        struct resource described = { .name = json_text(item, "name"),
                                      .group = json_text(item, "group"),
                                      .version = json_text(item, "version"),
                                      .kind = json_text(item, "kind"),
                                      .singular = json_text(item, "singular"),
                                      .aliases = "" };
        if (described.name && described.group && described.version && described.kind)
            rest_mapper_add(forest->rest_mapper, &described);
    }
    return true;
}
