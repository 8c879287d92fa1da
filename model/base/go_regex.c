/* GRegex is PCRE, which refuses or misreads a few things that Go accepts. Those are respelt here. */
#include "model/base/go_regex.h"

static const char *past(const char *text, const char *end)
{
    const char *found = strstr(text, end);
    return found ? found + strlen(end) : text + strlen(text);
}

static const char *escape_end(const char *at)
{
    if (!at[1])
        return at + 1;
    if (at[1] == 'Q')
        return past(at, "\\E");
    if (strchr("pPx", at[1]) && at[2] == '{')
        return past(at, "}");
    return strchr("pP", at[1]) && at[2] ? at + 3 : at + 2;
}

/* Takes the text after the bracket. A dash after a set such as \w is a dash to Go, and a broken range to PCRE. */
static const char *respell_class(GString *out, const char *at)
{
    g_string_append(out, *at == '^' ? "[^" : "[");
    at += *at == '^';
    bool follows_set = false;
    for (const char *first = at; *at && (*at != ']' || at == first);) {
        bool is_named = g_str_has_prefix(at, "[:") && strstr(at + 2, ":]");
        const char *end = *at == '\\' ? escape_end(at) : at + 1;
        if (is_named)
            end = past(at + 2, ":]");
        else if (strchr("[].:=", *at) || (*at == '-' && follows_set))
            g_string_append_c(out, '\\');
        g_string_append_len(out, at, end - at);
        follows_set = is_named || (*at == '\\' && at[1] && strchr("dDsSwWpP", at[1]));
        at = end;
    }
    return at;
}

GRegex *go_regex_new(const char *pattern)
{
    g_autoptr(GString) out = g_string_new(NULL);
    for (const char *at = pattern; *at;) {
        const char *end = *at == '\\' ? escape_end(at) : at + 1;
        if (*at == '[')
            end = respell_class(out, end);
        else if (*at == '^' || *at == '$') /* Go lets these repeat, so that *.acme.io is valid after a ^ */
            g_string_append_printf(out, "(?:%c)", *at);
        else if (*at == '{' && !g_ascii_isdigit(at[1]))
            g_string_append(out, "\\{");
        else
            g_string_append_len(out, at, end - at);
        at = end;
    }
    return g_regex_new(out->str, G_REGEX_DOLLAR_ENDONLY | G_REGEX_RAW, 0, NULL);
}
