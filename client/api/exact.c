#include "client/api/exact.h"

#include "client/text/yaml.h"

enum { MOST_EXACT_DIGITS = 15 };

/* After a control character, which makes YAML quote the string. No object can be expected to hold it. */
static const char *mark(void)
{
    static char *text;
    if (!text)
        text = g_uuid_string_random();
    return text;
}

cJSON *exact_parse(const char *text)
{
    g_autoptr(GString) marked = g_string_sized_new(strlen(text));
    bool in_string = false;
    for (const char *at = text; *at;) {
        size_t number = in_string ? 0 : strspn(at, "0123456789+-.eE");
        size_t length = number ? number : MAX(strcspn(at, in_string ? "\"\\" : "\"-0123456789"), 1);
        if (in_string && *at == '\\' && at[1])
            length = strncmp(at, "\\u0000", 6) == 0 ? 6 : 2;
        if (in_string && *at == '\\' && length == 6)
            g_string_append_printf(marked, "\\u0001%s", mark());
        else if (number > MOST_EXACT_DIGITS && strspn(at, "0123456789-") == number)
            g_string_append_printf(marked, "\"\\u0002%s%.*s\"", mark(), (int)number, at);
        else
            g_string_append_len(marked, at, (gssize)length);
        in_string ^= *at == '"';
        at += length;
    }
    return cJSON_Parse(marked->str);
}

char *exact_yaml(const cJSON *value)
{
    g_autofree char *yaml = yaml_write(value);
    if (!strstr(yaml, mark()))
        return g_steal_pointer(&yaml);
    g_autofree char *number = g_strdup_printf("\"\\\\x02%s(-?[0-9]+)\"", mark());
    g_autofree char *nul = g_strconcat("\\x01", mark(), NULL);
    g_autoptr(GRegex) numbers = g_regex_new(number, 0, 0, NULL);
    g_autofree char *with_numbers = g_regex_replace(numbers, yaml, -1, 0, "\\1", 0, NULL);
    g_auto(GStrv) pieces = g_strsplit(with_numbers, nul, -1);
    return g_strjoinv("\\0", pieces);
}
