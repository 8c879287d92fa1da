#include "model/forest/diagnostic.h"

#include "model/base/error.h"

#define CODE(symbol, name, level, flags) const struct code symbol = { name, level, flags };
#include "model/forest/code_table.h"
#undef CODE

static const struct code *const all_codes[] = {
#define CODE(symbol, name, level, flags) &(symbol),
#include "model/forest/code_table.h" /* NOLINT(readability-duplicate-include) */
#undef CODE
};

static const struct {
    const char *name, *glyph;
} levels[] = { [LEVEL_NOTE] = { "note", "·" }, [LEVEL_WARNING] = { "warning", "!" }, [LEVEL_ERROR] = { "error", "✗" } };

const char *level_name(enum level level)
{
    return levels[level].name;
}

const char *level_glyph(enum level level)
{
    return levels[level].glyph;
}

/* A code that the table lacks is made once, and lasts as long as the table's own. */
static const struct code *find_code(const char *name, enum level level)
{
    static GHashTable *by_name[G_N_ELEMENTS(levels)];
    if (!by_name[level]) {
        by_name[level] = g_hash_table_new(g_str_hash, g_str_equal);
        for (size_t i = 0; i < G_N_ELEMENTS(all_codes); i++)
            if (all_codes[i]->level == level)
                g_hash_table_insert(by_name[level], (void *)all_codes[i]->name, (void *)all_codes[i]);
    }
    struct code *code = g_hash_table_lookup(by_name[level], name);
    if (!code) {
        code = g_memdup2(&(struct code){ g_strdup(name), level, 0 }, sizeof *code);
        g_hash_table_insert(by_name[level], (void *)code->name, code);
    }
    return code;
}

const struct code *code_of_reason(const char *reason)
{
    return find_code(reason, LEVEL_ERROR);
}

const struct code *code_as_warning(const struct code *code)
{
    return find_code(code->name, LEVEL_WARNING);
}

static void diagnostic_free(void *data)
{
    struct diagnostic *diagnostic = data;
    g_free(diagnostic->message);
    g_free(diagnostic->summary);
    g_free(diagnostic->namespace);
    g_free(diagnostic->subject);
    g_free(diagnostic->file);
    g_free(diagnostic->advice);
    g_free(diagnostic->command);
    object_unref(diagnostic->object);
    g_free(diagnostic);
}

GPtrArray *diagnostics_new(void)
{
    return g_ptr_array_new_with_free_func(diagnostic_free);
}

struct diagnostic *diagnostics_add(GPtrArray *diagnostics, struct diagnostic diagnostic)
{
    const struct object *located = diagnostic.file ? NULL : diagnostic.object;
    struct diagnostic *added = g_memdup2(&diagnostic, sizeof diagnostic);
    added->namespace = g_strdup(diagnostic.namespace ? diagnostic.namespace : "");
    added->summary = g_strdup(diagnostic.summary);
    added->subject = g_strdup(diagnostic.subject);
    added->object = object_ref(diagnostic.object);
    added->file = g_strdup(located ? located->file : diagnostic.file);
    added->line = located ? located->line : diagnostic.line;
    added->affected = MAX(diagnostic.affected, 1);
    added->advice = g_strdup(diagnostic.advice);
    added->command = g_strdup(diagnostic.command);
    g_ptr_array_add(diagnostics, added);
    return added;
}

struct diagnostic *diagnostics_add_copy(GPtrArray *diagnostics, const struct diagnostic *diagnostic)
{
    struct diagnostic copy = *diagnostic;
    copy.message = g_strdup(diagnostic->message);
    return diagnostics_add(diagnostics, copy);
}

struct diagnostic *diagnostics_report(GPtrArray *diagnostics, const struct code *code, const char *subject,
                                      const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return diagnostics_add(diagnostics, (struct diagnostic){ code, message, .subject = (char *)subject });
}

struct diagnostic *diagnostic_on_file(GPtrArray *diagnostics, const struct code *code, const char *file, int line,
                                      const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return diagnostics_add(diagnostics, (struct diagnostic){ code, message, .file = (char *)file, .line = line });
}

struct diagnostic *diagnostic_on_object(GPtrArray *diagnostics, const struct code *code, const struct object *object,
                                        const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct diagnostic diagnostic = { code, g_strdup_vprintf(format, arguments), .object = (struct object *)object };
    va_end(arguments);
    if (object)
        diagnostic.namespace = (char *)(object->resource == &NAMESPACES ? object->name : object->namespace);
    return diagnostics_add(diagnostics, diagnostic);
}

void diagnostic_advise(struct diagnostic *diagnostic, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_replace(&diagnostic->advice, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

const char *diagnostic_fix_text(const struct diagnostic *diagnostic)
{
    return diagnostic->command ? diagnostic->command : diagnostic->advice;
}

char *diagnostic_place(const struct diagnostic *diagnostic)
{
    if (diagnostic->file && diagnostic->line)
        return g_strdup_printf("%s:%d", diagnostic->file, diagnostic->line);
    return g_strdup(diagnostic->file ? diagnostic->file : "");
}

char *diagnostic_sentence(const struct diagnostic *diagnostic)
{
    g_autofree char *place = diagnostic_place(diagnostic);
    const char *fix = diagnostic_fix_text(diagnostic);
    return g_strconcat(place, *place ? ": " : "", diagnostic->message, fix ? "; " : NULL, fix, NULL);
}

bool diagnostics_allow_reading(const GPtrArray *diagnostics, GError **error)
{
    g_autoptr(GString) lines = g_string_new(NULL);
    EACH_ITEM (const struct diagnostic, diagnostic, diagnostics) {
        if (!(diagnostic->code->flags & STOPS_READING))
            continue;
        g_autofree char *sentence = diagnostic_sentence(diagnostic);
        g_string_append_printf(lines, "%s%s", lines->len ? "\n" : "", sentence);
    }
    if (lines->len)
        g_set_error_literal(error, FORESTER_ERROR, ERROR_INPUT, lines->str);
    return lines->len == 0;
}
