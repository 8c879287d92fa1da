#include "model/hnc/finding.h"

const char *level_name(enum level level)
{
    return level == LEVEL_ERROR ? "error" : "warning";
}

static void finding_free(void *data)
{
    struct finding *finding = data;
    g_free(finding->message);
    g_free(finding->subject);
    g_free(finding);
}

GPtrArray *findings_new(void)
{
    return g_ptr_array_new_with_free_func(finding_free);
}

struct finding *findings_add(GPtrArray *findings, enum level level, const char *code, const char *subject,
                             char *message)
{
    struct finding *finding = g_new(struct finding, 1);
    *finding = (struct finding){ .level = level, .code = code, .message = message, .subject = g_strdup(subject) };
    g_ptr_array_add(findings, finding);
    return finding;
}

void findings_refuse(GPtrArray *findings, const char *code, const char *subject, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    findings_add(findings, LEVEL_ERROR, code, subject, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}
