/* Compares what the journal recorded with the cluster as it is now. */
#include "model/plan/planner.h"

#include "model/plan/records.h"

bool planner_is_recorded(const struct planner *planner, const cJSON *record, const struct object *object)
{
    /* In mid-run, the object may be one that an earlier step of this undo created. The guard compares UIDs then. */
    const char *uid = json_text(record, "uid");
    return planner->is_recheck || !uid || !object->uid || same(uid, object->uid);
}

/* NULL if the owner still exists, or that is not known yet. */
static const char *why_not_owner(const struct planner *planner, const cJSON *owner, const char *namespace)
{
    const char *api_version = json_text(owner, "apiVersion");
    const char *kind = json_text(owner, "kind");
    if (!api_version || !kind || !json_text(owner, "name"))
        return "is not valid";
    const struct resource *resource = rest_mapper_resource_of(planner->live->rest_mapper, api_version, kind);
    if (!resource || (!namespace && !resource->cluster_scoped))
        return "is not valid";
    const struct lookup *lookup =
        lookups_get(planner->lookups, (struct query){ resource, resource->cluster_scoped ? NULL : namespace,
                                                      json_text(owner, "name"), .metadata_only = true });
    if (lookup->state == LOOKUP_PENDING || lookup->state == LOOKUP_UNAVAILABLE)
        return NULL;
    if (lookup->state != LOOKUP_READ)
        return "cannot be read";
    const cJSON *found = json_get(lookup_object(lookup), "metadata");
    bool exists = same(json_text(found, "uid"), json_text(owner, "uid")) && !json_get(found, "deletionTimestamp");
    return exists ? NULL : "no longer exists";
}

/* The garbage collector deletes an object whose owners are gone, and deleting an anchor deletes its namespace. */
static void drop_missing_owners(struct planner *planner, cJSON *metadata, const struct object *object)
{
    cJSON *owners = json_get(metadata, "ownerReferences");
    for (cJSON *owner = owners ? owners->child : NULL, *next; owner; owner = next) {
        next = owner->next;
        const char *why = why_not_owner(planner, owner, object->namespace);
        if (!why)
            continue;
        g_autofree char *title = object_title(object);
        plan_report(planner->plan, &CODE_CANNOT_COME_BACK, object->name,
                    "%s is restored without its owner %s %s, which %s.", title, json_text(owner, "kind"),
                    json_text(owner, "name"), why);
        cJSON_Delete(cJSON_DetachItemViaPointer(owners, owner));
    }
    if (owners && !owners->child)
        cJSON_DeleteItemFromObjectCaseSensitive(metadata, "ownerReferences");
}

cJSON *planner_recorded_manifest(struct planner *planner, const struct resource *resource, const char *namespace,
                                 const char *name)
{
    const cJSON *record = change_record(planner->part->change, resource, namespace, name);
    if (!record_is(record, RECORD_DELETED) || !cJSON_IsObject(json_get(record, "before")))
        return NULL;
    g_autoptr(object) object = object_new(resource, namespace, name);
    cJSON *manifest = cJSON_Duplicate(json_get(record, "before"), true);
    cJSON *metadata = json_get(manifest, "metadata");
    drop_missing_owners(planner, metadata, object);
    if (resource == &NAMESPACES) { /* the steps that create it decide these */
        cJSON_DeleteItemFromObjectCaseSensitive(json_get(metadata, "annotations"), SUBNAMESPACE_OF);
        cJSON_DeleteItemFromObjectCaseSensitive(json_get(metadata, "annotations"), PENDING_PARENT);
        cJSON_DeleteItemFromObjectCaseSensitive(json_get(metadata, "annotations"), PENDING_ANCHOR);
    }
    return manifest;
}
