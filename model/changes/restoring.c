#include "model/changes/restoring.h"

#include "model/base/json_diff.h"
#include "model/forest/backup_format.h"
#include "model/forest/manifest_cleaning.h"
#include "model/forest/object_json.h"
#include "model/hnc/defaults.h"
#include "model/hnc/derived.h"

#define LAST_APPLIED "kubectl.kubernetes.io/last-applied-configuration"

enum { FIELDS_NAMED = 6 };

static void drop(cJSON *object, const char *key)
{
    cJSON_DeleteItemFromObjectCaseSensitive(object, key);
}

const char *manifest_annotation(const cJSON *manifest, const char *key)
{
    return json_text(json_get(json_get(manifest, "metadata"), "annotations"), key);
}

char *restoring_title(const struct restoring *object)
{
    g_autoptr(object) named = object_new(object->resource, object->namespace, object->name);
    return object_title(named);
}

const struct resource *served_resource(const struct forest *forest, const char *api_version, const char *kind)
{
    const char *slash = api_version ? strchr(api_version, '/') : NULL;
    g_autofree char *group = slash ? g_strndup(api_version, (size_t)(slash - api_version)) : g_strdup("");
    EACH_ITEM (const struct resource, resource, rest_mapper_resources(forest->rest_mapper))
        if (same(resource->kind, kind) && same(resource->group, group))
            return resource;
    return NULL;
}

struct restoring restoring_of(const struct forest *forest, const cJSON *manifest, bool is_undo)
{
    const cJSON *metadata = json_get(manifest, "metadata");
    return (struct restoring){ served_resource(forest, json_text(manifest, "apiVersion"), json_text(manifest, "kind")),
                               json_text(metadata, "namespace"), json_text(metadata, "name"), manifest,
                               .is_undo = is_undo };
}

/* A release's backup is cleaned again too, because it kept what the server merges into a Pod's affinity. */
static cJSON *clean(const struct planner *planner, const struct resource *resource, const cJSON *json)
{
    cJSON *manifest = manifest_clean(resource, json, CLEAN_ASSIGNED | CLEAN_OWNERS, planner->after);
    cJSON *metadata = json_get(manifest, "metadata");
    cJSON *annotations = json_get(metadata, "annotations");
    drop(annotations, SAVED_OWNERS);
    drop(annotations, SAVED_ORIGIN);
    drop(annotations, SAVED_VOLUME);
    if (annotations && !annotations->child)
        drop(metadata, "annotations");
    return manifest;
}

/* Only in Ignore mode does HNC let anyone else create an object that is labelled as a copy, and leave it there. */
cJSON *restoring_manifest(const struct planner *planner, const struct restoring *object)
{
    cJSON *manifest = clean(planner, object->resource, object->saved);
    const char *origin = manifest_annotation(object->saved, SAVED_ORIGIN);
    if (origin && forest_knows_mode(planner->after, object->resource) &&
        same(forest_mode(planner->after, object->resource), MODE_IGNORE))
        json_add_text(json_section(json_get(manifest, "metadata"), "labels"), INHERITED_FROM, origin);
    return manifest;
}

cJSON *restoring_metadata_patch(const cJSON *current, const cJSON *wanted)
{
    cJSON *patch = cJSON_CreateObject();
    for (enum meta meta = 0; meta < META_COUNT; meta++) {
        const cJSON *old = json_get(json_get(current, "metadata"), meta_field(meta));
        const cJSON *entries = json_get(json_get(wanted, "metadata"), meta_field(meta));
        const cJSON *entry;
        cJSON_ArrayForEach (entry, entries)
            if (entry->string && entry->valuestring && !same(json_text(old, entry->string), entry->valuestring) &&
                !same(entry->string, LAST_APPLIED))
                json_add_text(json_section(patch, meta_field(meta)), entry->string, entry->valuestring);
        if (meta == META_LABEL && json_get(old, INHERITED_FROM) && !json_get(entries, INHERITED_FROM))
            cJSON_AddNullToObject(json_section(patch, meta_field(meta)), INHERITED_FROM);
    }
    return patch;
}

/* Names the fields but not their values, which may be a Secret's. */
void restoring_warn_of_replacing(struct planner *planner, const struct restoring *object, const cJSON *patch)
{
    g_autoptr(GPtrArray) fields = g_ptr_array_new_with_free_func(g_free);
    const cJSON *field;
    cJSON_ArrayForEach (field, patch) {
        for (const cJSON *inner = cJSON_IsObject(field) ? field->child : NULL; inner; inner = inner->next) {
            bool has_keys = same(field->string, "metadata") && inner->child;
            for (const cJSON *key = has_keys ? inner->child : NULL; key; key = key->next)
                g_ptr_array_add(fields,
                                g_strdup_printf("the %s %s",
                                                meta_noun(same(inner->string, "labels") ? META_LABEL : META_ANNOTATION),
                                                key->string));
            if (!has_keys)
                g_ptr_array_add(fields, g_strjoin(".", field->string, inner->string, NULL));
        }
        if (!cJSON_IsObject(field) || !field->child)
            g_ptr_array_add(fields, g_strdup(field->string));
    }
    g_autofree char *title = restoring_title(object);
    g_autofree char *names = names_text(fields, FIELDS_NAMED);
    plan_report(planner->plan, &CODE_REPLACE, title,
                "%s exists, and will be changed to match the backup. They differ in: %s.", title, names);
}

/* `why` completes "… is not restored, because". */
G_GNUC_PRINTF(3, 4) static void skip(struct planner *planner, const struct restoring *object, const char *why, ...)
{
    va_list arguments;
    va_start(arguments, why);
    g_autofree char *reason = g_strdup_vprintf(why, arguments);
    va_end(arguments);
    g_autofree char *title = restoring_title(object);
    plan_report(planner->plan, &CODE_NOT_RESTORED, title, "%s is not restored, because %s.", title, reason);
    cJSON_AddTrueToObject(object->details, IS_SKIPPED);
}

/* Whether the namespace will be one that the plan has created. */
static bool is_new_namespace(const struct planner *planner, const char *name)
{
    const struct ns *live = forest_namespace(planner->live, name);
    const struct ns *planned = forest_namespace(planner->after, name);
    return !live || !planned || !same(live->self->uid, planned->self->uid);
}

const cJSON *restoring_look_up(struct planner *planner, const struct resource *resource, const char *namespace,
                               const char *name)
{
    if (namespace && is_new_namespace(planner, namespace))
        return NULL;
    const struct lookup *lookup = lookups_get(planner->lookups, (struct query){ resource, namespace, .name = name });
    if (lookup->state == LOOKUP_FAILED)
        plan_report(planner->plan, &CODE_UNREADABLE, NULL, "%s could not be read: %s", resource->id, lookup->why_not);
    return lookup_object(lookup);
}

/* Whether the server could judge a write differently before the earlier ones have been made. */
static bool must_wait(const struct planner *planner, const struct restoring *object)
{
    const GArray *depends_on = planner->part->depends_on;
    for (guint i = 0; i < depends_on->len; i++)
        if (((const struct part *)planner->plan->parts->pdata[g_array_index(depends_on, guint, i)])->write_count)
            return true;
    bool may_need_account = same(object->resource->id, "pods") && planner->plan->writes->len;
    return planner->part_has_writes || may_need_account || is_new_namespace(planner, object->namespace);
}

/* A controller that writes the status would change the version all the time, so then only the UID is checked. */
static const char *version_to_guard(const cJSON *current)
{
    return json_get(current, "status") ? NULL : json_text(json_get(current, "metadata"), "resourceVersion");
}

void restoring_guard_patch(cJSON *patch, const cJSON *current)
{
    json_add_text(json_section(patch, "metadata"), "uid", json_text(json_get(current, "metadata"), "uid"));
    json_add_text(json_section(patch, "metadata"), "resourceVersion", version_to_guard(current));
}

void restoring_delete(struct planner *planner, const struct object *target, const cJSON *current, bool deferred)
{
    planner_write_untracked(planner, WRITE_DELETE, target, current, NULL, deferred);
    struct write *write = planner->plan->writes->pdata[planner->plan->writes->len - 1];
    struct object *guarded = object_new_stored(target->resource, target->namespace, target->name,
                                               version_to_guard(current), write->base->uid);
    object_unref(write->base);
    write->target = write->base = guarded;
}

/* Takes the body. */
static void write_untracked(struct planner *planner, const struct restoring *object, enum write_verb verb,
                            const cJSON *current, cJSON *body)
{
    g_autoptr(object) target = object_new(object->resource, object->namespace, object->name);
    if (verb == WRITE_DELETE)
        restoring_delete(planner, target, current, must_wait(planner, object));
    else
        planner_write_untracked(planner, verb, target, current, body, must_wait(planner, object));
}

/* Whether writing it has effects that the plan can predict and the run can verify. */
static bool is_tracked(const struct planner *planner, const struct restoring *object)
{
    const struct resource *resource = object->resource;
    if (resource == &HIERARCHICAL_QUOTAS)
        return true;
    return mode_propagates(forest_mode(planner->after, resource)) && !forest_why_unreadable(planner->live, resource) &&
           (resource_always_propagates(resource) || forest_namespace(planner->after, object->namespace)->children);
}

/* Kubernetes creates the default ServiceAccount at the same moment, and HNC may do so with a copy. */
static void create(struct planner *planner, const struct restoring *object, const cJSON *manifest)
{
    bool is_default = is_in_every_namespace(object->resource, object->name);
    bool may_be_copied =
        manifest_annotation(object->saved, SAVED_ORIGIN) && forest_why_unreadable(planner->live, &HNC_CONFIGS);
    if (is_tracked(planner, object) && !is_default && !may_be_copied) {
        planner_create(planner, object->resource, cJSON_Duplicate(manifest, true));
        return;
    }
    write_untracked(planner, object, WRITE_CREATE, NULL, cJSON_Duplicate(manifest, true));
    struct write *write = planner->plan->writes->pdata[planner->plan->writes->len - 1];
    write->may_exist = write->deferred && (is_default || may_be_copied);
    if (is_default && write->may_exist)
        write_untracked(planner, object, WRITE_PATCH, NULL, cJSON_Duplicate(manifest, true));
}

static void warn_of_consequences(struct planner *planner, const struct restoring *object, const cJSON *manifest)
{
    g_autofree char *title = restoring_title(object);
    const cJSON *spec = json_get(manifest, "spec");
    if (same(object->resource->id, "jobs.batch") && !cJSON_IsTrue(json_get(spec, "suspend")))
        planner_note(planner, "%s will run again.", title);
    if (!same(object->resource->kind, "VolumeSnapshot"))
        return;
    const char *content = json_text(json_get(spec, "source"), "volumeSnapshotContentName");
    if (content)
        plan_report(planner->plan, &CODE_CANNOT_COME_BACK, title,
                    "%s will have no data unless VolumeSnapshotContent %s still exists. If it does, an administrator "
                    "must remove its spec.volumeSnapshotRef.uid.",
                    title, content);
    else
        plan_report(planner->plan, &CODE_CANNOT_COME_BACK, title,
                    "%s will take a new snapshot. It will not contain the data of the old one.", title);
}

/* A retained volume stays reserved for the UID of the deleted PVC until that is removed. Returns whether to go on. */
static bool release_volume(struct planner *planner, const struct restoring *pvc, const struct resource *volumes,
                           const cJSON *volume, const cJSON *current)
{
    const cJSON *metadata = json_get(volume, "metadata");
    const cJSON *claim = json_get(json_get(volume, "spec"), "claimRef");
    const char *name = json_text(metadata, "name");
    if (claim && !(same(json_text(claim, "namespace"), pvc->namespace) && same(json_text(claim, "name"), pvc->name))) {
        skip(planner, pvc, "its volume %s now belongs to another PersistentVolumeClaim", name);
        return false;
    }
    if (!json_text(claim, "uid") || same(json_text(claim, "uid"), json_text(json_get(current, "metadata"), "uid")))
        return true;
    if (!planner_may(planner, "patch", volumes, NULL)) {
        plan_report(planner->plan, &CODE_CANNOT_COME_BACK, name,
                    "You cannot edit PersistentVolume %s. The PersistentVolumeClaim %s stays Pending until an "
                    "administrator removes the volume's spec.claimRef.uid.",
                    name, pvc->name);
        return true;
    }
    cJSON *patch = cJSON_CreateObject();
    json_add_text(json_section(patch, "metadata"), "resourceVersion", json_text(metadata, "resourceVersion"));
    cJSON_AddNullToObject(json_section(json_section(patch, "spec"), "claimRef"), "uid");
    cJSON_AddNullToObject(json_section(json_section(patch, "spec"), "claimRef"), "resourceVersion");
    g_autoptr(object) target = object_new(volumes, NULL, name);
    planner_write_untracked(planner, WRITE_PATCH, target, volume, patch, false);
    planner_note(planner, "PersistentVolumeClaim %s in %s will be bound to its retained volume %s.", pvc->name,
                 pvc->namespace, name);
    return true;
}

/* An existing PVC is never replaced, because that could delete its data. */
static void restore_pvc(struct planner *planner, const struct restoring *pvc, cJSON *manifest, const cJSON *current)
{
    const struct resource *volumes = served_resource(planner->live, "v1", "PersistentVolume");
    const char *retained = json_text(json_get(pvc->saved, "spec"), "volumeName");
    const char *name = retained ? retained : manifest_annotation(pvc->saved, SAVED_VOLUME);
    const cJSON *volume = name ? restoring_look_up(planner, volumes, NULL, name) : NULL;
    enum lookup_state state =
        name ? lookups_get(planner->lookups, (struct query){ volumes, .name = name })->state : LOOKUP_READ;
    bool exists = volume && !json_get(json_get(volume, "metadata"), "deletionTimestamp");
    g_autofree char *title = restoring_title(pvc);
    if (current && exists && !same(json_text(json_get(current, "spec"), "volumeName"), name)) {
        skip(planner, pvc, "it exists and does not use the retained volume %s. Delete it first", name);
        return;
    }
    if ((exists && !release_volume(planner, pvc, volumes, volume, current)) || current)
        return;
    if (exists || state == LOOKUP_READ) {
        drop(json_get(manifest, "spec"), "volumeName");
        json_add_text(json_section(manifest, "spec"), "volumeName", exists ? name : NULL);
    }
    if (state == LOOKUP_READ && !exists)
        plan_report(planner->plan, &CODE_CANNOT_COME_BACK, title,
                    "%s gets a new volume. The backup does not contain the data of the old one.", title);
    else if (state == LOOKUP_FORBIDDEN && retained)
        plan_report(planner->plan, &CODE_CANNOT_COME_BACK, title,
                    "You cannot read PersistentVolume %s. %s stays Pending until an administrator removes the volume's "
                    "spec.claimRef.uid.",
                    name, title);
    else if (state == LOOKUP_FORBIDDEN)
        plan_report(planner->plan, &CODE_NOT_RESTORED, title,
                    "%s gets a new, empty volume, because you cannot check whether %s was retained. An administrator "
                    "who restores this file gets that volume back.",
                    title, name);
    create(planner, pvc, manifest);
}

static bool needs_recreating(const cJSON *current, const cJSON *patch)
{
    bool changes_data = json_get(patch, "data") || json_get(patch, "binaryData") || json_get(patch, "immutable");
    return (cJSON_IsTrue(json_get(current, "immutable")) && changes_data) || json_get(patch, "roleRef") ||
           (same(json_text(current, "kind"), "Secret") && json_get(patch, "type"));
}

/* Takes the patch. The forest knows only the metadata of most kinds, so only that part of a patch can have effects. */
static void edit(struct planner *planner, const struct restoring *object, const cJSON *current, cJSON *patch,
                 const struct object *followed)
{
    cJSON *tracked = NULL;
    if (followed && object_is_known_whole(followed)) {
        tracked = g_steal_pointer(&patch);
    } else if (followed && json_get(patch, "metadata")) {
        tracked = cJSON_CreateObject();
        cJSON_AddItemToObject(tracked, "metadata", cJSON_DetachItemFromObjectCaseSensitive(patch, "metadata"));
    }
    if (patch && patch->child) {
        restoring_guard_patch(patch, current);
        write_untracked(planner, object, WRITE_PATCH, current, g_steal_pointer(&patch));
    }
    cJSON_Delete(patch);
    if (tracked)
        planner_write(planner, WRITE_PATCH, object->resource, object->namespace, object->name, tracked);
}

/* The server validates and admits an object before it finds the name taken, so that refusal means that it would accept
 * the object once the old one is deleted. */
static bool accepts_replacement(struct planner *planner, const struct restoring *object, const cJSON *manifest)
{
    const struct resource *resource = object->resource;
    g_autoptr(cJSON) tried = cJSON_Duplicate(manifest, true);
    drop(json_get(json_get(tried, "metadata"), "labels"), INHERITED_FROM); /* the mode may have yet to become Ignore */
    g_autofree char *body = json_print(tried);
    const struct lookup *answer =
        lookups_get(planner->lookups, (struct query){ resource, object->namespace, .body = body });
    g_autofree char *name_is_taken = g_strdup_printf("%s%s%s \"%s\" already exists", resource->name,
                                                     *resource->group ? "." : "", resource->group, object->name);
    if (!answer->why_not || same(answer->why_not, name_is_taken))
        return true;
    g_autofree char *title = restoring_title(object);
    plan_report(planner->plan, &CODE_REFUSED, title,
                "%s would have to be deleted and created again, but the dry run of creating it failed: %s", title,
                answer->why_not);
    return false;
}

static void replace(struct planner *planner, const struct restoring *object, const cJSON *manifest,
                    const cJSON *current)
{
    g_autoptr(cJSON) cleaned = clean(planner, object->resource, current);
    g_autoptr(cJSON) patch = json_diff(cleaned, manifest);
    drop(patch, "metadata");
    if (same(object->resource->id, "serviceaccounts"))
        drop(patch, "secrets"); /* the names of generated tokens */
    if (object->resource == &SECRETS && !json_get(manifest, "type") && same(json_text(current, "type"), "Opaque"))
        drop(patch, "type"); /* the default */
    json_add_filled(patch, "metadata", restoring_metadata_patch(cleaned, manifest));
    if (!patch->child)
        return;
    if (same(object->resource->id, "pods") || same(object->resource->id, "jobs.batch")) {
        skip(planner, object, "a different one exists, and its spec cannot be edited. Delete it first");
        return;
    }
    g_autofree char *title = restoring_title(object);
    planner_note_loss(planner, "%s as it was before the restore", title);
    if (!is_in_every_namespace(object->resource, object->name) || json_patch_replaces(patch, cleaned))
        restoring_warn_of_replacing(planner, object, patch);
    const struct object *followed = is_tracked(planner, object)
                                        ? forest_get(planner->after, object->resource, object->namespace, object->name)
                                        : NULL;
    if (!needs_recreating(cleaned, patch)) {
        edit(planner, object, current, g_steal_pointer(&patch), followed);
        return;
    }
    if (!accepts_replacement(planner, object, manifest))
        return;
    if (followed)
        planner_write(planner, WRITE_DELETE, object->resource, object->namespace, object->name, NULL);
    else
        write_untracked(planner, object, WRITE_DELETE, current, NULL);
    create(planner, object, manifest);
}

void restore_object(struct planner *planner, const struct restoring *object)
{
    g_autoptr(object) identity = object_new(object->resource, object->namespace, object->name);
    const struct object *planned = forest_get(planner->after, object->resource, object->namespace, object->name);
    const struct object *live = forest_get(planner->live, object->resource, object->namespace, object->name);
    if (planned && planned->inherited_from && !object_is_abandoned_copy(planner->after, planned)) {
        if (manifest_annotation(object->saved, SAVED_ORIGIN) || json_get(object->details, MAY_POSTPONE))
            cJSON_AddTrueToObject(object->details, IS_SKIPPED);
        else
            skip(planner, object,
                 "HNC keeps a copy from %s in its place. Undo the change that overwrote it, or exclude %s "
                 "from that object's propagation",
                 planned->inherited_from, object->namespace);
        return;
    }
    /* An earlier step of an undo knows better what the object should be. */
    bool is_touched = simulation_has_touched(planner->simulation, identity);
    bool was_copy = (live && live->inherited_from) || json_get(object->details, IS_POSTPONED);
    if (is_touched && (planned || (object->is_undo && !was_copy)))
        return;
    const cJSON *current =
        is_touched ? NULL : restoring_look_up(planner, object->resource, object->namespace, object->name);
    g_autoptr(cJSON) manifest = restoring_manifest(planner, object);
    if (json_get(json_get(current, "metadata"), "deletionTimestamp")) {
        skip(planner, object, "an object of that name is still being deleted");
    } else if (same(object->resource->id, "persistentvolumeclaims")) {
        restore_pvc(planner, object, manifest, current);
    } else if (current) {
        replace(planner, object, manifest, current);
    } else if (!planned) {
        warn_of_consequences(planner, object, manifest);
        create(planner, object, manifest);
    }
}
