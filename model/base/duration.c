#include "model/base/duration.h"

#include "model/base/base.h"

double duration_seconds(const char *text)
{
    static const struct {
        const char *suffix;
        double seconds;
    } units[] = { { "ms", 0.001 }, { "s", 1 },      { "m", 60 },      { "h", 3600 },
                  { "d", 86400 },  { "w", 604800 }, { "y", 31536000 } };
    double total = 0;
    const char *at = text;
    do {
        char *end = NULL;
        double amount = g_ascii_strtod(at, &end);
        size_t unit = 0;
        while (unit < G_N_ELEMENTS(units) && !g_str_has_prefix(end, units[unit].suffix))
            unit++;
        if (!g_ascii_isdigit(*at) || end != at + strspn(at, "0123456789.") || unit == G_N_ELEMENTS(units))
            return -1;
        total += amount * units[unit].seconds;
        at = end + strlen(units[unit].suffix);
    } while (*at);
    return total;
}
