#include "client/files/remarks.h"

#include "client/text/yaml.h"
#include "model/forest/error.h"

static void remark_free(void *data)
{
    struct remark *remark = data;
    g_free(remark->namespace);
    g_free(remark->message);
    g_free(remark->cure);
    g_free(remark->file);
    object_unref(remark->object);
    g_free(remark);
}

GPtrArray *remarks_new(void)
{
    return g_ptr_array_new_with_free_func(remark_free);
}

static struct remark *add(GPtrArray *remarks, struct remark remark)
{
    remark.affected = 1;
    remark.file = g_strdup(remark.file);
    remark.namespace = g_strdup(remark.namespace ? remark.namespace : "");
    struct remark *added = g_memdup2(&remark, sizeof remark);
    g_ptr_array_add(remarks, added);
    return added;
}

struct remark *remark_on_file(GPtrArray *remarks, enum remark_level level, const char *code, const char *file, int line,
                              const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return add(remarks, (struct remark){ level, code, .message = message, .file = (char *)file, .line = line });
}

struct remark *remark_on_object(GPtrArray *remarks, enum remark_level level, const char *code,
                                const struct object *object, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return add(remarks,
               (struct remark){ level, code, object->resource == &NAMESPACES ? object->name : object->namespace,
                                message, .file = object->file, .line = object->line, .object = object_ref(object) });
}

void remark_cure(struct remark *remark, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_replace(&remark->cure, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

struct remark *remark_at(struct remark *remark, const cJSON *field)
{
    if (yaml_line(field))
        remark->line = yaml_line(field);
    return remark;
}

const char *remark_level_name(enum remark_level level)
{
    static const char *const names[] = { "note", "warning", "error", "error" };
    return names[level];
}

char *remark_place(const struct remark *remark)
{
    if (remark->file && remark->line)
        return g_strdup_printf("%s:%d", remark->file, remark->line);
    return g_strdup(remark->file ? remark->file : "");
}

char *remark_sentence(const struct remark *remark)
{
    g_autofree char *place = remark_place(remark);
    return g_strconcat(place, *place ? ": " : "", remark->message, remark->cure ? "; " : NULL, remark->cure, NULL);
}

bool remarks_allow_reading(const GPtrArray *remarks, GError **error)
{
    g_autoptr(GString) lines = g_string_new(NULL);
    EACH_ITEM (const struct remark, remark, remarks) {
        if (remark->level != REMARK_BROKEN)
            continue;
        g_autofree char *sentence = remark_sentence(remark);
        g_string_append_printf(lines, "%s%s", lines->len ? "\n" : "", sentence);
    }
    if (lines->len)
        g_set_error_literal(error, FORESTER_ERROR, ERROR_INPUT, lines->str);
    return lines->len == 0;
}
