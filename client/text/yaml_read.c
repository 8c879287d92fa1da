#include "client/text/yaml.h"

#include "client/text/input.h"
#include "client/text/json.h"
#include "client/text/splitter.h"
#include "client/text/yaml_stream.h"

static bool keep_first(const cJSON *item, G_GNUC_UNUSED int line, void *data, G_GNUC_UNUSED GError **error)
{
    cJSON **first = data;
    if (!*first)
        *first = cJSON_Duplicate(item, true);
    return true;
}

static cJSON *read_json(const char *bytes, size_t length)
{
    cJSON *first = NULL;
    size_t bom = input_bom_length(bytes, length);
    g_autoptr(splitter) objects = splitter_new(SPLIT_STREAM, keep_first, (void *)&first);
    splitter_feed(objects, bytes + bom, length - bom, NULL);
    json_keep_last_keys_throughout(first, cJSON_Delete);
    return first;
}

cJSON *yaml_read(const char *name, const char *bytes, size_t length, GError **error)
{
    g_autoptr(yaml_stream) stream =
        yaml_stream_new((struct yaml_options){ .name = name, .bytes = bytes, .length = length });
    cJSON *document = NULL;
    if (yaml_stream_next(stream, &document, error))
        return document ? document : cJSON_CreateNull();

    /* libyaml goes first because it knows lines, but it refuses some valid JSON, such as surrogate pairs. */
    if (input_starts_as_json(bytes, length) && (document = read_json(bytes, length)))
        g_clear_error(error);
    return document;
}

cJSON *yaml_read_file(const char *path, GError **error)
{
    g_autoptr(GString) text = input_read_file(path, error);
    return text ? yaml_read(path, text->str, text->len, error) : NULL;
}

cJSON *yaml_read_strict(const char *name, const char *bytes, size_t length, GError **error)
{
    g_autoptr(yaml_stream) stream =
        yaml_stream_new((struct yaml_options){ .name = name, .bytes = bytes, .length = length, .strict = true });
    g_autoptr(cJSON) only = NULL;
    for (;;) {
        g_autoptr(cJSON) document = NULL;
        if (!yaml_stream_next(stream, &document, error))
            return NULL;
        if (!document)
            return only ? g_steal_pointer(&only) : cJSON_CreateNull();
        if (cJSON_IsNull(document))
            continue;
        if (only) {
            input_fail(error, name, yaml_line(document), "only one document is allowed; remove the --- above");
            return NULL;
        }
        only = g_steal_pointer(&document);
    }
}
