#include "model/base/error.h"

bool usage_fail(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(FORESTER_ERROR, ERROR_INPUT, format, arguments));
    va_end(arguments);
    return false;
}
