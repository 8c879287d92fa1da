#include "client/apply/backup.h"

#include "client/api/reader.h"
#include "client/api/restorable.h"
#include "client/apply/backup_contents.h"
#include "client/apply/private_file.h"
#include "model/base/error.h"
#include "model/base/json.h"
#include "model/changes/uninstall.h"
#include "model/forest/hierarchy.h"
#include "model/forest/manifest_cleaning.h"
#include "model/forest/object_json.h"
#include "model/hnc/derived.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <unistd.h>

struct collector {
    struct source *source;
    char *origin;
    bool overwrites, removes_hnc, is_final;
    struct backup_contents *contents; /* as in the file */

    /* Of the reading that is under way. */
    struct reader *reader;
    struct backup_contents *read;
    const struct inventory *inventory; /* or NULL */
    GPtrArray *deleted_next;           /* names of namespaces */
    GPtrArray *destroyed_next;         /* objects, of which only the identity counts */
    GError *error;
};

GPtrArray *part_deleted_namespaces(const struct plan *plan, const struct part *part)
{
    GPtrArray *names = g_ptr_array_new();
    for (guint i = part->first_write; i < part->first_write + part->write_count; i++)
        EACH_ITEM (const struct effect, effect, plan->write_effects->pdata[i])
            if (effect_deletes_namespace(effect))
                g_ptr_array_add(names, effect->namespace);
    return names;
}

static void take_object(const struct reading *reading, const cJSON *item, void *data)
{
    struct collector *collector = ((struct backup *)data)->collector;
    const struct forest *forest = collector->source->forest;
    const struct item *pvc =
        collector->inventory && same(reading->resource->id, PVC_RESOURCE)
            ? inventory_pvc(collector->inventory, reading->namespace, json_text(json_get(item, "metadata"), "name"))
            : NULL;
    g_autoptr(cJSON) manifest = restorable_manifest(forest, reading->resource, item, pvc);
    if (manifest)
        backup_contents_add(collector->read, forest, reading->resource, manifest, GPOINTER_TO_UINT(reading->context));
}

static void fail_to_read(struct collector *collector, const char *what, const char *why, bool is_forbidden)
{
    if (!collector->error)
        g_set_error(&collector->error, FORESTER_ERROR, is_forbidden ? ERROR_REFUSED : ERROR_UNREACHABLE,
                    "the backup would be incomplete, because %s could not be read: %s", what, why);
}

static void read_ended(const struct reading *reading, enum read_end end, const char *why, void *data)
{
    if (end != READ_WHOLLY)
        fail_to_read(((struct backup *)data)->collector, reading->resource->id, why, end == READ_FORBIDDEN);
}

/* `name` is NULL for all in the namespace. */
static void fetch(struct collector *collector, const struct resource *resource, const char *namespace, const char *name,
                  enum saved_because because)
{
    reader_add(collector->reader,
               (struct reading){ resource, namespace, name, READ_EXACTLY, .take = take_object, .end = read_ended,
                                 .with_copies = true, .context = GUINT_TO_POINTER(because) });
}

static void fetch_object(struct collector *collector, const struct object *object, enum saved_because because)
{
    if (object)
        fetch(collector, object->resource, object->namespace, object->name, because);
}

static void fetch_namespace(struct collector *collector, const struct ns *ns)
{
    fetch_object(collector, ns->self, SAVED_WITH_NAMESPACE);
    fetch_object(collector, ns_anchor(ns), SAVED_WITH_NAMESPACE);
    fetch_object(collector, ns->hierarchy, SAVED_WITH_NAMESPACE);
}

/* A user can agree to do without a kind that is forbidden, or whose extension is down. But when the server fails to
 * list one of Kubernetes' own kinds, --force, which scripts give for other reasons, must not lose the Secrets. */
static void refuse_server_failures(struct collector *collector)
{
    struct rest_mapper *built_in = rest_mapper_new();
    EACH_ITEM (const struct unlisted, unlisted, collector->inventory->unlisted) {
        bool is_essential = same(unlisted->what, "*") || same(unlisted->what, "*.core");
        EACH_ITEM (const struct resource, resource, rest_mapper_resources(built_in))
            is_essential |=
                same(resource->id, unlisted->what) ||
                (g_str_has_prefix(unlisted->what, "*.") && same(resource->group, unlisted->what + strlen("*.")));
        if (is_essential && !unlisted->is_forbidden)
            fail_to_read(collector, same(unlisted->what, "*") ? "the list of kinds" : unlisted->what, unlisted->why,
                         false);
    }
    rest_mapper_unref(built_in);
}

static bool needs_saving(const struct resource_list *list)
{
    EACH_ITEM (const struct item, item, list->objects)
        if (!item->is_derived)
            return true;
    return false;
}

/* Only the namespaces to be deleted are read whole, so that no other Secret's value leaves the server. */
static void fetch_contents(struct collector *collector)
{
    const struct inventory *inventory = collector->inventory;
    refuse_server_failures(collector);
    if (collector->error)
        return;
    backup_contents_note_omissions(collector->read, inventory);
    EACH_ITEM (const char, name, inventory->namespaces)
        if (forest_namespace(collector->source->forest, name))
            fetch_namespace(collector, forest_namespace(collector->source->forest, name));
    const GPtrArray *both[] = { inventory->resource_lists, inventory->copy_lists };
    for (size_t i = 0; i < G_N_ELEMENTS(both); i++)
        EACH_ITEM (const struct resource_list, list, both[i])
            if (needs_saving(list))
                fetch(collector, list->resource, list->namespace, NULL, SAVED_WITH_NAMESPACE);
}

static bool loses_target(const struct write *write, const struct change *change)
{
    if (write->patch) /* a restore may replace an object */
        return write->base && write->base->uid && write->target->namespace && change->manifests;
    if (!resource_shapes_tree(write->target->resource))
        return true;
    /* A conversion deletes an anchor too, but loses nothing by that. */
    return write->verb != WRITE_DELETE && change_has(change, DELETES_NAMESPACE | DELETES_ANCHOR);
}

static bool loses_subject(const struct effect *effect, const struct forest *forest)
{
    return effect_overwrites(effect) ||
           (effect->kind == EFFECT_OBJECT && effect->before &&
            object_is_abandoned_copy(
                forest, forest_get(forest, effect->subject->resource, effect->namespace, effect->subject->name)));
}

/* When a kind propagates again, HNC also overwrites its abandoned copies, which shows in no effect. */
static void add_abandoned_copies(GPtrArray *lost, const struct forest *forest, const struct change *change)
{
    const struct resource *resource = change_has(change, AFFECTS_WHOLE_FOREST) ? change_resource(change, forest) : NULL;
    g_autoptr(GPtrArray) objects = resource ? forest_list(forest, resource, NULL) : NULL;
    EACH_ITEM (const struct object, object, objects)
        if (object_is_abandoned_copy(forest, object))
            g_ptr_array_add(lost, object_ref(object));
}

/* The objects that a part deletes or overwrites, other than with their namespace. */
static GPtrArray *lost_objects(const struct forest *forest, const struct plan *plan, const struct part *part)
{
    GPtrArray *lost = g_ptr_array_new_with_free_func((GDestroyNotify)object_unref);
    if (change_has(part->change, REMOVES_HNC)) /* see fetch_hnc_objects */
        return lost;
    if (part->write_count)
        add_abandoned_copies(lost, forest, part->change);
    for (guint i = part->first_write; i < part->first_write + part->write_count; i++) {
        const struct write *write = plan->writes->pdata[i];
        if (loses_target(write, part->change))
            g_ptr_array_add(lost, object_ref(write->target));
        EACH_ITEM (const struct effect, effect, plan->write_effects->pdata[i])
            if (loses_subject(effect, forest))
                g_ptr_array_add(lost, object_new(effect->subject->resource, effect->namespace, effect->subject->name));
    }
    return lost;
}

static void fetch_losses(struct collector *collector, const struct plan *plan, const struct part *part)
{
    g_autoptr(GPtrArray) lost = lost_objects(collector->source->forest, plan, part);
    EACH_ITEM (const struct object, object, lost)
        fetch_object(collector, object, SAVED_BY_NAME);
    for (guint i = 0; i < part->endangered_count; i++)
        fetch_object(collector, plan->endangered->pdata[part->first_endangered + i], SAVED_BY_NAME);
}

static void take_hnc_object(const struct reading *reading, const cJSON *item, void *data)
{
    struct collector *collector = ((struct backup *)data)->collector;
    g_autoptr(cJSON) manifest = manifest_clean(reading->resource, item, CLEAN_ASSIGNED, NULL);
    backup_contents_add(collector->read, collector->source->forest, reading->resource, manifest, SAVED_SETTING);
}

static void fetch_hnc_objects(struct collector *collector, const struct plan *plan)
{
    g_autoptr(GArray) queries = uninstall_queries_to_save(plan);
    for (guint i = 0; i < queries->len; i++) {
        const struct query *query = &g_array_index(queries, struct query, i);
        reader_add(collector->reader, (struct reading){ query->resource, query->namespace, query->name, READ_EXACTLY,
                                                        .take = take_hnc_object, .end = read_ended });
    }
}

static bool only_edits_settings(const struct plan *plan, const struct forest *forest)
{
    EACH_ITEM (const struct write, write, plan->writes)
        if (write->verb != WRITE_PATCH || !same(write->target->resource->group, HNC_GROUP) ||
            (!write_find(write, forest) && write->target->resource != &HIERARCHIES))
            return false;
    return true;
}

/* A null makes kubectl remove the field. */
static void add_nulls(cJSON *manifest, const cJSON *patch)
{
    const cJSON *field;
    cJSON_ArrayForEach (field, patch) {
        if (cJSON_IsObject(field))
            add_nulls(json_section(manifest, field->string), field);
        else if (!json_get(manifest, field->string))
            cJSON_AddNullToObject(manifest, field->string);
    }
}

/* With these, applying the file also reverses the change that caused an overwrite. */
static void keep_former_settings(struct collector *collector, const struct plan *plan)
{
    const struct forest *forest = collector->source->forest;
    g_autoptr(GHashTable) formers =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)cJSON_Delete);
    EACH_ITEM (const struct write, write, plan->writes) {
        const struct object *target = write->target;
        const struct object *live = write_find(write, forest);
        g_autoptr(object) blank = object_new(target->resource, target->namespace, target->name);
        g_autofree char *key = g_strjoin(" ", target->resource->id, target->name, target->namespace, NULL);
        if (!g_hash_table_contains(formers, key))
            g_hash_table_insert(formers, g_strdup(key), object_to_manifest(live ? live : blank));
        add_nulls(g_hash_table_lookup(formers, key), write->patch);
        backup_contents_add(collector->read, forest, target->resource, g_hash_table_lookup(formers, key),
                            SAVED_SETTING);
    }
}

static bool fail_on_path(const char *path, int cause, GError **error)
{
    g_set_error(error, FORESTER_ERROR, ERROR_INPUT, "cannot write the backup %s: %s", path,
                cause == EEXIST ? "it exists, and a backup never replaces a file" : g_strerror(cause));
    return false;
}

static bool create_file(const char *path, const GString *text, GError **error)
{
    int fd = private_file_create(path);
    if (fd < 0)
        return fail_on_path(path, errno, error);
    int cause = private_file_append(fd, text->str, text->len) && private_file_sync(fd, path) ? 0 : errno;
    if (close(fd) != 0 && !cause)
        cause = errno;
    if (cause)
        (void)g_unlink(path);
    return !cause || fail_on_path(path, cause, error);
}

/* The file is replaced in one step, because it is by now the only copy of what earlier steps have deleted. */
static void write_file(struct backup *backup)
{
    struct collector *collector = backup->collector;
    struct backup_text about = { backup->path,
                                 collector->origin,
                                 collector->overwrites,
                                 collector->removes_hnc,
                                 .is_final = collector->is_final,
                                 .advice = backup->advice };
    g_autoptr(GString) text = backup_contents_text(collector->contents, &about);
    backup->objects = about.objects;
    if (!backup->is_done)
        create_file(backup->path, text, &collector->error);
    else
        g_file_set_contents_full(backup->path, text->str, (gssize)text->len,
                                 G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE, S_IRUSR | S_IWUSR,
                                 &collector->error);
}

static void finish_reading(void *data)
{
    struct backup *backup = data;
    struct collector *collector = backup->collector;
    if (!collector->error) {
        const GPtrArray *namespaces = collector->inventory ? collector->inventory->namespaces : NULL;
        /* After a failed update, the file may lack something that the contents have. */
        if (backup_contents_merge(collector->contents, collector->read, namespaces) || !backup->is_done ||
            backup->update_error)
            write_file(backup);
    }
    EACH_ITEM (const char, name, collector->error ? NULL : collector->deleted_next)
        backup_contents_freeze(collector->contents, name);
    EACH_ITEM (const struct object, object, collector->error ? NULL : collector->destroyed_next)
        backup_contents_freeze_object(collector->contents, object);
    g_clear_pointer(&collector->destroyed_next, g_ptr_array_unref);
    g_clear_pointer(&collector->read, backup_contents_free);
    g_clear_error(&backup->update_error);
    *(backup->is_done ? &backup->update_error : &backup->error) = g_steal_pointer(&collector->error);
    backup->is_done = true;
    backup->is_updating = false;
}

static void begin_reading(struct collector *collector, const struct plan *plan, const struct part *next,
                          const struct inventory *inventory)
{
    g_autoptr(GPtrArray) deleted = part_deleted_namespaces(plan, next);
    g_ptr_array_set_size(collector->deleted_next, 0);
    EACH_ITEM (const char, name, deleted)
        g_ptr_array_add(collector->deleted_next, g_strdup(name));
    collector->destroyed_next = lost_objects(collector->source->forest, plan, next);
    collector->read = backup_contents_new();
    collector->inventory = inventory;
    if (inventory)
        fetch_contents(collector);
}

struct backup *backup_start(struct source *source, const struct plan *plan, const struct inventory *inventory,
                            const char *path)
{
    struct collector *collector = g_new(struct collector, 1);
    struct backup *backup = g_new(struct backup, 1);
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *time = g_date_time_format(now, "%FT%TZ");
    *backup = (struct backup){ g_canonicalize_filename(path, NULL), .advice = g_ptr_array_new_with_free_func(g_free),
                               .collector = collector };
    *collector = (struct collector){
        .source = source,
        .origin = g_strdup_printf("Taken from context %s at %s, before: %s", source->name, time, plan->title),
        .overwrites = plan->overwrites || plan->endangered->len,
        .removes_hnc = plan_has(plan, REMOVES_HNC),
        .is_final = plan_is_final(plan),
        .contents = backup_contents_new(),
        .reader = reader_new(source, finish_reading, backup),
        .deleted_next = g_ptr_array_new_with_free_func(g_free),
    };
    begin_reading(collector, plan, plan->parts->pdata[0], inventory);
    if (collector->removes_hnc)
        fetch_hnc_objects(collector, plan);
    else if (!collector->is_final && only_edits_settings(plan, source->forest))
        keep_former_settings(collector, plan);
    EACH_ITEM (const struct part, part, plan->parts)
        fetch_losses(collector, plan, part);

    if (reader_is_idle(collector->reader))
        finish_reading(backup);
    return backup;
}

void backup_update(struct backup *backup, const struct plan *plan, const struct part *part,
                   const struct inventory *inventory)
{
    backup->is_updating = true;
    begin_reading(backup->collector, plan, part, inventory);
    fetch_losses(backup->collector, plan, part);
    if (reader_is_idle(backup->collector->reader))
        finish_reading(backup);
}

bool backup_check_path(const char *path, GError **error)
{
    g_autofree char *directory = g_path_get_dirname(path);
    GStatBuf status;
    if (!*path || same(path, "-")) {
        g_set_error(error, FORESTER_ERROR, ERROR_INPUT,
                    "a backup needs the name of a new file, because it contains Secrets");
        return false;
    }
    if (g_lstat(path, &status) == 0)
        return fail_on_path(path, EEXIST, error);
    return (errno == ENOENT && g_access(directory, W_OK) == 0) || fail_on_path(path, errno, error);
}

void backup_withdraw(struct backup *backup)
{
    if (backup->is_done && !backup->error)
        (void)g_unlink(backup->path);
}

void backup_free(struct backup *backup)
{
    if (!backup)
        return;
    struct collector *collector = backup->collector;
    reader_free(collector->reader);
    backup_contents_free(collector->contents);
    backup_contents_free(collector->read);
    g_ptr_array_unref(collector->deleted_next);
    g_clear_pointer(&collector->destroyed_next, g_ptr_array_unref);
    g_clear_error(&collector->error);
    g_free(collector->origin);
    g_free(collector);
    g_ptr_array_unref(backup->advice);
    g_clear_error(&backup->error);
    g_clear_error(&backup->update_error);
    g_free(backup->path);
    g_free(backup);
}
