#include "client/text/yaml_scalar.h"

#include <math.h>
#include <stdlib.h>

#define TAG(name) "tag:yaml.org,2002:" name
#define DIGITS "0123456789"

static const struct word {
    int type;
    double number;
    const char *spellings[12];
} words[] = {
    { cJSON_NULL, 0, { "", "~", "null", "Null", "NULL" } },
    { cJSON_True, 0, { "y", "Y", "yes", "Yes", "YES", "true", "True", "TRUE", "on", "On", "ON" } },
    { cJSON_False, 0, { "n", "N", "no", "No", "NO", "false", "False", "FALSE", "off", "Off", "OFF" } },
    { cJSON_Number, NAN, { ".nan", ".NaN", ".NAN" } },
    { cJSON_Number, INFINITY, { ".inf", ".Inf", ".INF", "+.inf", "+.Inf", "+.INF" } },
    { cJSON_Number, -INFINITY, { "-.inf", "-.Inf", "-.INF" } },
};

static const struct word *find_word(const char *text)
{
    if (strlen(text) > strlen("false"))
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        for (const char *const *spelling = words[i].spellings; *spelling; spelling++)
            if (**spelling == *text && same(*spelling, text))
                return &words[i];
    return NULL;
}

/* Go's syntax: 0x1F, 0b11, 0o17, and 017 for octal too. */
static bool parse_magnitude(const char *text, guint64 *magnitude)
{
    const char *digits = text + (*text == '-' || *text == '+');
    guint base = 10;
    if (digits[0] == '0' && digits[1]) {
        char marker = g_ascii_tolower(digits[1]);
        base = marker == 'x' ? 16 : marker == 'b' ? 2 : 8;
        digits += strchr("xbo", marker) ? 2 : 1;
    }
    return g_ascii_string_to_unsigned(digits, base, 0, G_MAXUINT64, magnitude, NULL);
}

static bool parse_float(const char *text, double *number)
{
    char *end = NULL;
    *number = g_ascii_strtod(text, &end);
    return text[strspn(text, DIGITS "+-.eE")] == '\0' && end != text && *end == '\0' && isfinite(*number);
}

static char *without_underscores(const char *text)
{
    GString *bare = g_string_new(NULL);
    for (const char *at = text; *at; at++)
        if (*at != '_')
            g_string_append_c(bare, *at);
    return g_string_free(bare, false);
}

static bool parse_number(const char *text, double *number)
{
    if (!strchr(DIGITS "+-.", *text))
        return false;
    g_autofree char *bare = without_underscores(text);
    guint64 magnitude = 0;
    if (!parse_magnitude(bare, &magnitude))
        return parse_float(bare, number);
    *number = *bare == '-' ? 0 - (double)magnitude : (double)magnitude;
    return true;
}

int yaml_scalar_type(const char *text, double *number)
{
    const struct word *word = find_word(text);
    if (!word)
        return parse_number(text, number) ? cJSON_Number : cJSON_String;
    *number = word->number;
    return word->type;
}

/* The types that a tag allows, or 0 for one that makes text, as !!str and all unknown tags do. */
static int tag_types(const char *tag)
{
    if (same(tag, TAG("null")))
        return cJSON_NULL;
    if (same(tag, TAG("bool")))
        return cJSON_True | cJSON_False;
    return same(tag, TAG("int")) || same(tag, TAG("float")) ? cJSON_Number : 0;
}

static cJSON *string_new(const char *text, size_t length)
{
    if (strlen(text) == length)
        return cJSON_CreateString(text);
    g_autoptr(GString) whole = g_string_new(text);
    for (const char *at = text + strlen(text); at < text + length; at += 1 + strlen(at + 1))
        g_string_append(g_string_append(whole, ENCODED_NUL), at + 1);
    return cJSON_CreateString(whole->str);
}

static cJSON *binary_new(const char *base64)
{
    gsize length = 0;
    g_autofree char *bytes = (char *)g_base64_decode(base64, &length);
    g_autofree char *valid = g_utf8_make_valid(length ? bytes : "", (gssize)length);
    return cJSON_CreateString(valid);
}

cJSON *yaml_scalar_new(const char *text, size_t length, const char *tag, bool quoted)
{
    if (same(tag, TAG("binary")))
        return binary_new(text);
    int allowed = tag_types(tag);
    double number = 0;
    int type = allowed || (!tag && !quoted) ? yaml_scalar_type(text, &number) : cJSON_String;
    if (allowed && !(type & allowed))
        return NULL;
    if (type == cJSON_String)
        return string_new(text, length);
    if (type == cJSON_NULL)
        return cJSON_CreateNull();

    cJSON *node = type == cJSON_Number ? cJSON_CreateNumber(number) : cJSON_CreateBool(type == cJSON_True);
    yaml_set_spelling(node, text, strlen(text));
    return node;
}

char *yaml_scalar_format(const cJSON *scalar)
{
    if (!cJSON_IsNumber(scalar))
        return g_strdup(cJSON_IsTrue(scalar) ? "true" : cJSON_IsFalse(scalar) ? "false" : "null");
    double number = scalar->valuedouble;
    if (!isfinite(number))
        return g_strdup(isnan(number) ? ".nan" : number < 0 ? "-.inf" : ".inf");

    g_autofree char *written =
        fabs(number) >= LONG_INTEGER && yaml_spelling(scalar) ? without_underscores(yaml_spelling(scalar)) : NULL;
    guint64 magnitude = 0;
    if (written && parse_magnitude(written, &magnitude))
        return g_strdup_printf("%s%" G_GUINT64_FORMAT, number < 0 ? "-" : "", magnitude);

    char text[G_ASCII_DTOSTR_BUF_SIZE];
    if (g_ascii_strtod(g_ascii_formatd(text, sizeof text, "%.15g", number), NULL) != number)
        g_ascii_dtostr(text, sizeof text, number);
    return g_strdup(text);
}

/* A node's line and spelling go in a field that its type leaves unused, so cJSON copies and frees it with the node:
 * numbers and booleans keep "LINE SPELLING" in valuestring, and the others their line in valuedouble. */
static bool keeps_spelling(const cJSON *node)
{
    return (cJSON_IsNumber(node) || cJSON_IsBool(node)) && node->valuestring;
}

void yaml_set_spelling(cJSON *node, const char *text, size_t length)
{
    size_t size = sizeof "0 " + length;
    node->valuestring = cJSON_malloc(size);
    g_snprintf(node->valuestring, size, "0 %.*s", (int)length, text);
}

void yaml_set_line(cJSON *node, int line)
{
    if (keeps_spelling(node)) {
        char *origin = g_strdup_printf("%d %s", line, yaml_spelling(node));
        g_free(node->valuestring);
        node->valuestring = origin;
    } else if (!cJSON_IsNumber(node)) {
        node->valuedouble = line;
    }
}

int yaml_line(const cJSON *node)
{
    if (!node)
        return 0;
    if (keeps_spelling(node))
        return (int)strtol(node->valuestring, NULL, 10);
    return cJSON_IsNumber(node) ? 0 : (int)node->valuedouble;
}

const char *yaml_spelling(const cJSON *node)
{
    return keeps_spelling(node) ? strchr(node->valuestring, ' ') + 1 : cJSON_GetStringValue(node);
}
