#include "client/text/input.h"

#include "model/base/error.h"

#include <errno.h>
#include <stdio.h>

typedef struct {
    int line;
    char *cause;
} InputErrorPrivate;

static void input_error_private_init(InputErrorPrivate *parts)
{
    *parts = (InputErrorPrivate){ 0 };
}

static void input_error_private_copy(const InputErrorPrivate *parts, InputErrorPrivate *copy)
{
    *copy = (InputErrorPrivate){ parts->line, g_strdup(parts->cause) };
}

static void input_error_private_clear(InputErrorPrivate *parts)
{
    g_free(parts->cause);
}

GQuark input_error_quark(void);
G_DEFINE_EXTENDED_ERROR(InputError, input_error)

bool input_fail(GError **error, const char *name, int line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    GError *failure = line ? g_error_new(input_error_quark(), ERROR_INPUT, "%s:%d: %s", name, line, cause)
                           : g_error_new(input_error_quark(), ERROR_INPUT, "%s: %s", name, cause);
    *input_error_get_private(failure) = (InputErrorPrivate){ line, cause };
    g_propagate_error(error, failure);
    return false;
}

int input_error_line(const GError *error)
{
    return input_error_get_private(error)->line;
}

const char *input_error_cause(const GError *error)
{
    return input_error_get_private(error)->cause;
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

bool input_read_part(const char *name, FILE *file, char *buffer, size_t size, size_t *length, size_t *total,
                     GError **error)
{
    *length = feof(file) ? 0 : fread(buffer, 1, size, file);
    *total += *length;
    if (ferror(file))
        return input_fail(error, name, 0, "%s", g_strerror(errno));
    return *total <= (size_t)MAX_FILE_MIB * MEBIBYTE ||
           input_fail(error, name, 0, "the file is larger than the limit of %d MiB", MAX_FILE_MIB);
}

bool input_is_invisible(const char *character)
{
    GUnicodeType type = g_unichar_type(g_utf8_get_char_validated(character, -1));
    return *character != ' ' && (type == G_UNICODE_SPACE_SEPARATOR || type == G_UNICODE_FORMAT);
}

const char *input_find_false_space(const char *text, size_t length)
{
    bool needs_space = true;
    for (const char *at = text; at < text + length; at++) {
        if (needs_space && (guchar)*at > 0x7f && g_utf8_next_char(at) <= text + length && input_is_invisible(at))
            return at;
        if (*at != ' ')
            needs_space = *at == '\n' || *at == ':' || *at == '-';
    }
    return NULL;
}

char *input_character_name(const char *character)
{
    gunichar code = g_utf8_get_char(character);
    const char *name = code == 0xFEFF ? "a byte order mark" : "an invisible character";
    return g_strdup_printf("%s (U+%04X)", code == 0xA0 ? "a no-break space" : name, code);
}
