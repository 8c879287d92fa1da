/* The scan follows only strings and brackets, copying the bytes it passes; cJSON judges the rest of the syntax.
 * `text` contains the outer object so far and, while in its items, the current item after that. */
#include "client/text/splitter.h"

#include "client/text/input.h"
#include "client/text/json.h"
#include "model/base/error.h"

enum {
    SLICE_BYTES = 16 * 1024, /* scanned between checks of the size limit */
    ITEMS_DEPTH = 2,
};

enum key { KEY_OTHER, KEY_ITEMS, KEY_METADATA };

struct splitter {
    enum splitter_shape shape;
    splitter_item deliver;
    void *data;
    struct json_arena *arena;
    int line, error_line;
    const char *yaml_start;

    char *text;
    size_t length, capacity;
    size_t values; /* about how many the text contains */
    bool in_string, escaped;
    bool plain_ascii;                  /* no string in the text has an escape or a byte above 127 */
    size_t string_start, string_end;   /* of the last string, quotes included */
    enum key key;                      /* of the value that comes next */
    int depth;                         /* brackets open */
    bool in_metadata[MAX_NESTING + 1]; /* by depth */

    int cut_depth; /* of the metadata whose managedFields is being skipped, or 0 */
    int cut_line;
    size_t cut_start, values_before_cut;

    int object_line, item_line;
    size_t item_start, values_before_items;
    bool item_expected; /* after a comma */
    cJSON *list;        /* while in its items */
    cJSON *finished_list;
};

G_GNUC_PRINTF(3, 4) static bool fail(struct splitter *self, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(FORESTER_ERROR, ERROR_INPUT, format, arguments));
    va_end(arguments);
    self->error_line = self->line;
    return false;
}

static bool check_size(struct splitter *self, GError **error)
{
    return self->length + self->values * VALUE_BYTES <= MAX_OBJECT_BYTES ||
           fail(self, error, "an object is larger than the limit of %d MiB", MAX_OBJECT_MIB);
}

/* Parses the text from `start` on, which ends on the present line. */
static cJSON *parse(struct splitter *self, size_t start, GError **error)
{
    if (!check_size(self, error))
        return NULL;
    self->text[self->length] = '\0';
    const char *text = self->text + start;
    size_t length = self->length - start;
    g_autofree char *repaired = self->plain_ascii ? NULL : json_repair_text(text, length);
    if (repaired) {
        text = repaired;
        length = strlen(repaired);
    }

    const char *error_at = NULL;
    cJSON *value = json_arena_parse(self->arena, text, length, self->shape == SPLIT_FILE, &error_at);
    if (!value) {
        fail(self, error, "invalid JSON: look for a missing or extra comma, quote or bracket");
        for (; error_at < text + length; error_at++)
            self->error_line -= *error_at == '\n';
    } else if (self->shape == SPLIT_FILE) {
        json_keep_last_keys_throughout(value, NULL);
    }
    return value;
}

static bool is_space(char byte)
{
    return byte == ' ' || byte == '\n' || byte == '\t' || byte == '\r';
}

static bool begin_object(struct splitter *self, char byte, GError **error)
{
    if (self->finished_list)
        return fail(self, error, "invalid JSON: there is more text after the list");
    if (byte != '{')
        return fail(self, error, "expected a JSON object, but found %s", byte == '<' ? "HTML" : "other text");
    self->object_line = self->line;
    self->length = self->values = self->item_start = self->string_start = self->string_end = 0;
    self->plain_ascii = true;
    return true;
}

static bool end_object(struct splitter *self, GError **error)
{
    const cJSON *object = parse(self, 0, error);
    if (!object)
        return false;
    if (self->shape != SPLIT_LIST)
        return self->deliver(object, self->object_line, self->data, error);

    self->finished_list = cJSON_Duplicate(object, true);
    cJSON_DeleteItemFromObjectCaseSensitive(self->finished_list, "items");
    cJSON_DeleteItemFromObjectCaseSensitive(self->finished_list, "rows");
    return true;
}

static bool begin_items(struct splitter *self, GError **error)
{
    self->item_start = self->length;
    self->text[self->length++] = ']';
    self->text[self->length++] = '}';
    self->list = cJSON_Duplicate(parse(self, 0, error), true);
    self->length = self->item_start;
    self->values_before_items = self->values;
    self->item_line = self->line;
    self->item_expected = false;
    return self->list;
}

/* `byte` is the comma or bracket after the item. */
static bool end_item(struct splitter *self, char byte, GError **error)
{
    size_t start = self->item_start;
    int line = self->item_line;
    for (; start < self->length && is_space(self->text[start]); start++)
        line += self->text[start] == '\n';

    if (start < self->length || byte == ',' || self->item_expected) {
        const cJSON *item = parse(self, start, error);
        if (!item)
            return false;
        if (self->shape == SPLIT_LIST && !cJSON_IsObject(item))
            return fail(self, error, "an item of the list is not an object");
        if (!self->deliver(item, line, self->data, error))
            return false;
    }
    self->length = self->item_start;
    self->values = self->values_before_items;
    self->item_line = self->line;
    self->item_expected = true;
    /* After the last item the text is the list's again, which may have any characters. */
    self->plain_ascii = byte == ',';
    if (byte != ',')
        g_clear_pointer(&self->list, cJSON_Delete);
    return true;
}

static bool last_string_is(const struct splitter *self, const char *quoted)
{
    return self->string_end - self->string_start == strlen(quoted) &&
           memcmp(self->text + self->string_start, quoted, strlen(quoted)) == 0;
}

static void note_key(struct splitter *self)
{
    if (self->cut_depth)
        return;
    if (last_string_is(self, "\"metadata\"")) {
        self->key = KEY_METADATA;
    } else if (self->depth == 1 && self->shape != SPLIT_STREAM) {
        if (last_string_is(self, "\"items\"") || (self->shape == SPLIT_LIST && last_string_is(self, "\"rows\"")))
            self->key = KEY_ITEMS;
    } else if (self->in_metadata[self->depth] && last_string_is(self, "\"managedFields\"")) {
        self->cut_depth = self->depth;
        self->cut_start = self->string_start;
        self->cut_line = self->line;
        self->values_before_cut = self->values;
    }
}

/* Takes managedFields, up to 45% of an object, and one comma out of the text. Its line breaks stay. */
static void end_cut(struct splitter *self, char byte)
{
    size_t before = self->cut_start - 1;
    while (is_space(self->text[before]))
        before--;
    if (byte != ',' && self->text[before] == ',')
        self->text[before] = ' ';
    self->length = self->cut_start;
    for (int line = self->cut_line; line < self->line; line++)
        self->text[self->length++] = '\n';
    self->values = self->values_before_cut;
    self->cut_depth = 0;
}

static bool open_bracket(struct splitter *self, char byte, GError **error)
{
    if (self->depth == MAX_NESTING)
        return fail(self, error, "nested deeper than the limit of %d levels", MAX_NESTING);
    enum key key = self->key;
    self->key = KEY_OTHER;
    self->values++;
    self->in_metadata[++self->depth] = key == KEY_METADATA && byte == '{';
    self->text[self->length++] = byte;
    return key != KEY_ITEMS || byte != '[' || begin_items(self, error);
}

/* `byte` is a comma or a closing bracket. */
static bool end_value(struct splitter *self, char byte, GError **error)
{
    bool ends_cut = self->depth == self->cut_depth;
    bool ends_item = self->depth == ITEMS_DEPTH && self->list;
    if (ends_cut)
        end_cut(self, byte);
    if (ends_item && !end_item(self, byte, error))
        return false;
    self->key = KEY_OTHER;
    self->string_start = self->string_end = 0;
    if (byte == ',' && (ends_cut || ends_item))
        return true;

    self->text[self->length++] = byte;
    if (byte == ',') {
        self->values++;
        return true;
    }
    if (--self->depth > 0)
        return true;
    self->item_start = 0;
    return end_object(self, error);
}

static const bool string_stops[256] = { ['"'] = true, ['\\'] = true, ['\n'] = true };

/* Skips the inside of managedFields without copying it, up to the first byte that the main loop must handle. */
static const char *pass_cut(struct splitter *self, const char *at, const char *end)
{
    int depth = self->depth;
    for (; at < end && *at != '\n'; at++) {
        if (*at == '"') {
            const char *close = at + 1;
            while (close < end && !string_stops[(unsigned char)*close])
                close++;
            if (close == end || *close != '"')
                break;
            at = close;
        } else if (*at == '{' || *at == '[') {
            if (depth == MAX_NESTING)
                break;
            depth++;
        } else if (*at == '}' || *at == ']') {
            if (depth == self->cut_depth + 1)
                break;
            depth--;
        }
    }
    self->depth = depth;
    return at;
}

/* Copies up to the closing quote, and returns where it stopped: at `end`, after the quote, or on a line break. */
static const char *scan_string(struct splitter *self, const char *at, const char *end)
{
    char *out = self->text + self->length;
    unsigned bits = 0;
    while (at < end && *at != '\n') {
        char byte = *out++ = *at++;
        bits |= (unsigned char)byte;
        if (self->escaped) {
            self->escaped = false;
        } else if (byte == '"') {
            self->in_string = false;
            break;
        } else if (byte == '\\') {
            self->escaped = true;
            self->plain_ascii = false;
            continue;
        }
        for (; at < end && !string_stops[(unsigned char)(byte = *at)]; at++) {
            bits |= (unsigned char)byte;
            *out++ = byte;
        }
    }
    if (bits > 127)
        self->plain_ascii = false;
    self->string_end = self->length = (size_t)(out - self->text);
    return at;
}

static bool scan_structure(struct splitter *self, char byte, GError **error)
{
    switch (byte) {
    case '{':
    case '[':
        return open_bracket(self, byte, error);
    case ',':
    case '}':
    case ']':
        return end_value(self, byte, error);
    case '"':
        self->in_string = true;
        self->string_start = self->length;
        break;
    case ':':
        note_key(self);
        break;
    case '\n':
        self->line++;
        break;
    default:
        break;
    }
    self->text[self->length++] = byte;
    return true;
}

static bool scan(struct splitter *self, const char *at, const char *end, GError **error)
{
    while (at < end) {
        if (self->cut_depth && self->depth > self->cut_depth && !self->in_string &&
            (at = pass_cut(self, at, end)) == end)
            break;
        if (self->in_string) {
            at = scan_string(self, at, end);
            if (self->in_string && at < end)
                return fail(self, error, "invalid JSON: a string has no closing quote");
        } else if (self->depth == 0 && is_space(*at)) {
            self->line += *at++ == '\n';
        } else if (self->depth == 0 && self->shape == SPLIT_FILE && (*at == '-' || *at == '#')) {
            self->yaml_start = at;
            break;
        } else if ((self->depth == 0 && !begin_object(self, *at, error)) || !scan_structure(self, *at++, error)) {
            return false;
        }
    }
    return check_size(self, error);
}

bool splitter_feed(struct splitter *self, const char *bytes, size_t length, GError **error)
{
    for (size_t done = 0, slice = 0; done < length && !self->yaml_start; done += slice) {
        slice = MIN(length - done, SLICE_BYTES);
        size_t needed = self->length + slice + sizeof "]}";
        if (needed > self->capacity) {
            self->capacity = 2 * needed;
            self->text = g_realloc(self->text, self->capacity);
        }
        if (!scan(self, bytes + done, bytes + done + slice, error))
            return false;
    }
    return true;
}

cJSON *splitter_finish(struct splitter *self, GError **error)
{
    if (self->depth > 0)
        fail(self, error, "the JSON stops in the middle of an object");
    else if (self->shape != SPLIT_LIST)
        return cJSON_CreateObject();
    else if (!self->finished_list)
        fail(self, error, "expected a JSON object, but found nothing");
    else
        return g_steal_pointer(&self->finished_list);
    return NULL;
}

const cJSON *splitter_list(const struct splitter *self)
{
    return self->list;
}

const char *splitter_text(const struct splitter *self)
{
    const char *text = self->text + self->item_start;
    return text + strspn(text, " \t\r\n");
}

const char *splitter_yaml_start(const struct splitter *self, int *line)
{
    *line = self->line;
    return self->yaml_start;
}

int splitter_error_line(const struct splitter *self)
{
    return self->error_line;
}

struct splitter *splitter_new(enum splitter_shape shape, splitter_item deliver, void *data)
{
    struct splitter *self = g_new(struct splitter, 1);
    *self = (struct splitter){ .shape = shape, .deliver = deliver, .data = data, .arena = json_arena_new(), .line = 1 };
    return self;
}

void splitter_free(struct splitter *self)
{
    if (!self)
        return;
    json_arena_free(self->arena);
    cJSON_Delete(self->list);
    cJSON_Delete(self->finished_list);
    g_free(self->text);
    g_free(self);
}
