#include "client/text/yaml.h"

#include <yaml.h>

static int append_output(void *output, unsigned char *bytes, size_t length)
{
    g_string_append_len(output, (char *)bytes, (gssize)length);
    return true;
}

/* libyaml leaves these raw, though some reverse the text around them. They are always within double quotes here. */
static char *escape_format_characters(const GString *yaml)
{
    GString *escaped = g_string_sized_new(yaml->len);
    for (const char *at = yaml->str; *at; at = g_utf8_next_char(at)) {
        gunichar character = (guchar)*at < 0x80 ? (gunichar)*at : g_utf8_get_char(at);
        if (character < 0x80)
            g_string_append_c(escaped, *at);
        else if (g_unichar_type(character) == G_UNICODE_FORMAT)
            g_string_append_printf(escaped, character > 0xFFFF ? "\\U%08X" : "\\u%04X", character);
        else
            g_string_append_unichar(escaped, character);
    }
    return g_string_free(escaped, false);
}

/* Events come in a valid order and contain valid UTF-8, which leaves libyaml one way to fail. */
static void emit(yaml_emitter_t *emitter, yaml_event_t *event, bool initialized)
{
    if (!initialized || !yaml_emitter_emit(emitter, event))
        g_error("out of memory");
}

/* Other YAML readers also take 2024-01-31 for a date and 1:30 for a number. */
static bool needs_quotes(const char *text)
{
    double number = 0;
    return yaml_scalar_type(text, &number) != cJSON_String || same(text, "<<") || same(text, "=") ||
           (strchr("0123456789+-", *text) && text[strspn(text, "0123456789+-_:.TtZ ")] == '\0');
}

static bool needs_escapes(const GString *text)
{
    for (const char *at = text->str; at < text->str + text->len; at = g_utf8_next_char(at)) {
        GUnicodeType type = g_unichar_type(g_utf8_get_char(at));
        if (*at != '\n' && (type == G_UNICODE_CONTROL || type == G_UNICODE_FORMAT || type == G_UNICODE_LINE_SEPARATOR ||
                            type == G_UNICODE_PARAGRAPH_SEPARATOR))
            return true;
    }
    return false;
}

static void emit_scalar(yaml_emitter_t *emitter, const char *text, size_t length, yaml_scalar_style_t style)
{
    yaml_event_t event;
    emit(emitter, &event,
         yaml_scalar_event_initialize(&event, NULL, NULL, (const yaml_char_t *)text, (int)length, true, true, style));
}

/* Valid UTF-8, with real NULs. */
static GString *decode(const char *string)
{
    GString *text = g_string_new(NULL);
    for (const char *at = string;;) {
        const char *nul = strstr(at, ENCODED_NUL);
        g_autofree char *valid = g_utf8_make_valid(at, nul ? nul - at : -1);
        g_string_append(text, valid);
        if (!nul)
            return text;
        g_string_append_c(text, '\0');
        at = nul + strlen(ENCODED_NUL);
    }
}

/* The emitter itself adds quotes where the syntax does not allow the style that is asked for. */
static void emit_string(yaml_emitter_t *emitter, const char *string)
{
    g_autoptr(GString) text = decode(string);
    yaml_scalar_style_t unquoted = strchr(text->str, '\n') ? YAML_LITERAL_SCALAR_STYLE : YAML_PLAIN_SCALAR_STYLE;
    emit_scalar(emitter, text->str, text->len,
                needs_escapes(text) || needs_quotes(text->str) ? YAML_DOUBLE_QUOTED_SCALAR_STYLE : unquoted);
}

static void emit_value(yaml_emitter_t *emitter, const cJSON *value)
{
    yaml_event_t event;
    const cJSON *child = NULL;
    if (cJSON_IsObject(value)) {
        emit(emitter, &event, yaml_mapping_start_event_initialize(&event, NULL, NULL, true, YAML_BLOCK_MAPPING_STYLE));
        cJSON_ArrayForEach (child, value) {
            emit_string(emitter, child->string);
            emit_value(emitter, child);
        }
        emit(emitter, &event, yaml_mapping_end_event_initialize(&event));
    } else if (cJSON_IsArray(value)) {
        emit(emitter, &event,
             yaml_sequence_start_event_initialize(&event, NULL, NULL, true, YAML_BLOCK_SEQUENCE_STYLE));
        cJSON_ArrayForEach (child, value)
            emit_value(emitter, child);
        emit(emitter, &event, yaml_sequence_end_event_initialize(&event));
    } else if (cJSON_IsString(value)) {
        emit_string(emitter, value->valuestring);
    } else {
        g_autofree char *text = yaml_scalar_format(value);
        emit_scalar(emitter, text, strlen(text), YAML_PLAIN_SCALAR_STYLE);
    }
}

char *yaml_write(const cJSON *value)
{
    g_autoptr(GString) output = g_string_new(NULL);
    yaml_emitter_t emitter;
    if (!yaml_emitter_initialize(&emitter))
        g_error("out of memory");
    yaml_emitter_set_output(&emitter, append_output, output);
    yaml_emitter_set_unicode(&emitter, true);
    yaml_emitter_set_width(&emitter, -1);

    /* The stream is never ended, so that no "..." follows and callers can append to the text. */
    yaml_event_t event;
    emit(&emitter, &event, yaml_stream_start_event_initialize(&event, YAML_UTF8_ENCODING));
    emit(&emitter, &event, yaml_document_start_event_initialize(&event, NULL, NULL, NULL, true));
    emit_value(&emitter, value);
    emit(&emitter, &event, yaml_document_end_event_initialize(&event, true));
    yaml_emitter_delete(&emitter);
    return escape_format_characters(output);
}
