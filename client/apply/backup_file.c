#include "client/apply/backup_file.h"

#include "client/text/input.h"
#include "client/text/yaml.h"
#include "model/base/names.h"
#include "model/changes/restore.h"
#include "model/forest/backup_format.h"

#include <errno.h>

enum { FIRST_BYTES = 4096 };

static bool has_valid_owners(const cJSON *manifest)
{
    const cJSON *saved = json_get(json_get(json_get(manifest, "metadata"), "annotations"), SAVED_OWNERS);
    g_autoptr(cJSON) references = cJSON_IsString(saved) ? cJSON_Parse(saved->valuestring) : NULL;
    const cJSON *reference;
    cJSON_ArrayForEach (reference, references)
        if (!json_text(reference, "apiVersion") || !json_text(reference, "kind") || !json_text(reference, "name"))
            return false;
    return !saved || cJSON_IsArray(references);
}

/* What is wrong with a document, or NULL. */
static const char *manifest_error(const cJSON *manifest, GHashTable *seen)
{
    const char *name = json_metadata_text(manifest, "name");
    const char *namespace = json_metadata_text(manifest, "namespace");
    if (!json_text(manifest, "apiVersion") || !json_text(manifest, "kind") || !name)
        return "is not a Kubernetes object with an apiVersion, a kind and a name";
    if (!*name || same(name, ".") || same(name, "..") || strchr(name, '/'))
        return "has an invalid name";
    if (namespace && namespace_name_error(namespace))
        return "has an invalid namespace";
    if (!has_valid_owners(manifest))
        return "has an annotation " SAVED_OWNERS " that is not a JSON list of owners";
    char *key = g_strjoin(" ", json_text(manifest, "apiVersion"), json_text(manifest, "kind"), name, namespace, NULL);
    return g_hash_table_add(seen, key) ? NULL : "is for the same object as an earlier one";
}

static bool read_documents(const char *path, struct yaml_stream *stream, cJSON *manifests, GError **error)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (int number = 1;; number++) {
        g_autoptr(cJSON) document = NULL;
        if (!yaml_stream_next(stream, &document, error))
            return false;
        if (!document)
            return true;
        if (cJSON_IsNull(document))
            continue;
        const char *why = manifest_error(document, seen);
        if (why)
            return input_fail(error, path, 0, "this is not a backup that can be restored: document %d %s", number, why);
        if (g_hash_table_size(seen) > MOST_DRAFT_STEPS)
            return input_fail(error, path, 0,
                              "a restore takes at most %d objects; split the file, or use kubectl apply",
                              MOST_DRAFT_STEPS);
        cJSON_AddItemToArray(manifests, g_steal_pointer(&document));
    }
}

/* The heading is a comment, which tools such as yq may have dropped, so only an empty file needs it. */
static bool read_stream(const char *path, FILE *file, cJSON *manifests, GError **error)
{
    char start[FIRST_BYTES + 1] = "";
    size_t length = fread(start, 1, FIRST_BYTES, file);
    if (ferror(file))
        return input_fail(error, path, 0, "%s", g_strerror(errno));
    const char *heading = g_strstr_len(start, (gssize)strcspn(start, "\n"), BACKUP_HEADING);
    if (heading && !g_str_has_prefix(heading, BACKUP_HEADING BACKUP_FORMAT "."))
        return input_fail(error, path, 1, "this backup is in a newer format; restore it with a newer forester");
    g_autoptr(yaml_stream) stream =
        yaml_stream_new((struct yaml_options){ .name = path, .bytes = start, .length = length, .rest = file });
    return read_documents(path, stream, manifests, error) &&
           (heading || manifests->child || input_fail(error, path, 0, "this is not a backup: it contains no objects"));
}

cJSON *backup_file_read(const char *path, GError **error)
{
    FILE *file = fopen(path, "rbe");
    if (!file) {
        input_fail(error, path, 0, "%s", g_strerror(errno));
        return NULL;
    }
    g_autoptr(cJSON) manifests = cJSON_CreateArray();
    bool was_read = read_stream(path, file, manifests, error);
    fclose(file);
    return was_read ? g_steal_pointer(&manifests) : NULL;
}

/* Takes the manifests. */
static void set_manifests(struct change *restore, cJSON *manifests, bool is_undo)
{
    cJSON *contents = cJSON_CreateObject();
    cJSON_AddItemToObject(contents, RESTORE_ITEMS, manifests);
    if (is_undo)
        cJSON_AddTrueToObject(contents, RESTORE_IS_UNDO);
    restore->manifests = shared_json_new(contents);
}

bool steps_read_backups(const GPtrArray *steps, GError **error)
{
    g_autoptr(GPtrArray) changes = steps_changes(steps);
    EACH_ITEM (struct change, change, changes) {
        if (!change_needs_backup_read(change))
            continue;
        cJSON *manifests = backup_file_read(change->value, error);
        if (!manifests)
            return false;
        set_manifests(change, manifests, false);
        text_replace(&change->value, g_canonicalize_filename(change->value, NULL)); /* for the journal */
    }
    return true;
}

GPtrArray *backup_file_restore(const char *path)
{
    g_autoptr(change) restore = restore_new(path);
    return steps_of(restore);
}

/* The journal keeps HNC's own objects. A release's journal lacks a Namespace's labels, so the Namespace is included. */
static cJSON *choose_for_undo(const cJSON *manifests, const GPtrArray *namespaces, bool are_inside)
{
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    EACH_ITEM (char, name, namespaces)
        g_hash_table_add(names, name);
    cJSON *chosen = cJSON_CreateArray();
    const cJSON *manifest;
    cJSON_ArrayForEach (manifest, manifests) {
        const char *namespace = json_metadata_text(manifest, "namespace");
        bool is_inside = g_hash_table_contains(names, namespace ? namespace : json_metadata_text(manifest, "name"));
        bool is_of_hnc = g_str_has_prefix(json_text(manifest, "apiVersion"), HNC_GROUP "/") &&
                         !same(json_text(manifest, "kind"), HIERARCHICAL_QUOTAS.kind);
        if (is_inside == are_inside && !is_of_hnc && (namespace || is_inside))
            cJSON_AddItemToArray(chosen, cJSON_Duplicate(manifest, true));
    }
    return chosen;
}

/* Takes the manifests, and the value of one more member of the restore's `manifests`, which may be NULL. */
static GPtrArray *step_for_undo(const char *path, cJSON *manifests, const char *member, cJSON *value)
{
    GPtrArray *steps = backup_file_restore(path);
    struct change *restore = ((struct step *)steps->pdata[0])->change;
    set_manifests(restore, manifests, true);
    if (value)
        cJSON_AddItemToObject(restore->manifests->value, member, value);
    return steps;
}

static void remove_quotas(cJSON *manifests)
{
    for (cJSON *manifest = manifests->child, *next; manifest; manifest = next) {
        next = manifest->next;
        if (same(json_text(manifest, "kind"), HIERARCHICAL_QUOTAS.kind) &&
            cJSON_GetArraySize(json_get(json_get(manifest, "spec"), "hard")))
            cJSON_Delete(cJSON_DetachItemViaPointer(manifests, manifest));
    }
}

GPtrArray *backup_steps_inside(const char *path, const cJSON *manifests, const GPtrArray *namespaces,
                               bool is_tried_again, bool without_quotas)
{
    g_autoptr(cJSON) chosen = choose_for_undo(manifests, namespaces, true);
    if (without_quotas)
        remove_quotas(chosen);
    if (!chosen->child)
        return steps_new();
    return step_for_undo(path, g_steal_pointer(&chosen), RESTORE_IS_TRIED_AGAIN,
                         is_tried_again ? cJSON_CreateTrue() : NULL);
}

GPtrArray *backup_steps_outside(const char *path, const cJSON *manifests, const GPtrArray *namespaces,
                                const GPtrArray *tried_again)
{
    g_autoptr(cJSON) chosen = choose_for_undo(manifests, namespaces, false);
    g_autoptr(cJSON) candidates = choose_for_undo(manifests, tried_again, true);
    if (!chosen->child && !candidates->child)
        return steps_new();
    return step_for_undo(path, g_steal_pointer(&chosen), RESTORE_TRY_AGAIN, g_steal_pointer(&candidates));
}
