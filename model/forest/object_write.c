#include "model/forest/object_json.h"

#include "model/base/json.h"

/* The time of deletion is not kept, nor the name of any finalizer but HNC's. */
#define SOME_TIME "1970-01-01T00:00:00Z"
#define SOME_FINALIZER "forester/name-not-kept"

char *namespace_creation_time(const struct object *namespace)
{
    g_autoptr(GDateTime) moment = namespace->created ? g_date_time_new_from_unix_utc(namespace->created) : NULL;
    return moment ? g_date_time_format_iso8601(moment) : NULL;
}

static cJSON *metadata_json(const struct object *object, bool with_state)
{
    cJSON *metadata = cJSON_CreateObject();
    json_add_text(metadata, "name", object->name);
    json_add_text(metadata, "namespace", object->namespace);
    for (enum meta meta = 0; meta < META_COUNT; meta++) {
        cJSON *map = pairs_to_map(object->meta[meta]);
        if (meta == META_LABEL)
            json_add_text(map, INHERITED_FROM, object->inherited_from);
        if (meta == META_LABEL && !with_state)
            cJSON_DeleteItemFromObjectCaseSensitive(map, INCLUDED_NAMESPACE);
        json_add_filled(metadata, meta_field(meta), map);
    }
    if (!with_state)
        return metadata;
    json_add_text(metadata, "uid", object->uid);
    json_add_text(metadata, "resourceVersion", object->resource_version);
    g_autofree char *created = object->resource == &NAMESPACES ? namespace_creation_time(object) : NULL;
    json_add_text(metadata, "creationTimestamp", created);
    json_add_text(metadata, "deletionTimestamp", object->deleting ? SOME_TIME : NULL);
    const char *finalizer = object->has_hnc_finalizer ? HNC_GROUP : SOME_FINALIZER;
    if (object->has_finalizers)
        cJSON_AddItemToObject(metadata, "finalizers", cJSON_CreateStringArray(&finalizer, 1));
    return metadata;
}

static void add_reference(cJSON *json, const char *key, const char *reference, const char *group)
{
    if (!reference)
        return;
    g_auto(GStrv) parts = g_strsplit(reference, "/", 2);
    cJSON *section = json_section(json, key);
    json_add_text(section, "apiGroup", group);
    json_add_text(section, "kind", parts[0]);
    json_add_text(section, "name", parts[1]);
}

static cJSON *subjects_json(const struct pair *subjects)
{
    cJSON *list = cJSON_CreateArray();
    EACH_PAIR (subject, subjects) {
        bool is_account = same(subject->key, "ServiceAccount");
        g_auto(GStrv) parts = g_strsplit(subject->value, "/", 2);
        bool qualified = is_account && parts[0] && parts[1];
        cJSON *item = json_append_object(list);
        json_add_text(item, "apiGroup", is_account ? NULL : RBAC_GROUP);
        json_add_text(item, "kind", subject->key);
        json_add_text(item, "name", qualified ? parts[1] : subject->value);
        json_add_text(item, "namespace", qualified ? parts[0] : NULL);
    }
    return list;
}

static void add_hnc_spec(cJSON *spec, const struct object *object)
{
    if (object->resource == &HIERARCHIES)
        json_add_text(spec, "parent", object->parent);
    if (object->cascade)
        cJSON_AddTrueToObject(spec, "allowCascadingDeletion");
    for (enum meta meta = 0; meta < META_COUNT; meta++)
        json_add_filled(spec, meta_field(meta), pairs_to_list(object->own[meta]));
}

static void add_content(cJSON *json, const struct object *object)
{
    switch (object->resource->shape) {
    case SHAPE_HIERARCHY:
    case SHAPE_ANCHOR:
        add_hnc_spec(json_section(json, "spec"), object);
        break;
    case SHAPE_QUOTA:
        json_add_filled(json_section(json, "spec"), "hard", pairs_to_map(object->hard));
        break;
    case SHAPE_EVENT:
        add_reference(json, "involvedObject", object->concerns, NULL);
        json_add_text(json, "reason", object->conditions->reason);
        json_add_text(json, "message", object->conditions->message);
        break;
    case SHAPE_BINDING:
        add_reference(json, "roleRef", object->role, RBAC_GROUP);
        json_add_filled(json, "subjects", subjects_json(object->subjects));
        break;
    case SHAPE_SECRET:
        json_add_text(json, "type", object->secret_type);
        break;
    case SHAPE_NAMESPACE:
    case SHAPE_HNC_CONFIG:
    case SHAPE_PLAIN:
        break;
    }
}

static void add_status(cJSON *json, const struct object *object)
{
    if (object->resource == &ANCHORS && object->state)
        json_add_text(json_section(json, "status"), "status", object->state);
    if (object->resource->shape == SHAPE_QUOTA && object->used)
        json_add_filled(json_section(json, "status"), "used", pairs_to_map(object->used));
    if (!object->conditions || object->resource == &EVENTS)
        return;
    cJSON *list = cJSON_AddArrayToObject(json_section(json, "status"), "conditions");
    for (const struct condition *at = object->conditions; at->type; at++) {
        cJSON *item = json_append_object(list);
        json_add_text(item, "type", at->type);
        json_add_text(item, "status", "True");
        json_add_text(item, "reason", at->reason);
        json_add_text(item, "message", at->message);
    }
}

static cJSON *build(const struct object *object, bool with_state)
{
    cJSON *json = cJSON_CreateObject();
    g_autofree char *api_version = resource_api_version(object->resource);
    json_add_text(json, "apiVersion", api_version);
    json_add_text(json, "kind", object->resource->kind);
    cJSON_AddItemToObject(json, "metadata", metadata_json(object, with_state));
    add_content(json, object);
    if (object->unknown_fields) {
        g_autoptr(cJSON) rest = cJSON_Parse(object->unknown_fields);
        json_merge(json, rest);
    }
    if (with_state)
        add_status(json, object);
    else
        cJSON_DeleteItemFromObjectCaseSensitive(json, "status");
    return json;
}

cJSON *object_to_json(const struct object *object)
{
    return build(object, true);
}

cJSON *object_to_manifest(const struct object *object)
{
    return build(object, false);
}

bool object_is_known_whole(const struct object *object)
{
    return object->resource->shape != SHAPE_PLAIN && object->resource->shape != SHAPE_SECRET;
}
