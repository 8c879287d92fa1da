#include "client/api/restorable.h"

#include "model/base/json.h"
#include "model/forest/backup_format.h"
#include "model/forest/hierarchy.h"
#include "model/forest/manifest_cleaning.h"
#include "model/hnc/derived.h"

enum { NAME_AND_NAMESPACE = 2 };

static void annotate(cJSON *manifest, const char *key, const char *value)
{
    cJSON *annotations = json_section(json_get(manifest, "metadata"), "annotations");
    cJSON_DeleteItemFromObjectCaseSensitive(annotations, key);
    json_add_text(annotations, key, value);
}

/* A PVC that names a deleted volume stays Pending for ever. One that does not name its retained volume gets an empty
 * one. */
static void clean_pvc(cJSON *manifest, const cJSON *object, const struct item *pvc)
{
    cJSON *spec = json_get(manifest, "spec");
    enum volume_outcome outcome = pvc ? pvc->outcome : DATA_UNKNOWN;
    bool is_uncertain = outcome == DATA_UNKNOWN && json_text(spec, "volumeName") &&
                        json_get(json_get(json_get(object, "metadata"), "annotations"), BOUND_BY_CONTROLLER);
    if (is_uncertain)
        annotate(manifest, SAVED_VOLUME, json_text(spec, "volumeName"));
    if (is_uncertain || outcome == DATA_DELETED)
        cJSON_DeleteItemFromObjectCaseSensitive(spec, "volumeName");
}

/* HNC writes a subnamespace's HierarchyConfiguration from its anchor, and kubectl would race with that. */
static bool is_implied_hierarchy(const struct forest *forest, const cJSON *manifest)
{
    static const char *const from_anchor[] = { "parent", "labels", "annotations", NULL };
    const cJSON *metadata = json_get(manifest, "metadata");
    const struct ns *ns = forest_namespace(forest, json_text(metadata, "namespace"));
    const cJSON *field;
    cJSON_ArrayForEach (field, json_get(manifest, "spec"))
        if (!ns || !ns_anchor(ns) || !g_strv_contains(from_anchor, field->string))
            return false;
    return cJSON_GetArraySize(metadata) == NAME_AND_NAMESPACE;
}

cJSON *restorable_manifest(const struct forest *forest, const struct resource *resource, const cJSON *object,
                           const struct item *pvc)
{
    const cJSON *metadata = json_get(object, "metadata");
    const cJSON *owners = json_get(metadata, "ownerReferences");
    const char *name = json_text(metadata, "name");
    const char *origin = json_text(json_get(metadata, "labels"), INHERITED_FROM);
    if (is_generated_from_owner(resource, metadata) ||
        (origin && copy_state_of(forest, resource, json_text(metadata, "namespace"), name, origin) == COPY_MAINTAINED))
        return NULL;
    g_autoptr(cJSON) manifest = manifest_clean(resource, object, CLEAN_ASSIGNED | CLEAN_OWNERS, forest);
    if (cJSON_GetArraySize(owners)) {
        g_autofree char *text = json_print(owners);
        annotate(manifest, SAVED_OWNERS, text);
    }
    if (origin) {
        annotate(manifest, SAVED_ORIGIN, origin);
        cJSON_DeleteItemFromObjectCaseSensitive(json_get(json_get(manifest, "metadata"), "labels"), INHERITED_FROM);
    }
    if (same(resource->id, PVC_RESOURCE))
        clean_pvc(manifest, object, pvc);
    bool is_created_again =
        resource == &HIERARCHIES ? is_implied_hierarchy(forest, manifest) : is_untouched_default(resource, object);
    return is_created_again ? NULL : g_steal_pointer(&manifest);
}
