#include "client/text/input.h"

#include "model/base/error.h"

#include <errno.h>
#include <stdio.h>

bool input_fail(GError **error, const char *name, int line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (line)
        g_set_error(error, FORESTER_ERROR, ERROR_INPUT, "%s:%d: %s", name, line, cause);
    else
        g_set_error(error, FORESTER_ERROR, ERROR_INPUT, "%s: %s", name, cause);
    return false;
}

const char *input_cause(const GError *error, const char *name, int *line)
{
    char *cause = error->message;
    *line = 0;
    if (!g_str_has_prefix(cause, name) || cause[strlen(name)] != ':')
        return cause;
    cause += strlen(name) + 1;
    if (g_ascii_isdigit(*cause))
        *line = (int)g_ascii_strtoll(cause, &cause, 10);
    return cause + strspn(cause, ": ");
}

const char *input_find_invisible(const char *text, size_t length)
{
    for (size_t at = 0; at < length; at++) {
        if ((guchar)text[at] < 0xC2)
            continue;
        GUnicodeType type = g_unichar_type(g_utf8_get_char_validated(text + at, (gssize)(length - at)));
        if (type == G_UNICODE_SPACE_SEPARATOR || type == G_UNICODE_FORMAT)
            return text + at;
    }
    return NULL;
}

char *input_invisible_name(const char *character)
{
    gunichar code = g_utf8_get_char(character);
    return g_strdup_printf("%s (U+%04X)", code == 0xA0 ? "a no-break space" : "an invisible character", code);
}

GString *input_read_stream(const char *path, FILE *file, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    char chunk[BUFSIZ];
    while (text->len <= MAX_OBJECT_BYTES && !feof(file) && !ferror(file))
        g_string_append_len(text, chunk, (gssize)fread(chunk, 1, sizeof chunk, file));
    int failure = ferror(file) ? errno : 0;
    if (failure)
        input_fail(error, path, 0, "%s", g_strerror(failure));
    else if (text->len > MAX_OBJECT_BYTES)
        input_fail(error, path, 0, "the file is larger than the limit of %d MiB", MAX_OBJECT_MIB);
    else
        return g_steal_pointer(&text);
    return NULL;
}

GString *input_read_file(const char *path, GError **error)
{
    FILE *file = fopen(path, "re");
    if (!file) {
        input_fail(error, path, 0, "%s", g_strerror(errno));
        return NULL;
    }
    GString *text = input_read_stream(path, file, error);
    (void)fclose(file);
    return text;
}

size_t input_bom_length(const char *bytes, size_t length)
{
    size_t bom = strlen(INPUT_BOM);
    return length >= bom && memcmp(bytes, INPUT_BOM, bom) == 0 ? bom : 0;
}

static size_t skip_space(const char *bytes, size_t length, size_t at)
{
    while (at < length && g_ascii_isspace(bytes[at]))
        at++;
    return at;
}

bool input_starts_as_json(const char *bytes, size_t length)
{
    size_t brace = skip_space(bytes, length, input_bom_length(bytes, length));
    size_t next = skip_space(bytes, length, brace + 1);
    return next < length && bytes[brace] == '{' && (bytes[next] == '"' || bytes[next] == '}');
}
