#include "client/apply/write_records.h"

#include "model/forest/manifest_cleaning.h"
#include "model/forest/object_json.h"
#include "model/plan/records.h"

static const struct lookup *whole(struct lookups *lookups, const struct object *object)
{
    return lookups_get(lookups, (struct query){ object->resource, object->namespace, .name = object->name });
}

enum records_state write_records_read(const struct write *write, const struct forest *forest, struct lookups *lookups,
                                      bool accepts_stale, char **failure)
{
    enum records_state state = RECORDS_READY;
    g_autoptr(GPtrArray) objects = objects_to_record(write, forest);
    EACH_ITEM (const struct object, object, objects) {
        const struct lookup *lookup = whole(lookups, object);
        const char *version = json_text(json_get(lookup_object(lookup), "metadata"), "resourceVersion");
        if (lookup->state == LOOKUP_FAILED) {
            g_autofree char *title = object_title(object);
            *failure = g_strdup_printf("%s could not be read for the journal, so it was not deleted: %s", title,
                                       lookup->why_not);
            return RECORDS_FAILED;
        }
        if (version && !same(version, object->resource_version) && !accepts_stale) {
            lookups_forget_object(lookups, object);
            state = RECORDS_STALE;
        }
    }
    return state;
}

cJSON *write_records(const struct write *write, const struct forest *forest, struct lookups *lookups)
{
    cJSON *records = cJSON_CreateArray();
    if (write->patch)
        cJSON_AddItemToArray(records, record_of_write(write, write_find(write, forest)));
    g_autoptr(GPtrArray) objects = objects_to_record(write, forest);
    EACH_ITEM (const struct object, object, objects) {
        const cJSON *read = lookup_object(whole(lookups, object));
        g_autoptr(cJSON) known = read ? NULL : object_to_manifest(object);
        cJSON *manifest = manifest_clean(object->resource, read ? read : known, CLEAN_ASSIGNED, forest);
        cJSON_AddItemToArray(records, record_of_deletion(object, manifest));
        if (lookups)
            lookups_forget_object(lookups, object);
    }
    return records;
}
