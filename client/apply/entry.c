#include "client/apply/entry.h"

#include "client/watch/cluster.h"
#include "model/base/json.h"

#define DAMAGED "its file is damaged"

enum { MOST_WRITES_RECORDED = 1000000 };

const char *const part_state_names[] = { "unwritten", "begun", "written" };

static int number_at(const cJSON *line, const char *key, int otherwise)
{
    const cJSON *number = json_get(line, key);
    return cJSON_IsNumber(number) && number->valueint >= 0 ? number->valueint : otherwise;
}

static void add_texts(GPtrArray *texts, const cJSON *list)
{
    const cJSON *text;
    cJSON_ArrayForEach (text, list)
        if (cJSON_IsString(text))
            g_ptr_array_add(texts, text->valuestring);
}

static char *checksum_field(const char *text, size_t length)
{
    g_autofree char *sum = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, (gssize)length);
    return g_strdup_printf(",\"checksum\":\"%.16s\"}\n", sum);
}

char *entry_header_line(const cJSON *header)
{
    g_autofree char *text = json_print(header);
    text[strlen(text) - 1] = '\0';
    g_autofree char *checksum = checksum_field(text, strlen(text));
    return g_strconcat(text, checksum, NULL);
}

/* Damage that leaves valid JSON could make the entry look like another cluster's, or like one that wrote nothing. */
static bool is_intact(const cJSON *header, const char *text)
{
    const char *field = g_strrstr_len(text, (gssize)strcspn(text, "\n"), ",\"checksum\":");
    g_autofree char *expected = field ? checksum_field(text, (size_t)(field - text)) : NULL;
    /* An editor may have changed the line ending. */
    return json_text(header, "time") && json_text(header, "context") && json_text(header, "title") &&
           cJSON_GetArraySize(json_get(header, "parts")) && (!field || !strncmp(field, expected, strlen(expected) - 1));
}

static void read_header(struct entry *entry, const cJSON *header, const char *text)
{
    const char *version = json_text(header, "apiVersion");
    if (!same(version, JOURNAL_VERSION) || !is_intact(header, text)) {
        entry->error_text = version && !same(version, JOURNAL_VERSION) ? "it needs a newer forester" : DAMAGED;
        return;
    }
    entry->time = json_text(header, "time");
    entry->context = json_text(header, "context");
    entry->server = json_text(header, "server");
    entry->cluster = json_text(header, "cluster");
    entry->user = json_text(header, "user");
    entry->title = json_text(header, "title");
    entry->backup = json_text(header, "backup");
    entry->undoes = (guint)number_at(header, "undoes", 0);
    add_texts(entry->steps, json_get(header, "steps"));
    add_texts(entry->losses, json_get(header, "losses"));
    const cJSON *item;
    cJSON_ArrayForEach (item, json_get(header, "parts")) {
        struct entry_part part = { json_text(item, "step"), json_get(item, "undo"), (guint)number_at(item, "writes", 1),
                                   cJSON_IsTrue(json_get(item, "needsObjects")),
                                   .reverses = number_at(item, "reverses", -1) };
        g_array_append_val(entry->parts, part);
    }
}

/* A later line about the same write replaces its records, or adds the UID of the object that it created. */
static void read_records(struct entry_part *part, const cJSON *line)
{
    guint write = (guint)number_at(line, "write", G_MAXINT);
    cJSON *objects = json_get(line, "objects");
    const cJSON *known = item_at(part->records, write);
    if (known && known->child)
        json_add_text(known->child, "uid", json_text(line, "uid"));
    if (!cJSON_IsArray(objects) || write >= MIN(part->writes, MOST_WRITES_RECORDED))
        return;
    if (!part->records)
        part->records = g_ptr_array_new();
    g_ptr_array_set_size(part->records, (int)MAX(part->records->len, write + 1));
    part->records->pdata[write] = objects;
}

static void read_later_line(struct entry *entry, const cJSON *line)
{
    static const char *const outcomes[] = { "done", "refused", "unconfirmed", "interrupted", NULL };
    guint part = (guint)number_at(line, "part", G_MAXINT);
    for (enum part_state state = 0; state <= PART_WRITTEN && part < entry->parts->len; state++)
        if (same(json_text(line, "state"), part_state_names[state]))
            g_array_index(entry->parts, struct entry_part, part).state = state;
    if (part < entry->parts->len)
        read_records(&g_array_index(entry->parts, struct entry_part, part), line);
    const cJSON *uid;
    cJSON_ArrayForEach (uid, json_get(line, "uids"))
        if (uid->string)
            g_hash_table_insert(entry->uids, uid->string, cJSON_GetStringValue(uid));
    if (json_text(line, "outcome") && g_strv_contains(outcomes, json_text(line, "outcome"))) {
        entry->outcome = json_text(line, "outcome");
        entry->has_ended = true;
    }
    entry->is_finished |= cJSON_IsTrue(json_get(line, "finished"));
    if (json_get(line, "undoneBy")) {
        entry->is_undone = true;
        entry->undone_by = (guint)number_at(line, "undoneBy", 0);
    }
}

/* A line that a crash or a full disk cut short does not parse, and is skipped. */
struct entry *entry_parse(guint id, const char *text)
{
    struct entry *entry = g_new(struct entry, 1);
    *entry = (struct entry){ id,
                             .steps = g_ptr_array_new(),
                             .losses = g_ptr_array_new(),
                             .parts = g_array_new(false, false, sizeof(struct entry_part)),
                             .uids = g_hash_table_new(g_str_hash, g_str_equal),
                             .error_text = strchr(text, '\n') ? NULL : DAMAGED,
                             .outcome = "interrupted",
                             .lines = cJSON_CreateArray() };
    for (const char *at = text, *end; !entry->error_text && (end = strchr(at, '\n')); at = end + 1) {
        cJSON *line = cJSON_ParseWithLength(at, (size_t)(end - at));
        cJSON_AddItemToArray(entry->lines, line);
        if (at == text)
            read_header(entry, line, text);
        read_later_line(entry, line);
    }
    bool is_silent = !entry->has_ended && entry_count_parts(entry, PART_UNWRITTEN) == entry->parts->len;
    for (guint i = 0; is_silent && i < entry->parts->len; i++)
        g_array_index(entry->parts, struct entry_part, i).state = PART_BEGUN;
    if (entry->is_finished)
        entry->outcome = "done";
    entry->is_finished |= entry_count_parts(entry, PART_WRITTEN) == entry->parts->len;
    return entry;
}

void entry_free(struct entry *entry)
{
    if (!entry)
        return;
    g_ptr_array_unref(entry->steps);
    g_ptr_array_unref(entry->losses);
    for (guint i = 0; i < entry->parts->len; i++)
        g_clear_pointer(&g_array_index(entry->parts, struct entry_part, i).records, g_ptr_array_unref);
    g_array_unref(entry->parts);
    g_hash_table_unref(entry->uids);
    cJSON_Delete(entry->lines);
    g_free(entry);
}

guint entry_count_parts(const struct entry *entry, enum part_state state)
{
    guint count = 0;
    for (guint i = 0; i < entry->parts->len; i++)
        count += g_array_index(entry->parts, struct entry_part, i).state == state;
    return count;
}

struct cluster_identity source_identity(const struct source *source)
{
    const struct ns *system = forest_namespace(source->forest, "kube-system");
    if (!source->is_cluster)
        return (struct cluster_identity){ 0 };
    return (struct cluster_identity){ ((const struct cluster *)source)->connection->server,
                                      system ? system->self->uid : NULL };
}

/* An address alone proves little: tunnels lead one port to many clusters, and many ports to one. */
bool entry_is_from(const struct entry *entry, struct cluster_identity here)
{
    return !entry->error_text &&
           (entry->cluster && here.cluster ? same(entry->cluster, here.cluster) : same(entry->server, here.server));
}
