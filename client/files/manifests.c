/* Parses one file into objects. Lists pass through item by item, so no file is ever whole in memory. */
#include "client/files/manifests.h"

#include "client/files/manifest_check.h"
#include "client/text/input.h"
#include "client/text/json.h"
#include "client/text/splitter.h"
#include "client/text/yaml.h"

#include <errno.h>

#define SPACES " \t\r\n"

enum { CHUNK_BYTES = 256 * 1024 };

/* An item without a kind, in a list whose own kind has not been read yet. Kept as text, a tenth the size of a tree. */
struct waiting_item {
    char *json;
    int line;
};

struct reader {
    const char *name;
    FILE *file;
    manifest_found found;
    void *data;
    char *chunk;
    size_t chunk_length, total_length;
    GArray *waiting;
    struct splitter *json;
};

static bool take_value(struct reader *reader, const cJSON *value, int line, GError **error);

static bool read_chunk(struct reader *reader, GError **error)
{
    return input_read_part(reader->name, reader->file, reader->chunk, CHUNK_BYTES, &reader->chunk_length,
                           &reader->total_length, error);
}

static int line_of(const cJSON *node, int otherwise)
{
    return yaml_line(node) ? yaml_line(node) : otherwise;
}

static bool take_object(struct reader *reader, const cJSON *object, int line, GError **error)
{
    const char *kind = json_text(object, "kind");
    const cJSON *metadata = json_get(object, "metadata");
    if (!manifest_check_characters(object, reader->name, line, error))
        return false;
    if (!json_text(object, "apiVersion") && !kind && json_get(metadata, "name") && cJSON_GetObjectItem(object, "kind"))
        return input_fail(error, reader->name, line,
                          "this object has no apiVersion and no kind; check the spelling and case of both keys");
    if (!json_text(object, "apiVersion"))
        return !metadata || !manifest_shapes_forest(object) ||
               input_fail(error, reader->name, line, "this %s has no apiVersion", kind);
    if (!kind)
        return !json_get(metadata, "name") || input_fail(error, reader->name, line, "this object has no kind");
    if (!manifest_check(object, reader->name, line, error))
        return false;

    const char *name = json_text(metadata, "name");
    if (name && *name)
        reader->found(object, reader->name, line, reader->data);
    else if (manifest_shapes_forest(object))
        return input_fail(error, reader->name, line, "this %s has no metadata.name", kind);
    return true;
}

/* The API server leaves kind and apiVersion out of the items of a NamespaceList and its like. */
static bool take_item(struct reader *reader, const cJSON *item, const cJSON *list, int line, GError **error)
{
    const char *list_kind = json_text(list, "kind");
    const char *version = json_text(list, "apiVersion");
    if (!cJSON_IsObject(item) || json_get(item, "kind") || !version || !list_kind ||
        !g_str_has_suffix(list_kind, "List"))
        return take_value(reader, item, line, error);
    if (same(list_kind, "List"))
        return input_fail(error, reader->name, line, "this item of a List has no kind");

    g_autofree char *kind = g_strndup(list_kind, strlen(list_kind) - strlen("List"));
    g_autoptr(cJSON) typed = cJSON_CreateObject();
    if (!json_get(item, "apiVersion"))
        cJSON_AddStringToObject(typed, "apiVersion", version);
    cJSON_AddStringToObject(typed, "kind", kind);
    cJSON *member = NULL;
    cJSON_ArrayForEach (member, item)
        cJSON_AddItemReferenceToObject(typed, member->string, member);
    return take_object(reader, typed, line, error);
}

/* As for kubectl, whatever has "items" is a list. So is a bare sequence, such as `jq .items` prints. */
static bool take_value(struct reader *reader, const cJSON *value, int line, GError **error)
{
    const cJSON *items = cJSON_IsArray(value) ? value : json_get(value, "items");
    const char *kind = json_text(value, "kind");
    if (cJSON_IsObject(items) && kind && g_str_has_suffix(kind, "List"))
        return input_fail(error, reader->name, line_of(items, line), "items must be a list; start each with a dash");
    if (!cJSON_IsArray(items))
        return take_object(reader, value, line, error);
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, items)
        if (!take_item(reader, item, value, line_of(item, line), error))
            return false;
    return true;
}

static bool take_streamed_item(struct reader *reader, const cJSON *item, const cJSON *list, int line, GError **error)
{
    if (json_get(item, "kind") || !json_get(item, "metadata") ||
        (json_get(list, "kind") && json_get(list, "apiVersion")))
        return take_item(reader, item, list, line, error);
    struct waiting_item waiting = { json_print_exact(item), line };
    g_array_append_val(reader->waiting, waiting);
    return true;
}

static bool take_document(struct reader *reader, const cJSON *document, int line, GError **error)
{
    for (guint i = 0; i < reader->waiting->len; i++) {
        const struct waiting_item *waiting = &g_array_index(reader->waiting, struct waiting_item, i);
        g_autoptr(cJSON) item = json_parse_exact(waiting->json, strlen(waiting->json));
        if (!take_item(reader, item, document, waiting->line, error))
            return false;
    }
    g_array_set_size(reader->waiting, 0);
    return take_value(reader, document, line, error);
}

static bool take_yaml_item(const cJSON *item, const cJSON *list, void *data, GError **error)
{
    return take_streamed_item(data, item, list, yaml_line(item), error);
}

/* From `start` in the chunk to the end of the file. */
static bool read_yaml(struct reader *reader, const char *start, int line, GError **error)
{
    g_autoptr(yaml_stream) stream =
        yaml_stream_new((struct yaml_options){ .name = reader->name,
                                               .bytes = start,
                                               .length = (size_t)(reader->chunk + reader->chunk_length - start),
                                               .rest = reader->file,
                                               .deliver = take_yaml_item,
                                               .data = reader,
                                               .lines_before = line - 1 });
    for (;;) {
        g_autoptr(cJSON) document = NULL;
        if (!yaml_stream_next(stream, &document, error))
            return false;
        if (!document)
            return true;
        if (!take_document(reader, document, yaml_line(document), error))
            return false;
    }
}

static void ignore_object(G_GNUC_UNUSED const cJSON *object, G_GNUC_UNUSED const char *file, G_GNUC_UNUSED int line,
                          G_GNUC_UNUSED void *data)
{
}

/* cJSON keeps neither lines nor spellings, so an object with a mistake is read again as YAML, which does. */
static void locate_mistake(const struct reader *reader, int line, GError **error)
{
    const char *text = splitter_text(reader->json);
    g_autoptr(yaml_stream) stream = yaml_stream_new(
        (struct yaml_options){ .name = reader->name, .bytes = text, .length = strlen(text), .lines_before = line - 1 });
    g_autoptr(cJSON) value = NULL;
    struct reader silent = { .name = reader->name, .found = ignore_object };
    GError *located = NULL;
    if (yaml_stream_next(stream, &value, NULL) &&
        !take_item(&silent, value, splitter_list(reader->json), line, &located)) {
        g_clear_error(error);
        g_propagate_error(error, located);
    }
}

static bool take_json(const cJSON *value, int line, void *data, GError **error)
{
    struct reader *reader = data;
    const cJSON *list = splitter_list(reader->json);
    if (list ? take_streamed_item(reader, value, list, line, error) : take_document(reader, value, line, error))
        return true;
    locate_mistake(reader, line, error);
    return false;
}

static bool read_json(struct reader *reader, const char *start, GError **error)
{
    g_autoptr(splitter) json = reader->json = splitter_new(SPLIT_FILE, take_json, reader);
    g_autoptr(GError) failure = NULL;
    while (reader->chunk_length > 0 &&
           splitter_feed(json, start, (size_t)(reader->chunk + reader->chunk_length - start), &failure)) {
        int line = 0;
        const char *yaml = splitter_yaml_start(json, &line);
        if (yaml)
            return read_yaml(reader, yaml, line, error);
        if (!read_chunk(reader, error))
            return false;
        start = reader->chunk;
    }
    g_autoptr(cJSON) end = failure ? NULL : splitter_finish(json, &failure);
    if (splitter_error_line(json))
        return input_fail(error, reader->name, splitter_error_line(json), "%s", failure->message);
    if (failure)
        g_propagate_error(error, g_steal_pointer(&failure));
    return end;
}

/* JSON objects in a row, as jq and kubectl print them, are not valid YAML. Returns where they start, or NULL. */
static const char *json_start(const char *text)
{
    const char *start = strncmp(text, "\uFEFF", strlen("\uFEFF")) == 0 ? g_utf8_next_char(text) : text;
    const char *brace = start + strspn(start, SPACES);
    const char *next = *brace == '{' ? brace + 1 + strspn(brace + 1, SPACES) : "";
    return *next == '"' || *next == '}' ? start : NULL;
}

static void waiting_item_clear(void *item)
{
    g_free(((struct waiting_item *)item)->json);
}

bool manifests_read_stream(const char *name, FILE *file, manifest_found found, void *data, GError **error)
{
    g_autofree char *chunk = g_malloc(CHUNK_BYTES + 1);
    g_autoptr(GArray) waiting = g_array_new(false, false, sizeof(struct waiting_item));
    g_array_set_clear_func(waiting, waiting_item_clear);
    struct reader reader = {
        .name = name, .file = file, .found = found, .data = data, .chunk = chunk, .waiting = waiting
    };
    if (!read_chunk(&reader, error))
        return false;
    chunk[reader.chunk_length] = '\0';
    const char *json = json_start(chunk);
    return json ? read_json(&reader, json, error) : read_yaml(&reader, chunk, 1, error);
}

bool manifests_read_text(const char *name, const char *bytes, size_t length, manifest_found found, void *data,
                         GError **error)
{
    if (length == 0)
        return true;
    FILE *file = fmemopen((void *)bytes, length, "r");
    if (!file)
        return input_fail(error, name, 0, "%s", g_strerror(errno));
    bool read = manifests_read_stream(name, file, found, data, error);
    (void)fclose(file);
    return read;
}

bool manifests_read(const char *path, manifest_found found, void *data, GError **error)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return input_fail(error, path, 0, "%s", g_strerror(errno));
    (void)setvbuf(file, NULL, _IONBF, 0); /* the reader has a buffer of its own */
    bool read = manifests_read_stream(path, file, found, data, error);
    (void)fclose(file);
    return read;
}
