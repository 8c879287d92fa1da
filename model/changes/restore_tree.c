/* Restores the objects that define the tree. */
#include "model/base/json_diff.h"
#include "model/changes/common.h"
#include "model/changes/restoring.h"
#include "model/forest/object_json.h"

/* As HNC and the forest spell it. A subnamespace takes the rest of its HierarchyConfiguration from its anchor. */
static cJSON *spec_of(const struct planner *planner, const struct object *object)
{
    g_autoptr(cJSON) manifest = object ? object_to_manifest(object) : NULL;
    cJSON *spec = cJSON_DetachItemFromObjectCaseSensitive(manifest, "spec");
    const struct ns *ns =
        object && object->resource == &HIERARCHIES ? forest_namespace(planner->after, object->namespace) : NULL;
    if (ns && ns_subnamespace_of(ns))
        cJSON_DeleteItemFromObjectCaseSensitive(spec, "parent");
    for (enum meta meta = 0; meta < META_COUNT && ns && ns_anchor(ns); meta++)
        cJSON_DeleteItemFromObjectCaseSensitive(spec, meta_field(meta));
    return spec;
}

static void edit_tree_object(struct planner *planner, const struct restoring *object, const cJSON *manifest,
                             const struct object *current, bool is_new)
{
    g_autoptr(object) wanted = object_from_json(object->resource, manifest);
    g_autoptr(cJSON) known = current ? object_to_manifest(current) : NULL;
    g_autoptr(cJSON) old_spec = spec_of(planner, current);
    g_autoptr(cJSON) new_spec = spec_of(planner, wanted);
    g_autoptr(cJSON) patch = cJSON_CreateObject();
    json_add_filled(patch, "spec", json_diff(old_spec, new_spec));
    json_add_filled(patch, "metadata", restoring_metadata_patch(known, manifest));
    bool edits_metadata = is_new || json_get(patch, "metadata");
    /* An earlier run may have been interrupted between creating a full namespace and giving it its parent. */
    bool is_unfinished = planner->is_resumed && object->resource == &HIERARCHIES && !(old_spec && old_spec->child);
    if (!is_new && ((json_get(patch, "spec") && !is_unfinished) || json_patch_replaces(patch, known)))
        restoring_warn_of_replacing(planner, object, patch);
    cJSON_DeleteItemFromObjectCaseSensitive(patch, "metadata");
    if (patch->child && !planner_write(planner, WRITE_PATCH, object->resource, object->namespace, object->name,
                                       g_steal_pointer(&patch)))
        return;
    if (edits_metadata)
        planner_add_metadata(planner, object->resource, object->namespace, object->name,
                             json_get(manifest, "metadata"));
}

/* Returns whether its labels and annotations can be put on the namespace that is there. */
static bool fits_namespace(struct planner *planner, const struct restoring *object, cJSON *manifest)
{
    const struct ns *ns = planner_managed_namespace(planner, object->name);
    if (ns && ns_going_by(ns))
        plan_report(planner->plan, &CODE_TERMINATING, NULL, "%s is still being deleted. Restore it when it is gone.",
                    ns->name);
    else if (ns && !object->is_undo && !same(ns_subnamespace_of(ns), manifest_annotation(manifest, SUBNAMESPACE_OF)))
        plan_report(planner->plan, &CODE_ALREADY_EXISTS, NULL,
                    "A different namespace %s exists: it is a %s%s. Delete, move or convert it first.", ns->name,
                    ns_subnamespace_of(ns) ? "subnamespace of " : "full namespace",
                    ns_subnamespace_of(ns) ? ns_subnamespace_of(ns) : "");
    cJSON_DeleteItemFromObjectCaseSensitive(json_get(json_get(manifest, "metadata"), "annotations"), SUBNAMESPACE_OF);
    if (!ns || planner_has_refused(planner))
        return false;
    g_autoptr(cJSON) known = object_to_manifest(ns->self);
    g_autoptr(cJSON) missing = restoring_metadata_patch(known, manifest);
    if (missing->child && planner_may(planner, "patch", &NAMESPACES, NULL))
        return true;
    if (missing->child && !object->is_undo) /* an undo has said so already */
        plan_report(planner->plan, &CODE_CANNOT_COME_BACK, object->name,
                    "The labels and annotations of %s are not restored, because you cannot edit Namespaces.", ns->name);
    return false;
}

void restore_tree_object(struct planner *planner, const struct restoring *object, bool is_new)
{
    g_autoptr(cJSON) manifest = restoring_manifest(planner, object);
    const struct object *current = forest_get(planner->after, object->resource, object->namespace, object->name);
    if (object->namespace && !planner_managed_namespace(planner, object->namespace))
        return;
    if (!current && object->resource != &HIERARCHIES)
        planner_create(planner, object->resource, g_steal_pointer(&manifest));
    else if (object->resource != &NAMESPACES || fits_namespace(planner, object, manifest))
        edit_tree_object(planner, object, manifest, current, is_new);
}
