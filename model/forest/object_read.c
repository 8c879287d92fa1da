#include "model/forest/object_json.h"

#include "model/base/json.h"

#define LAST_APPLIED "kubectl.kubernetes.io/last-applied-configuration"

static const char *filled_text(const cJSON *object, const char *key)
{
    const char *text = json_text(object, key);
    return text && *text ? text : NULL;
}

static bool is_hnc_object(const struct object *object)
{
    return same(object->resource->group, HNC_GROUP);
}

static bool keeps_annotation(const struct object *object, const char *key)
{
    if (object->resource == &NAMESPACES || is_hnc_object(object))
        return !same(key, LAST_APPLIED);
    /* Several tools store a whole Secret in an annotation, so only those that steer HNC, Flux or Argo CD are kept. */
    return strstr(key, HNC_GROUP) || same(key, OPENSHIFT_DESCRIPTION) || key_marks_gitops_owner(key) ||
           g_str_has_prefix(key, "kustomize.toolkit.fluxcd.io/") || g_str_has_prefix(key, "argocd.argoproj.io/sync-") ||
           g_str_has_prefix(key, "argocd.argoproj.io/hook") || g_str_has_prefix(key, "helm.sh/hook");
}

static bool keeps_label(const struct object *object, const char *key)
{
    if (object->resource != &NAMESPACES)
        return true;
    /* Tree labels are derived, as storing them takes memory quadratic in the depth. Only an external namespace's
     * come from elsewhere. */
    if (g_str_has_suffix(key, TREE_LABEL_SUFFIX))
        return pairs_get(object->meta[META_ANNOTATION], MANAGED_BY) != NULL;
    return !same(key, NAME_LABEL);
}

static void note_tree_label(struct object *namespace, const cJSON *label)
{
    if (!cJSON_IsString(label) || !g_str_has_suffix(label->string, TREE_LABEL_SUFFIX))
        return;
    size_t length = strlen(label->string) - strlen(TREE_LABEL_SUFFIX);
    guint64 depth = g_ascii_strtoull(label->valuestring, NULL, 10);
    namespace->tree_labels += tree_label_hash(label->string, length, depth);
    if (depth == 1 && !namespace->labelled_parent) {
        g_autofree char *parent = g_strndup(label->string, length);
        namespace->labelled_parent = intern(parent);
    }
}

guint32 seconds_at(const char *timestamp)
{
    g_autoptr(GDateTime) time = timestamp ? g_date_time_new_from_iso8601(timestamp, NULL) : NULL;
    return time ? (guint32)CLAMP(g_date_time_to_unix(time), 0, G_MAXUINT32) : 0;
}

/* The kinds whose age tells work in progress from work that is stuck. */
static bool has_lifetime(const struct resource *resource)
{
    return resource == &NAMESPACES || (same(resource->group, HNC_GROUP) && resource != &HIERARCHIES);
}

/* A UID guards a deletion. It is left out for the kinds that forester does not delete, to save memory. */
static bool keeps_uid(const struct resource *resource, const cJSON *metadata)
{
    return has_lifetime(resource) ||
           (resource == &ROLE_BINDINGS && !filled_text(json_get(metadata, "labels"), INHERITED_FROM));
}

static void read_metadata(struct object *object, const cJSON *metadata)
{
    object->deleting = filled_text(metadata, "deletionTimestamp") != NULL;
    const cJSON *item;
    cJSON_ArrayForEach (item, json_get(metadata, "finalizers")) {
        object->has_finalizers = true;
        object->has_hnc_finalizer |= cJSON_IsString(item) && g_str_has_prefix(item->valuestring, HNC_GROUP);
    }
    if (has_lifetime(object->resource))
        object->since = seconds_at(json_text(metadata, object->deleting ? "deletionTimestamp" : "creationTimestamp"));
    if (object->resource == &NAMESPACES)
        object->created = object->deleting ? seconds_at(json_text(metadata, "creationTimestamp")) : object->since;

    const cJSON *labels = json_get(metadata, "labels");
    if (object->namespace && !is_hnc_object(object))
        object->inherited_from = intern(filled_text(labels, INHERITED_FROM));
    if (object->inherited_from)
        return; /* a copy's metadata is its source's */

    cJSON_ArrayForEach (item, json_get(metadata, "annotations"))
        if (item->string && cJSON_IsString(item) && keeps_annotation(object, item->string))
            pairs_append(&object->meta[META_ANNOTATION], item->string, item->valuestring);
    cJSON_ArrayForEach (item, labels) {
        if (item->string && object->resource == &NAMESPACES)
            note_tree_label(object, item);
        if (item->string && keeps_label(object, item->string))
            pairs_append(&object->meta[META_LABEL], item->string, cJSON_IsString(item) ? item->valuestring : "");
    }
}

static void read_conditions(struct object *object, const cJSON *status)
{
    const cJSON *item;
    cJSON_ArrayForEach (item, json_get(status, "conditions"))
        if (json_text(item, "type") && !same(json_text(item, "status"), "False"))
            conditions_add(&object->conditions, json_text(item, "type"), json_text(item, "reason"),
                           json_text(item, "message"));
}

static void keep_rest(struct object *object, const cJSON *rest)
{
    g_autofree char *text = json_print(rest);
    object->unknown_fields = intern(text);
}

static void keep_unknown_spec(struct object *object, const cJSON *spec, const char *const *known)
{
    g_autoptr(cJSON) rest = NULL;
    const cJSON *field;
    cJSON_ArrayForEach (field, spec) {
        if (!field->string || g_strv_contains(known, field->string))
            continue;
        if (!rest)
            rest = cJSON_CreateObject();
        cJSON_AddItemToObject(json_section(rest, "spec"), field->string, cJSON_Duplicate(field, true));
    }
    if (rest)
        keep_rest(object, rest);
}

static void read_hnc_spec(struct object *object, const cJSON *spec)
{
    for (enum meta meta = 0; meta < META_COUNT; meta++) {
        const cJSON *item;
        cJSON_ArrayForEach (item, json_get(spec, meta_field(meta))) {
            const char *value = json_text(item, "value");
            if (json_text(item, "key"))
                pairs_append(&object->own[meta], json_text(item, "key"), value ? value : "");
        }
    }
    keep_unknown_spec(object, spec,
                      (const char *[]){ "parent", "allowCascadingDeletion", "labels", "annotations", NULL });
}

static void read_hnc_config(struct object *object, const cJSON *spec, const cJSON *status)
{
    const cJSON *item;
    cJSON_ArrayForEach (item, json_get(spec, "resources")) {
        const char *group = filled_text(item, "group");
        const char *mode = filled_text(item, "mode");
        if (!json_text(item, "resource"))
            continue;
        g_autofree char *id = g_strjoin(".", json_text(item, "resource"), group, NULL);
        pairs_append(&object->modes, id, mode ? mode : MODE_PROPAGATE);
    }
    /* A patch replaces the list whole, so every field of its entries must survive. */
    g_autoptr(cJSON) rest = cJSON_CreateObject();
    if (cJSON_IsObject(spec))
        cJSON_AddItemToObject(rest, "spec", cJSON_Duplicate(spec, true));
    if (json_get(status, "resources"))
        cJSON_AddItemToObject(json_section(rest, "status"), "resources",
                              cJSON_Duplicate(json_get(status, "resources"), true));
    keep_rest(object, rest);
}

static struct pair *read_amounts(const cJSON *map)
{
    struct pair *amounts = NULL;
    const cJSON *item;
    cJSON_ArrayForEach (item, map) {
        g_autofree char *number = cJSON_IsNumber(item) ? json_print(item) : NULL;
        if (item->string && (number || cJSON_IsString(item)))
            pairs_append(&amounts, item->string, number ? number : item->valuestring);
    }
    return amounts;
}

static interned *keep_reference(const cJSON *reference)
{
    if (!json_text(reference, "kind") || !json_text(reference, "name"))
        return NULL;
    g_autofree char *text = g_strconcat(json_text(reference, "kind"), "/", json_text(reference, "name"), NULL);
    return intern(text);
}

static void read_binding(struct object *object, const cJSON *json)
{
    object->role = keep_reference(json_get(json, "roleRef"));
    const cJSON *subject;
    cJSON_ArrayForEach (subject, json_get(json, "subjects")) {
        const char *kind = json_text(subject, "kind");
        const char *name = json_text(subject, "name");
        const char *namespace = same(kind, "ServiceAccount") ? filled_text(subject, "namespace") : NULL;
        if (!kind || !name)
            continue;
        g_autofree char *qualified = namespace ? g_strconcat(namespace, "/", name, NULL) : NULL;
        pairs_append(&object->subjects, kind, qualified ? qualified : name);
    }
}

static bool read_event(struct object *object, const cJSON *json)
{
    const char *reason = json_text(json, "reason");
    if (!same(reason, EVENT_CANNOT_PROPAGATE) && !same(reason, EVENT_CANNOT_UPDATE) &&
        !same(reason, EVENT_CANNOT_PARSE))
        return false;
    object->concerns = keep_reference(json_get(json, "involvedObject"));
    const char *version = json_text(json_get(json, "involvedObject"), "resourceVersion");
    object->concerns_version = version ? g_ascii_strtoull(version, NULL, 10) : 0;
    conditions_add(&object->conditions, "Warning", reason, json_text(json, "message"));
    return object->concerns != NULL;
}

static bool read_body(struct object *object, const cJSON *json)
{
    const cJSON *spec = json_get(json, "spec");
    const cJSON *status = json_get(json, "status");
    switch (object->resource->shape) {
    case SHAPE_NAMESPACE:
        object->deleting |= same(json_text(status, "phase"), "Terminating");
        read_conditions(object, status);
        object->conditions_false = !object->conditions && cJSON_GetArraySize(json_get(status, "conditions")) > 0;
        return true;
    case SHAPE_HIERARCHY:
        object->parent = intern(filled_text(spec, "parent"));
        object->cascade = cJSON_IsTrue(json_get(spec, "allowCascadingDeletion"));
        read_hnc_spec(object, spec);
        read_conditions(object, status);
        return same(object->name, HIERARCHY_NAME);
    case SHAPE_ANCHOR:
        object->state = intern(filled_text(status, "status"));
        read_hnc_spec(object, spec);
        return true;
    case SHAPE_HNC_CONFIG:
        read_hnc_config(object, spec, status);
        read_conditions(object, status);
        return same(object->name, HNC_CONFIG_NAME);
    case SHAPE_QUOTA:
        object->hard = read_amounts(json_get(spec, "hard"));
        object->used = read_amounts(json_get(status, "used"));
        object->status_lags = object->hard && !cJSON_Compare(json_get(spec, "hard"), json_get(status, "hard"), true);
        object->scoped = cJSON_GetArraySize(json_get(spec, "scopes")) > 0 ||
                         cJSON_GetArraySize(json_get(json_get(spec, "scopeSelector"), "matchExpressions")) > 0;
        keep_unknown_spec(object, spec, (const char *[]){ "hard", NULL });
        return true;
    case SHAPE_EVENT:
        return read_event(object, json);
    case SHAPE_BINDING:
        read_binding(object, json);
        return true;
    case SHAPE_SECRET:
        object->secret_type = intern(filled_text(json, "type"));
        return true;
    case SHAPE_PLAIN:
        break;
    }
    return true;
}

struct object *object_from_json(const struct resource *resource, const cJSON *json)
{
    const cJSON *metadata = json_get(json, "metadata");
    const char *name = filled_text(metadata, "name");
    const char *namespace = resource->cluster_scoped ? NULL : filled_text(metadata, "namespace");
    if (!name || (!namespace && !resource->cluster_scoped))
        return NULL;
    g_autoptr(object) read = object_new_stored(resource, namespace, name, filled_text(metadata, "resourceVersion"),
                                               keeps_uid(resource, metadata) ? filled_text(metadata, "uid") : NULL);
    read_metadata(read, metadata);
    return read_body(read, json) ? g_steal_pointer(&read) : NULL;
}
