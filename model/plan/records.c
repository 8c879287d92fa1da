#include "model/plan/records.h"

#include "model/forest/hierarchy.h"
#include "model/forest/object_json.h"
#include "model/hnc/apply.h"

static cJSON *record_new(const char *action, const struct object *object, const char *uid)
{
    cJSON *record = cJSON_CreateObject();
    json_add_text(record, "action", action);
    json_add_text(record, "resource", object->resource->id);
    json_add_text(record, "namespace", object->namespace);
    json_add_text(record, "name", object->name);
    json_add_text(record, "uid", uid);
    return record;
}

/* The forest has no data of Secrets or ConfigMaps, so none can get into a record from here. */
static void add_fields(cJSON *record, const char *side, const struct object *object, const cJSON *patch)
{
    g_autoptr(cJSON) json = object ? object_to_json(object) : NULL;
    cJSON_AddItemToObject(record, side, json_touched(json, patch));
}

cJSON *record_of_write(const struct write *write, const struct object *current)
{
    if (write->is_untracked)
        return record_new(RECORD_CREATED, write->target, NULL);
    g_autoptr(object) outcome = write_outcome(write, current);
    /* HNC creates a HierarchyConfiguration whenever it needs one, so a missing one counts as an empty one. */
    if (current || outcome->resource == &HIERARCHIES) {
        cJSON *record = record_new(RECORD_PATCHED, outcome, current ? current->uid : NULL);
        add_fields(record, "before", current, write->patch);
        add_fields(record, "after", outcome, write->patch);
        if (write->new_copies)
            cJSON_AddItemToObject(record, "copies", cJSON_Duplicate(write->new_copies, true));
        return record;
    }
    cJSON *record = record_new(RECORD_CREATED, outcome, NULL);
    if (outcome->resource == &ROLE_BINDINGS) {
        g_autoptr(cJSON) subjects = cJSON_CreateObject();
        cJSON_AddNullToObject(subjects, "subjects");
        add_fields(record, "after", outcome, subjects);
    }
    return record;
}

cJSON *record_of_deletion(const struct object *object, cJSON *manifest)
{
    cJSON *record = record_new(RECORD_DELETED, object, object->uid);
    cJSON_AddItemToObject(record, "before", manifest);
    return record;
}

GPtrArray *objects_to_record(const struct write *write, const struct forest *forest)
{
    GPtrArray *objects = g_ptr_array_new();
    const struct object *target = write->patch || write->is_untracked ? NULL : write_find(write, forest);
    if (!target || !object_is_known_whole(target))
        return objects;
    bool takes_namespace =
        write->verb == WRITE_DELETE && (target->resource == &NAMESPACES || target->resource == &ANCHORS);
    const struct ns *top = takes_namespace ? forest_namespace(forest, target->name) : NULL;
    g_autoptr(GPtrArray) deleted = top ? ns_deleted_along(top) : NULL;
    if (!top)
        g_ptr_array_add(objects, (void *)target);
    EACH_ITEM (const struct ns, ns, deleted) {
        g_ptr_array_add(objects, ns->self);
        if (ns_anchor(ns))
            g_ptr_array_add(objects, (void *)ns_anchor(ns));
        if (ns->hierarchy)
            g_ptr_array_add(objects, ns->hierarchy);
        EACH_VALUE (struct object, object, ns->objects)
            if (object->resource == &HIERARCHICAL_QUOTAS)
                g_ptr_array_add(objects, object);
    }
    return objects;
}

bool record_is(const cJSON *record, const char *action)
{
    return same(json_text(record, "action"), action);
}

const char *record_subject(const cJSON *record)
{
    const char *resource = json_text(record, "resource");
    const char *subject =
        json_text(record, same(resource, NAMESPACES.id) || same(resource, ANCHORS.id) ? "name" : "namespace");
    return subject ? subject : "";
}

char *record_key(const cJSON *record)
{
    return g_strjoin("/", "", json_text(record, "resource"), json_text(record, "name"), json_text(record, "namespace"),
                     NULL);
}

struct object *record_fields(const cJSON *record, const struct resource *resource, const char *side)
{
    g_autoptr(cJSON) json = cJSON_CreateObject();
    json_add_text(json_section(json, "metadata"), "name", json_text(record, "name"));
    json_add_text(json_section(json, "metadata"), "namespace", json_text(record, "namespace"));
    if (cJSON_IsObject(json_get(record, side)))
        json_merge(json, json_get(record, side));
    return object_from_json(resource, json);
}

bool change_has_records(const struct change *change)
{
    return change->undoes && cJSON_IsArray(change->undoes->value);
}

const cJSON *change_record(const struct change *change, const struct resource *resource, const char *namespace,
                           const char *name)
{
    const cJSON *last = NULL;
    for (const cJSON *record = change->undoes ? change->undoes->value->child : NULL; record; record = record->next)
        if (same(json_text(record, "name"), name) && same(json_text(record, "namespace"), namespace) &&
            same(json_text(record, "resource"), resource->id))
            last = record;
    return last;
}
