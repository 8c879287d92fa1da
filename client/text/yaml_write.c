#include "client/text/yaml.h"

#include "client/text/yaml_scalar.h"

#include <yaml.h>

static int append_output(void *output, unsigned char *bytes, size_t length)
{
    g_string_append_len(output, (char *)bytes, (gssize)length);
    return true;
}

/* Events come in a valid order and hold valid UTF-8, which leaves libyaml one way to fail. */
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

static bool needs_escapes(const char *text)
{
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        GUnicodeType type = g_unichar_type(g_utf8_get_char(at));
        if (*at != '\n' &&
            (type == G_UNICODE_CONTROL || type == G_UNICODE_LINE_SEPARATOR || type == G_UNICODE_PARAGRAPH_SEPARATOR))
            return true;
    }
    return false;
}

static void emit_scalar(yaml_emitter_t *emitter, const char *text, yaml_scalar_style_t style)
{
    yaml_event_t event;
    emit(emitter, &event,
         yaml_scalar_event_initialize(&event, NULL, NULL, (const yaml_char_t *)text, -1, true, true, style));
}

/* The emitter itself adds quotes where the syntax does not allow the style that is asked for. */
static void emit_string(yaml_emitter_t *emitter, const char *string)
{
    g_autofree char *text = g_utf8_make_valid(string, -1);
    if (needs_quotes(text) || needs_escapes(text))
        emit_scalar(emitter, text, YAML_DOUBLE_QUOTED_SCALAR_STYLE);
    else
        emit_scalar(emitter, text, strchr(text, '\n') ? YAML_LITERAL_SCALAR_STYLE : YAML_PLAIN_SCALAR_STYLE);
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
        emit_scalar(emitter, text, YAML_PLAIN_SCALAR_STYLE);
    }
}

char *yaml_write(const cJSON *value)
{
    GString *output = g_string_new(NULL);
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
    return g_string_free(output, false);
}
