/* libyaml's own loader is not used: it has no limits, and keeps a whole List in memory. */
#include "client/text/yaml.h"

#include "client/text/input.h"
#include "client/text/json.h"

#include <yaml.h>

/* Beyond one object's worth, anchors, aliases and merges may copy this many times the size of the input. */
enum { MAX_EXPANSION = 10 };

#define FENCE "```"
#define BYTE_ORDER_MARK 0xFEFF

struct anchor {
    cJSON *value;
    size_t size;
    int height;
};

struct yaml_stream {
    struct yaml_options options;
    yaml_parser_t parser;
    yaml_event_t event;
    GHashTable *anchors; /* NULL while the document has none */
    GError *error;
    int depth, deepest;
    size_t bytes_read;
    size_t bytes_pending; /* given to libyaml since its last event */
    size_t object_size, anchors_size, size_read, size_copied;
};

static cJSON *read_node(struct yaml_stream *stream, const cJSON *list);

static int event_line(const struct yaml_stream *stream)
{
    return stream->options.lines_before + (int)stream->event.start_mark.line + 1;
}

/* No message quotes the input, which may be a Secret's data. */
#define FAIL(stream, ...) input_fail(&(stream)->error, (stream)->options.name, event_line(stream), __VA_ARGS__)

static int read_source(void *data, unsigned char *buffer, size_t size, size_t *length)
{
    struct yaml_stream *stream = data;
    if (stream->bytes_pending > MAX_OBJECT_BYTES)
        return input_fail(&stream->error, stream->options.name, (int)stream->parser.mark.line + 1,
                          "a value is larger than the limit of %d MiB", MAX_OBJECT_MIB);
    const struct yaml_options *input = &stream->options;
    if (stream->bytes_read < input->length) {
        *length = MIN(size, input->length - stream->bytes_read);
        memcpy(buffer, input->bytes + stream->bytes_read, *length);
        stream->bytes_read += *length;
    } else if (!input_read_part(input->name, input->rest, (char *)buffer, size, length, &stream->bytes_read,
                                &stream->error)) {
        return false;
    }
    stream->bytes_pending += *length;
    return true;
}

/* Pasted text fails with a baffling error, often on a later line than the cause. Returns a hint to append, or "". */
static char *hint_about_pasting(const struct yaml_stream *stream, int last_line)
{
    const struct yaml_options *input = &stream->options;
    bool is_searchable = input->length && stream->parser.encoding == YAML_UTF8_ENCODING;
    const char *end = is_searchable ? input->bytes + input->length : NULL;
    const char *at = is_searchable ? input->bytes : NULL;
    for (int line = input->lines_before + 1; at && line <= last_line; line++) {
        const char *next = memchr(at, '\n', (size_t)(end - at));
        size_t length = (size_t)((next ? next : end) - at);
        const char *space = input_find_false_space(at, length);
        g_autofree char *name = space && (space != input->bytes || g_utf8_get_char(space) != BYTE_ORDER_MARK)
                                    ? input_character_name(space)
                                    : NULL;
        if (name)
            return g_strdup_printf(" (line %d has %s: retype the line)", line, name);
        if (length >= strlen(FENCE) && memcmp(at, FENCE, strlen(FENCE)) == 0)
            return g_strdup_printf(" (line %d is a Markdown fence, " FENCE ": remove it)", line);
        at = next ? next + 1 : NULL;
    }
    return g_strdup("");
}

/* Names punctuation only, since a letter or a digit may be part of a Secret. */
static char *syntax_problem(const struct yaml_stream *stream)
{
    const yaml_parser_t *parser = &stream->parser;
    char stopped_at = parser->error == YAML_SCANNER_ERROR ? (char)*parser->buffer.pointer : '\0';
    if (stopped_at == '\t')
        return g_strdup("indent with spaces, not tabs");
    if (g_str_has_prefix(parser->problem, "mapping values are not allowed"))
        return g_strdup("unexpected \": \"; check the indentation and the line above, or add quotes");
    if (g_str_has_prefix(parser->problem, "found character that cannot start") && g_ascii_ispunct(stopped_at))
        return g_strdup_printf("a key or value cannot start with %c unless it is in quotes", stopped_at);
    if (g_str_has_prefix(parser->problem, "found invalid Unicode character escape"))
        return g_strdup("a surrogate escape such as \\ud83d is not allowed here; write the character itself");
    GString *problem = g_string_new(parser->problem);
    if (g_ascii_ispunct(stopped_at))
        g_string_append_printf(problem, " at \"%c\"", stopped_at);
    if (parser->context && parser->context_mark.line != parser->problem_mark.line)
        g_string_append_printf(problem, " %s that starts on line %d", parser->context,
                               stream->options.lines_before + 1 + (int)parser->context_mark.line);
    return g_string_free(problem, false);
}

static bool fail_syntax(struct yaml_stream *stream)
{
    const yaml_parser_t *parser = &stream->parser;
    const char *name = stream->options.name;
    int first = stream->options.lines_before + 1;
    if (parser->error == YAML_READER_ERROR) {
        /* libyaml decodes ahead of its position, and gives no line for what it cannot decode. */
        int line = first + (int)parser->mark.line;
        for (const yaml_char_t *at = parser->buffer.pointer; at < parser->buffer.last; at++)
            line += *at == '\n';
        return input_fail(&stream->error, name, line, "%s; save the file as UTF-8 text", parser->problem);
    }
    int line = first + (int)parser->problem_mark.line;
    g_autofree char *problem = syntax_problem(stream);
    g_autofree char *hint = hint_about_pasting(stream, line);
    return input_fail(&stream->error, name, line, "invalid YAML: %s%s", problem, hint);
}

static bool advance(struct yaml_stream *stream)
{
    yaml_event_delete(&stream->event);
    stream->bytes_pending = 0;
    if (!yaml_parser_parse(&stream->parser, &stream->event))
        return !stream->error && fail_syntax(stream);
    const yaml_event_t *event = &stream->event;
    if (!(stream->options.strict || stream->options.needs_real_spaces) || event->type != YAML_SCALAR_EVENT ||
        event->data.scalar.style != YAML_PLAIN_SCALAR_STYLE)
        return true;
    const char *space = input_find_false_space((const char *)event->data.scalar.value, event->data.scalar.length);
    g_autofree char *name = space ? input_character_name(space) : NULL;
    return !space || FAIL(stream, "this line has %s, which YAML reads as a letter; retype the line", name);
}

/* Accounts for `size` more bytes in the object, reaching `height` levels below the present one. */
static bool grow(struct yaml_stream *stream, size_t size, int height)
{
    stream->object_size += size;
    stream->deepest = MAX(stream->deepest, stream->depth + height);
    if (stream->deepest > MAX_NESTING)
        return FAIL(stream, "nested deeper than the limit of %d levels", MAX_NESTING);
    if (stream->object_size > MAX_OBJECT_BYTES)
        return FAIL(stream, "an object is larger than the limit of %d MiB%s", MAX_OBJECT_MIB,
                    stream->size_copied ? " once its aliases are expanded" : "");
    return true;
}

static bool grow_by_input(struct yaml_stream *stream, size_t text_length, int height)
{
    stream->size_read += VALUE_BYTES + text_length;
    return grow(stream, VALUE_BYTES + text_length, height);
}

static bool may_copy(struct yaml_stream *stream, size_t size)
{
    stream->size_copied += size;
    if (stream->anchors_size <= MAX_OBJECT_BYTES &&
        stream->size_copied <= MAX_OBJECT_BYTES + MAX_EXPANSION * stream->size_read)
        return true;
    return FAIL(stream, "aliases and merges expand beyond the limit of %d MiB", MAX_OBJECT_MIB);
}

static cJSON *copy(struct yaml_stream *stream, const cJSON *value, size_t size)
{
    return may_copy(stream, size) ? cJSON_Duplicate(value, true) : NULL;
}

static void anchor_free(void *data)
{
    struct anchor *anchor = data;
    cJSON_Delete(anchor->value);
    g_free(anchor);
}

/* Keeps a copy, since the value itself may be replaced or delivered before an alias asks for it. */
static bool keep_anchor(struct yaml_stream *stream, const char *name, const cJSON *value, size_t size)
{
    if (!stream->anchors)
        stream->anchors = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, anchor_free);
    const struct anchor *replaced = g_hash_table_lookup(stream->anchors, name);
    stream->anchors_size -= replaced ? replaced->size : 0;
    stream->anchors_size += size;
    struct anchor anchor = { copy(stream, value, size), size, stream->deepest - stream->depth };
    g_hash_table_insert(stream->anchors, g_strdup(name), g_memdup2(&anchor, sizeof anchor));
    return anchor.value;
}

static cJSON *read_alias(struct yaml_stream *stream)
{
    const struct anchor *anchor =
        stream->anchors ? g_hash_table_lookup(stream->anchors, stream->event.data.alias.anchor) : NULL;
    if (!anchor) {
        FAIL(stream, "an alias has no anchor before it; quote text that starts with *");
        return NULL;
    }
    return grow(stream, anchor->size, anchor->height) ? copy(stream, anchor->value, anchor->size) : NULL;
}

static cJSON *read_scalar(struct yaml_stream *stream)
{
    const yaml_event_t *event = &stream->event;
    if (!grow_by_input(stream, event->data.scalar.length, 0))
        return NULL;
    cJSON *scalar =
        yaml_scalar_new((char *)event->data.scalar.value, event->data.scalar.length, (char *)event->data.scalar.tag,
                        event->data.scalar.style != YAML_PLAIN_SCALAR_STYLE);
    if (!scalar)
        FAIL(stream, "a value is not of the type that its tag names");
    return scalar;
}

/* Given the `list` that they are the items of, delivers the elements instead of keeping them. */
static bool read_elements(struct yaml_stream *stream, cJSON *sequence, const cJSON *list)
{
    size_t size_before = stream->object_size;
    while (advance(stream)) {
        if (stream->event.type == YAML_SEQUENCE_END_EVENT)
            return true;
        g_autoptr(cJSON) element = read_node(stream, NULL);
        if (!element || (list && !stream->options.deliver(element, list, stream->options.data, &stream->error)))
            return false;
        if (list)
            stream->object_size = size_before;
        else
            cJSON_AddItemToArray(sequence, g_steal_pointer(&element));
    }
    return false;
}

/* Nearly every key is such a word, which needs no node of its own. */
static bool is_plain_word(const yaml_event_t *event)
{
    if (event->type != YAML_SCALAR_EVENT || event->data.scalar.style != YAML_PLAIN_SCALAR_STYLE ||
        event->data.scalar.anchor || event->data.scalar.tag)
        return false;
    double number = 0;
    return yaml_scalar_type((const char *)event->data.scalar.value, &number) == cJSON_String;
}

static char *read_key(struct yaml_stream *stream)
{
    if (is_plain_word(&stream->event))
        return grow_by_input(stream, stream->event.data.scalar.length, 0)
                   ? g_strdup((const char *)stream->event.data.scalar.value)
                   : NULL;
    g_autoptr(cJSON) key = read_node(stream, NULL);
    if (!key)
        return NULL;
    const char *text = yaml_spelling(key);
    if (!text) {
        FAIL(stream, "a key must be text%s", cJSON_IsObject(key) ? "; render a {{ template }} before reading it" : "");
        return NULL;
    }
    return cJSON_IsString(key) || stream->options.strict ? g_strdup(text) : yaml_scalar_format(key);
}

static bool is_merge_key(const yaml_event_t *event)
{
    return event->type == YAML_SCALAR_EVENT && event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
           same((char *)event->data.scalar.value, "<<");
}

static bool merge_mapping(struct yaml_stream *stream, cJSON *mapping, cJSON *source, GHashTable *keys_seen)
{
    if (!cJSON_IsObject(source))
        return FAIL(stream, "<< needs a mapping, or a list of mappings");
    if (!may_copy(stream, VALUE_BYTES * (size_t)cJSON_GetArraySize(source)))
        return false;
    while (source->child) {
        cJSON *member = cJSON_DetachItemViaPointer(source, source->child);
        if (keys_seen && g_hash_table_contains(keys_seen, member->string))
            cJSON_Delete(member);
        else
            cJSON_AddItemToArray(mapping, member);
    }
    return true;
}

/* As in Kubernetes, merged keys count as if written in place of the <<, and the first mapping of a list wins.
 * Strict reading follows the standard instead, by which a key written out wins wherever it stands. */
static bool merge(struct yaml_stream *stream, cJSON *mapping, cJSON *sources, GHashTable *keys_seen)
{
    if (!cJSON_IsArray(sources))
        return merge_mapping(stream, mapping, sources, keys_seen);
    for (cJSON *source = sources->child; source;) {
        source = source->prev; /* cJSON links the first element back to the last */
        if (!merge_mapping(stream, mapping, source, keys_seen))
            return false;
        if (source == sources->child)
            break;
    }
    return true;
}

static bool read_member(struct yaml_stream *stream, cJSON *mapping, GHashTable *keys_seen)
{
    int line = event_line(stream);
    bool merges = is_merge_key(&stream->event);
    g_autofree char *key = read_key(stream);
    if (!key)
        return false;
    if (keys_seen && !g_hash_table_add(keys_seen, g_strdup(key)))
        return FAIL(stream, "\"%s\" appears twice", key);

    bool has_items = stream->options.deliver && stream->depth == 1 && same(key, "items");
    if (has_items && json_get(mapping, "items"))
        return FAIL(stream, "\"items\" appears twice, and kubectl would drop the first; put --- between the lists");
    g_autoptr(cJSON) value = advance(stream) ? read_node(stream, has_items ? mapping : NULL) : NULL;
    if (!value)
        return false;
    if (merges)
        return merge(stream, mapping, value, keys_seen);
    yaml_set_line(value, line);
    g_free(value->string); /* an alias may bring the key of its anchor */
    value->string = g_steal_pointer(&key);
    return cJSON_AddItemToArray(mapping, g_steal_pointer(&value));
}

static bool read_members(struct yaml_stream *stream, cJSON *mapping)
{
    g_autoptr(GHashTable) keys_seen =
        stream->options.strict ? g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL) : NULL;
    while (advance(stream)) {
        if (stream->event.type == YAML_MAPPING_END_EVENT) {
            json_keep_last_keys(mapping, cJSON_Delete);
            return true;
        }
        if (!read_member(stream, mapping, keys_seen))
            return false;
    }
    return false;
}

static cJSON *read_collection(struct yaml_stream *stream, const cJSON *list)
{
    if (!grow_by_input(stream, 0, 1))
        return NULL;
    bool is_mapping = stream->event.type == YAML_MAPPING_START_EVENT;
    g_autoptr(cJSON) collection = is_mapping ? cJSON_CreateObject() : cJSON_CreateArray();
    stream->depth++;
    bool complete = is_mapping ? read_members(stream, collection) : read_elements(stream, collection, list);
    stream->depth--;
    return complete ? g_steal_pointer(&collection) : NULL;
}

static const yaml_char_t *anchor_name(const yaml_event_t *event)
{
    switch (event->type) {
    case YAML_SCALAR_EVENT:
        return event->data.scalar.anchor;
    case YAML_SEQUENCE_START_EVENT:
        return event->data.sequence_start.anchor;
    case YAML_MAPPING_START_EVENT:
        return event->data.mapping_start.anchor;
    default:
        return NULL;
    }
}

/* Reads the node that the present event starts, and stops on its last event. */
static cJSON *read_node(struct yaml_stream *stream, const cJSON *list)
{
    int line = event_line(stream);
    g_autofree char *anchor = g_strdup((const char *)anchor_name(&stream->event));
    size_t size_before = stream->object_size;
    int deepest_before = stream->deepest;
    stream->deepest = stream->depth;

    g_autoptr(cJSON) node = stream->event.type == YAML_ALIAS_EVENT    ? read_alias(stream)
                            : stream->event.type == YAML_SCALAR_EVENT ? read_scalar(stream)
                                                                      : read_collection(stream, anchor ? NULL : list);
    if (!node || (anchor && !keep_anchor(stream, anchor, node, stream->object_size - size_before)))
        return NULL;
    stream->deepest = MAX(stream->deepest, deepest_before);
    yaml_set_line(node, line);
    return g_steal_pointer(&node);
}

static bool read_document(struct yaml_stream *stream, cJSON **document)
{
    do {
        if (stream->event.type == YAML_STREAM_END_EVENT)
            return true;
        if (!advance(stream))
            return false;
    } while (stream->event.type != YAML_DOCUMENT_START_EVENT);

    g_clear_pointer(&stream->anchors, g_hash_table_unref);
    stream->object_size = stream->anchors_size = 0;
    stream->deepest = 0;
    *document = advance(stream) ? read_node(stream, NULL) : NULL;
    return *document;
}

bool yaml_stream_next(struct yaml_stream *stream, cJSON **document, GError **error)
{
    *document = NULL;
    if (read_document(stream, document))
        return true;
    g_propagate_error(error, g_steal_pointer(&stream->error));
    return false;
}

struct yaml_stream *yaml_stream_new(struct yaml_options options)
{
    struct yaml_stream *stream = g_new0(struct yaml_stream, 1);
    stream->options = options;
    if (!yaml_parser_initialize(&stream->parser))
        g_error("out of memory");
    if (options.rest)
        yaml_parser_set_input(&stream->parser, read_source, stream);
    else
        yaml_parser_set_input_string(&stream->parser, (const unsigned char *)(options.bytes ? options.bytes : ""),
                                     options.length);
    return stream;
}

void yaml_stream_free(struct yaml_stream *stream)
{
    if (!stream)
        return;
    yaml_event_delete(&stream->event);
    yaml_parser_delete(&stream->parser);
    g_clear_pointer(&stream->anchors, g_hash_table_unref);
    g_free(stream);
}

static cJSON *read_first(struct yaml_options options, GError **error)
{
    g_autoptr(yaml_stream) stream = yaml_stream_new(options);
    cJSON *document = NULL;
    if (!yaml_stream_next(stream, &document, error))
        return NULL;
    return document ? document : cJSON_CreateNull();
}

cJSON *yaml_read(const char *name, const char *bytes, size_t length, GError **error)
{
    return read_first((struct yaml_options){ .name = name, .bytes = bytes, .length = length }, error);
}

cJSON *yaml_read_file(const char *path, GError **error)
{
    g_autoptr(GString) text = input_read_file(path, error);
    if (!text)
        return NULL;
    return read_first(
        (struct yaml_options){ .name = path, .bytes = text->str, .length = text->len, .needs_real_spaces = true },
        error);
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
