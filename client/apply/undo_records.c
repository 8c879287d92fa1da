#include "client/apply/undo_records.h"

#include "client/apply/journal.h"
#include "model/plan/records.h"

static void add_records(GPtrArray *records, const struct entry_part *part)
{
    for (guint i = 0; part->records && i < part->records->len; i++) {
        cJSON *record;
        cJSON_ArrayForEach (record, (const cJSON *)part->records->pdata[i])
            g_ptr_array_add(records, record);
    }
}

static GPtrArray *records_of(const struct entry *entry)
{
    GPtrArray *records = g_ptr_array_new();
    for (guint i = 0; i < entry->parts->len; i++)
        add_records(records, &g_array_index(entry->parts, struct entry_part, i));
    return records;
}

GHashTable *successors_new(const GPtrArray *entries)
{
    GHashTable *successors = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) last_uids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    EACH_ITEM (const struct entry, entry, entries) {
        g_autoptr(GPtrArray) records = records_of(entry);
        const struct entry *undone = entry->undoes ? entries_find(entries, entry->undoes) : NULL;
        g_autoptr(GPtrArray) reversed = undone ? records_of(undone) : NULL;
        /* An undo recreates the object that its change deleted, even if another has had that name since. */
        for (guint i = reversed ? reversed->len : 0; i-- > 0;)
            if (record_is(reversed->pdata[i], RECORD_DELETED) && json_text(reversed->pdata[i], "uid"))
                g_hash_table_insert(last_uids, record_key(reversed->pdata[i]),
                                    (char *)json_text(reversed->pdata[i], "uid"));
        EACH_ITEM (const cJSON, record, records) {
            char *uid = (char *)json_text(record, "uid");
            char *key = record_key(record);
            char *former = g_hash_table_lookup(last_uids, key);
            if (uid && former && undone && record_is(record, RECORD_CREATED))
                g_hash_table_insert(successors, former, uid);
            g_hash_table_insert(last_uids, key, uid);
        }
    }
    return successors;
}

static cJSON *with_present_uid(const cJSON *record, GHashTable *successors)
{
    cJSON *copy = cJSON_Duplicate(record, true);
    const char *uid = json_text(record, "uid");
    /* The bound is for a damaged journal, whose UIDs could form a circle. */
    for (guint left = g_hash_table_size(successors); uid && left && g_hash_table_contains(successors, uid); left--)
        uid = g_hash_table_lookup(successors, uid);
    cJSON_DeleteItemFromObjectCaseSensitive(copy, "uid");
    json_add_text(copy, "uid", uid);
    return copy;
}

void steps_take_records(GPtrArray *steps, const struct entry_part *part, GHashTable *successors)
{
    g_autoptr(GHashTable) by_subject = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) changes = steps_changes(steps);
    EACH_ITEM (struct change, change, changes) {
        const char *subject = change->namespace ? change->namespace : "";
        change->undoes = shared_json_ref(g_hash_table_lookup(by_subject, subject));
        if (!change->undoes)
            change->undoes = shared_json_new(part->records ? cJSON_CreateArray() : cJSON_CreateNull());
        g_hash_table_insert(by_subject, (char *)subject, change->undoes);
    }
    g_autoptr(GPtrArray) records = g_ptr_array_new();
    add_records(records, part);
    EACH_ITEM (const cJSON, record, records) {
        const struct shared_json *list = g_hash_table_lookup(by_subject, record_subject(record));
        if (list)
            cJSON_AddItemToArray(list->value, with_present_uid(record, successors));
    }
}
