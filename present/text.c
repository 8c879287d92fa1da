#include "present/text.h"

#include "model/base/matching.h"

static enum repertoire current_repertoire;

static const struct {
    gunichar glyph;
    const char *plain;
} plain_glyphs[] = {
    { U'─', "-" }, { U'│', "|" }, { U'├', "|" }, { U'└', "`" }, { U'┌', "+" },  { U'┐', "+" },  { U'┘', "+" },
    { U'┤', "+" }, { U'▾', "v" }, { U'▸', ">" }, { U'›', ">" }, { U'·', "-" },  { U'●', "*" },  { U'○', "o" },
    { U'✓', "+" }, { U'✗', "x" }, { U'↳', ">" }, { U'−', "-" }, { U'→', "->" }, { U'←', "<-" }, { U'…', "~" },
    { U'■', "#" }, { U'◆', "*" }, { U'↑', "^" }, { U'↓', "v" }, { U'‹', "<" },  { U'┃', "#" },
};

void text_set_repertoire(enum repertoire repertoire)
{
    current_repertoire = repertoire;
}

static void append_beyond_ascii(GString *clean, gunichar character)
{
    for (size_t i = 0; i < G_N_ELEMENTS(plain_glyphs) && current_repertoire != REPERTOIRE_UNICODE; i++) {
        if (plain_glyphs[i].glyph == character) {
            g_string_append(clean, plain_glyphs[i].plain);
            return;
        }
    }
    /* Format characters can reverse the text around them, and separators break the line. */
    GUnicodeType type = g_unichar_type(character);
    bool harmless =
        g_unichar_isprint(character) && type != G_UNICODE_LINE_SEPARATOR && type != G_UNICODE_PARAGRAPH_SEPARATOR;
    if (harmless && current_repertoire != REPERTOIRE_ASCII)
        g_string_append_unichar(clean, character);
    else
        g_string_append_printf(clean, character > 0xffff ? "\\U%08x" : "\\u%04x", character);
}

char *text_clean(const char *text)
{
    size_t plain = 0;
    while (g_ascii_isprint(text[plain]))
        plain++;
    if (!text[plain])
        return g_strndup(text, plain);
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *clean = g_string_sized_new(strlen(valid));
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        if (g_ascii_isprint(*at))
            g_string_append_c(clean, *at);
        else if (*at == '\n' || *at == '\t')
            g_string_append(clean, *at == '\n' ? "\\n" : "\\t");
        else if ((guchar)*at < 0x80)
            g_string_append_printf(clean, "\\x%02x", *at);
        else
            append_beyond_ascii(clean, g_utf8_get_char(at));
    }
    return g_string_free(clean, false);
}

int text_character_width(const char *at)
{
    if ((guchar)*at < 0x80)
        return 1;
    gunichar character = g_utf8_get_char(at);
    return g_unichar_iszerowidth(character) ? 0 : 1 + g_unichar_iswide(character);
}

int text_width(const char *text)
{
    int width = 0;
    for (const char *at = text; *at; at = g_utf8_next_char(at))
        width += text_character_width(at);
    return width;
}

size_t text_fitting(const char *text, int cells)
{
    const char *at = text;
    while (*at && (cells -= text_character_width(at)) >= 0)
        at = g_utf8_next_char(at);
    return (size_t)(at - text);
}

char *text_abridge(const char *text, int cells)
{
    g_autofree char *clean = text_clean(text);
    int excess = text_width(clean) - cells;
    if (excess <= 0 || cells < 4)
        return g_steal_pointer(&clean);
    int head = (cells - 1) / 3;
    g_autofree char *ellipsis = text_clean("…");
    return g_strdup_printf("%.*s%s%s", (int)text_fitting(clean, head), clean, ellipsis,
                           clean + text_fitting(clean, head + excess + 1));
}

char *text_shorten(const char *text, int cells)
{
    g_autofree char *clean = text_clean(text);
    if (text_width(clean) <= cells)
        return g_steal_pointer(&clean);
    g_autofree char *ellipsis = text_clean("…");
    size_t length = text_fitting(clean, MAX(cells - text_width(ellipsis), 0));
    const char *space = g_strrstr_len(clean, (gssize)length + 1, " ");
    clean[space && (size_t)(space - clean) > length / 2 ? (size_t)(space - clean) : length] = '\0';
    return g_strconcat(clean, ellipsis, NULL);
}

char *text_duration(gint64 seconds)
{
    if (seconds < 120)
        return g_strdup_printf("%ds", (int)MAX(seconds, 0));
    return seconds < 7200 ? g_strdup_printf("%dm", (int)(seconds / 60)) : g_strdup_printf("%dh", (int)(seconds / 3600));
}

/* The whole name beats its beginning, then the beginning of a word, any part, and scattered letters; then the shorter
 * name wins. */
int text_match_score(const char *pattern, const char *text)
{
    int brevity = 999 - (int)MIN(strlen(text), 999);
    const char *part = find_ignoring_case(text, pattern);
    if (part == text)
        return 4000 + brevity;
    if (part)
        return (part[-1] == '-' ? 3000 : UNBROKEN_MATCH) + brevity;
    int lead = common_prefix_ignoring_case(text, pattern);
    for (const char *at = text; *at && *pattern; at++)
        pattern += alike_ignoring_case(*at, *pattern);
    return *pattern ? -1 : 100 * MIN(lead, 9) + MAX(brevity - 900, 0);
}
