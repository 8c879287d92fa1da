/* Links restored objects to their owners. */
#include "model/changes/restoring.h"
#include "model/forest/backup_format.h"

/* `index` is a JSON number. */
static const struct part *part_at(const struct plan *plan, const cJSON *index)
{
    return plan->parts->pdata[index->valueint];
}

static bool part_creates(const struct plan *plan, const struct part *part, const struct resource *resource)
{
    for (guint i = part->first_write; i < part->first_write + part->write_count; i++) {
        const struct write *write = plan->writes->pdata[i];
        if (write->verb == WRITE_CREATE && write->target->resource == resource)
            return true;
    }
    return false;
}

/* The garbage collector deletes an object whose owners' UIDs are gone. It leaves one alone if it does not know the
 * owner's kind. Returns whether the reference can be kept. */
static bool update_reference(struct planner *planner, const struct restoring *object, cJSON *reference,
                             const cJSON *owner_part)
{
    const struct resource *resource =
        served_resource(planner->live, json_text(reference, "apiVersion"), json_text(reference, "kind"));
    const char *name = json_text(reference, "name");
    if (!resource || !name || (!resource->cluster_scoped && !object->namespace))
        return !resource && name && !rest_mapper_silent_groups(planner->live->rest_mapper)->len;
    const cJSON *owner = json_get(
        restoring_look_up(planner, resource, resource->cluster_scoped ? NULL : object->namespace, name), "metadata");
    if (!cJSON_IsNumber(owner_part))
        return owner && same(json_text(owner, "uid"), json_text(reference, "uid")) &&
               !json_get(owner, "deletionTimestamp");
    bool is_created = part_creates(planner->plan, part_at(planner->plan, owner_part), resource);
    cJSON_DeleteItemFromObjectCaseSensitive(reference, "uid");
    json_add_text(reference, "uid", is_created ? NULL : json_text(owner, "uid"));
    return true;
}

void restore_owners(struct planner *planner, const struct restoring *object)
{
    g_autofree char *title = restoring_title(object);
    const struct part *part = part_at(planner->plan, json_get(object->details, OBJECT_PART));
    bool is_created = (resource_shapes_tree(object->resource) && json_get(object->details, IS_NEW)) ||
                      part_creates(planner->plan, part, object->resource);
    const cJSON *current =
        is_created ? NULL : restoring_look_up(planner, object->resource, object->namespace, object->name);
    if (!is_created && (!current || json_get(json_get(current, "metadata"), "ownerReferences") ||
                        json_get(part->change->manifests->value, IS_SKIPPED)))
        return;
    g_autoptr(cJSON) references = cJSON_Parse(manifest_annotation(object->saved, SAVED_OWNERS));
    cJSON *kept = cJSON_CreateArray();
    const cJSON *owner_part = json_get(object->details, OWNER_PARTS)->child;
    for (cJSON *reference = references->child; reference; reference = reference->next, owner_part = owner_part->next) {
        if (update_reference(planner, object, reference, owner_part))
            cJSON_AddItemToArray(kept, cJSON_Duplicate(reference, true));
        else if (is_created && !lookups_are_pending(planner->lookups))
            plan_report(planner->plan, &CODE_CANNOT_COME_BACK, title,
                        "%s is restored without its owner %s %s, which no longer exists or cannot be read.", title,
                        json_text(reference, "kind"), json_text(reference, "name"));
    }
    g_autoptr(cJSON) patch = cJSON_CreateObject();
    cJSON *metadata = json_section(patch, "metadata");
    json_add_filled(metadata, "ownerReferences", kept);
    if (!metadata->child)
        return;
    if (manifest_annotation(current, SAVED_OWNERS)) /* kubectl has applied the file */
        cJSON_AddNullToObject(json_section(metadata, "annotations"), SAVED_OWNERS);
    /* The restore's own earlier writes may change the version. */
    if (current && (part->write_count || resource_shapes_tree(object->resource)))
        json_add_text(metadata, "uid", json_text(json_get(current, "metadata"), "uid"));
    else if (current)
        restoring_guard_patch(patch, current);
    g_autoptr(object) target = object_new(object->resource, object->namespace, object->name);
    planner_write_untracked(planner, WRITE_PATCH, target, current, g_steal_pointer(&patch),
                            planner->plan->writes->len > 0);
}
