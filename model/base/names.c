#include "model/base/names.h"

#define LOWER_ALNUM "abcdefghijklmnopqrstuvwxyz0123456789"
#define ALNUM LOWER_ALNUM "ABCDEFGHIJKLMNOPQRSTUVWXYZ"

enum { MAX_LABEL = 63, MAX_SUBDOMAIN = 253 };

static bool has_only(const char *text, const char *allowed)
{
    return text[strspn(text, allowed)] == '\0';
}

static bool has_alnum_ends(const char *text, size_t length)
{
    return length > 0 && g_ascii_isalnum(text[0]) && g_ascii_isalnum(text[length - 1]);
}

static const char *short_name_error(const char *name)
{
    size_t length = strlen(name);
    if (length == 0)
        return "must not be empty";
    if (length > MAX_LABEL)
        return "must be at most 63 characters";
    return has_alnum_ends(name, length) ? NULL : "must start and end with a letter or digit";
}

const char *namespace_name_error(const char *name)
{
    return has_only(name, LOWER_ALNUM "-") ? short_name_error(name) : "must have only a-z, 0-9 and '-'";
}

const char *object_name_error(const char *name)
{
    size_t length = strlen(name);
    if (length == 0)
        return "must not be empty";
    if (!has_only(name, LOWER_ALNUM "-."))
        return "must have only a-z, 0-9, '-' and '.'";
    if (length > MAX_SUBDOMAIN)
        return "must be at most 253 characters";
    if (!has_alnum_ends(name, length))
        return "must start and end with a letter or digit";
    if (strstr(name, "..") || strstr(name, ".-") || strstr(name, "-."))
        return "must have a letter or digit on both sides of each '.'";
    return NULL;
}

const char *label_value_error(const char *value)
{
    if (!has_only(value, ALNUM "-_."))
        return "must have only letters, digits, '-', '_' and '.'";
    return *value ? short_name_error(value) : NULL;
}

const char *key_error(const char *key)
{
    const char *slash = strchr(key, '/');
    if (!slash)
        return *key ? label_value_error(key) : "must not be empty";
    if (strchr(slash + 1, '/'))
        return "must have at most one '/'";
    g_autofree char *prefix = g_strndup(key, (size_t)(slash - key));
    if (object_name_error(prefix))
        return "must have a lowercase DNS name before '/'";
    if (slash[1] == '\0')
        return "must have a name after '/'";
    if (strlen(slash + 1) > MAX_LABEL)
        return "must have at most 63 characters after '/'";
    return label_value_error(slash + 1);
}

char *names_text(const GPtrArray *names, guint most)
{
    GString *text = g_string_new(NULL);
    guint shown = names->len <= most ? names->len : MAX(most, 2) - 1;
    for (guint i = 0; i < shown; i++)
        g_string_append_printf(text, "%s%s", i ? ", " : "", (const char *)names->pdata[i]);
    if (shown < names->len)
        g_string_append_printf(text, " and %u more", names->len - shown);
    return g_string_free(text, false);
}

static int name_order(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

void names_sort(GPtrArray *names)
{
    g_ptr_array_sort(names, name_order);
}

bool go_boolean(const char *text, bool *value)
{
    static const char *const truths[] = { "1", "t", "T", "true", "TRUE", "True", NULL };
    static const char *const falsehoods[] = { "0", "f", "F", "false", "FALSE", "False", NULL };
    *value = g_strv_contains(truths, text);
    return *value || g_strv_contains(falsehoods, text);
}
