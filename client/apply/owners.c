#include "client/apply/owners.h"

#include "client/apply/machine.h"
#include "model/changes/restoring.h"

/* NULL unless this run has written the object. HNC creates a subnamespace and its hierarchy, so no write returns them.
 */
static const char *restored_uid(const struct run *run, const struct resource *resource, const char *namespace,
                                const char *name)
{
    g_autoptr(object) identity = object_new(resource, resource->cluster_scoped ? NULL : namespace, name);
    const struct attempt *attempt = g_hash_table_lookup(run->machine->creations, identity);
    if (attempt)
        return attempt->uid;
    const struct object *object =
        resource_shapes_tree(resource) ? forest_get(run->source->forest, resource, identity->namespace, name) : NULL;
    return object ? object->uid : NULL;
}

static bool fill_in_owner(struct run *run, const struct object *owned, cJSON *reference)
{
    const char *kind = json_text(reference, "kind");
    const char *name = json_text(reference, "name");
    const struct resource *resource = served_resource(run->source->forest, json_text(reference, "apiVersion"), kind);
    const char *uid = resource ? restored_uid(run, resource, owned->namespace, name) : NULL;
    json_add_text(reference, "uid", uid);
    g_autofree char *title = object_title(owned);
    if (!uid)
        g_ptr_array_add(run->remarks,
                        g_strdup_printf("%s is not linked to its owner %s %s, because the owner's UID is not known.",
                                        title, kind, name));
    return uid != NULL;
}

bool run_fill_in_owners(struct run *run, const struct write *write)
{
    const struct object *target = write->target;
    cJSON *metadata = write->is_untracked && write->verb == WRITE_PATCH ? json_get(write->patch, "metadata") : NULL;
    cJSON *references = json_get(metadata, "ownerReferences");
    if (!cJSON_IsArray(references) || !run->source->is_cluster)
        return true;
    if (!write->base->uid && !json_get(metadata, "uid")) {
        const char *uid = restored_uid(run, target->resource, target->namespace, target->name);
        if (!uid) /* an object of that name would be somebody else's, and be garbage-collected with the owner */
            return false;
        json_add_text(metadata, "uid", uid);
    }
    for (cJSON *reference = references->child, *next; reference; reference = next) {
        next = reference->next;
        if (!json_get(reference, "uid") && !fill_in_owner(run, target, reference))
            cJSON_Delete(cJSON_DetachItemViaPointer(references, reference));
    }
    return references->child != NULL;
}
