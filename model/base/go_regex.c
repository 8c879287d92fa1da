/* GRegex is PCRE, which accepts much that Go refuses, and misreads a few things that Go accepts. */
#include "model/base/go_regex.h"

#include "model/base/error.h"

enum { MOST_REPEATS = 1000 };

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

static const char *escape_error(const char *at, bool in_class)
{
    if (g_ascii_isdigit(at[1]))
        return at[1] == '0' || (at[1] < '8' && at[2] >= '0' && at[2] < '8') ? NULL : "it has no backreferences";
    bool is_known = strchr(in_class ? "aftnrvxdDsSwWpP" : "aftnrvxdDsSwWpPAbBzQ", at[1]) != NULL;
    return g_ascii_isalpha(at[1]) && !is_known ? "an escape is not valid" : NULL;
}

/* The end of a repetition such as *, +? or {2,3}, or NULL if none starts here. */
static const char *repetition_end(const char *at, guint64 *count)
{
    char *end = (char *)at;
    if (*at == '{' && g_ascii_isdigit(at[1])) {
        *count = g_ascii_strtoull(at + 1, &end, 10);
        if (*end == ',' && g_ascii_isdigit(*++end))
            *count = g_ascii_strtoull(end, &end, 10);
        if (*end != '}')
            return NULL;
    } else if (!*at || !strchr("*+?", *at)) {
        return NULL;
    }
    return end + (end[1] == '?' ? 2 : 1);
}

/* Why Go refuses what starts here, outside a character class; or NULL. */
static const char *syntax_error(const char *at)
{
    if (*at == '\\')
        return escape_error(at, false);
    if (*at == '(' && g_regex_match_simple("^.\\?<?[=!]", at, G_REGEX_RAW, 0))
        return "it has no lookahead or lookbehind";
    if (g_str_has_prefix(at, "(*") ||
        (g_str_has_prefix(at, "(?") && !g_regex_match_simple("^..(P?<|[imsU-]*[:)])", at, G_REGEX_RAW, 0)))
        return "it has no such kind of group";
    guint64 count = 0;
    const char *end = repetition_end(at, &count);
    if (end && count > MOST_REPEATS)
        return "a repeat count is over 1000";
    return end && repetition_end(end, &count) ? "a repetition is repeated" : NULL;
}

/* Takes the text after the bracket. A dash after a set such as \w is a dash to Go, and a broken range to PCRE. */
static const char *translate_class(GString *out, const char *at, const char **why)
{
    g_string_append(out, *at == '^' ? "[^" : "[");
    at += *at == '^';
    bool follows_set = false;
    for (const char *first = at; *at && (*at != ']' || at == first);) {
        bool is_named = g_str_has_prefix(at, "[:") && strstr(at + 2, ":]");
        const char *end = *at == '\\' ? escape_end(at) : at + 1;
        if (*at == '\\' && !*why)
            *why = escape_error(at, true);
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

GRegex *go_regex_new(const char *pattern, GError **error)
{
    const char *why = NULL;
    g_autoptr(GString) out = g_string_new(NULL);
    for (const char *at = pattern; *at && !why;) {
        const char *end = *at == '\\' ? escape_end(at) : at + 1;
        why = syntax_error(at);
        if (*at == '[')
            end = translate_class(out, end, &why);
        else if (*at == '^' || *at == '$') /* Go lets these repeat, so that *.acme.io is valid after a ^ */
            g_string_append_printf(out, "(?:%c)", *at);
        else if (*at == '{' && !g_ascii_isdigit(at[1]))
            g_string_append(out, "\\{");
        else
            g_string_append_len(out, at, end - at);
        at = end;
    }
    GRegex *regex = why ? NULL : g_regex_new(out->str, G_REGEX_DOLLAR_ENDONLY | G_REGEX_RAW, 0, NULL);
    if (!regex)
        g_set_error_literal(error, FORESTER_ERROR, ERROR_INPUT, why ? why : "it is malformed");
    return regex;
}
