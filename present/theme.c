#include "present/theme.h"

#include "client/source/settings.h"
#include "client/text/embedded.h"
#include "client/text/input.h"
#include "client/text/yaml.h"
#include "model/base/error.h"
#include "model/base/json.h"
#include "model/base/names.h"

#define DIRECTORY "themes"
#define EXTENSION ".yaml"

enum { COLOR_OF_TEXT = COLOR_TERMINAL - 1 }; /* only while loading */

static const char *const role_names[ROLE_COUNT + 1] = {
    [ROLE_TEXT] = "text",       [ROLE_DIM] = "dim",
    [ROLE_LINES] = "lines",     [ROLE_HEADER] = "header",
    [ROLE_TITLE] = "title",     [ROLE_CURSOR] = "cursor",
    [ROLE_MARKED] = "marked",   [ROLE_MATCH] = "match",
    [ROLE_FLASH] = "flash",     [ROLE_KEY] = "key",
    [ROLE_FIELD] = "field",     [ROLE_OK] = "ok",
    [ROLE_WARNING] = "warning", [ROLE_ERROR] = "error",
    [ROLE_HALTED] = "halted",   [ROLE_INFO] = "info",
    [ROLE_ADDED] = "added",     [ROLE_REMOVED] = "removed",
    [ROLE_CHANGED] = "changed", [ROLE_FOCUS] = "focus",
    [ROLE_DRAFT] = "draft",     [ROLE_READ_ONLY] = "read-only",
};

/* A theme that avoids red and green for `error` and `ok` must not get them back in a plan. */
static const struct {
    enum role role, follows;
} related_roles[] = {
    { ROLE_ADDED, ROLE_OK },
    { ROLE_REMOVED, ROLE_ERROR },
    { ROLE_CHANGED, ROLE_INFO },
    { ROLE_FOCUS, ROLE_KEY },
};

static bool read_color(const char *path, const cJSON *member, short *color, GError **error)
{
    const char *text = yaml_spelling(member);
    if (!text)
        return input_fail(error, path, yaml_line(member), "%s must be a colour, such as red or \"#d70000\" in quotes",
                          member->string);
    g_autoptr(GError) cause = NULL;
    return theme_parse_color(text, color, &cause) || input_fail(error, path, yaml_line(member), "%s", cause->message);
}

static bool read_style_member(const char *path, const cJSON *member, struct style *style, GError **error)
{
    const char *key = member->string;
    if (same(key, "fg") || same(key, "bg"))
        return read_color(path, member, same(key, "fg") ? &style->foreground : &style->background, error);

    bool *attribute = same(key, "bold")        ? &style->bold
                      : same(key, "dim")       ? &style->dim
                      : same(key, "underline") ? &style->underline
                      : same(key, "reverse")   ? &style->reverse
                                               : NULL;
    if (!attribute)
        return input_fail(error, path, yaml_line(member),
                          "unknown key \"%s\"; a role has fg, bg, bold, dim, underline and reverse", key);
    *attribute = cJSON_IsTrue(member);
    return cJSON_IsBool(member) || input_fail(error, path, yaml_line(member), "%s must be true or false", key);
}

static bool read_role(const char *path, const cJSON *role, struct theme *into, GError **error)
{
    int index = 0;
    while (index < ROLE_COUNT && !same(role->string, role_names[index]))
        index++;
    if (index == ROLE_COUNT) {
        g_autofree char *known = g_strjoinv(", ", (char **)role_names);
        return input_fail(error, path, yaml_line(role), "unknown role \"%s\"; the roles are %s", role->string, known);
    }
    if (!cJSON_IsObject(role))
        return input_fail(error, path, yaml_line(role), "%s must be a style, such as {fg: red, bold: true}",
                          role->string);

    short unset = index == ROLE_TEXT ? COLOR_TERMINAL : COLOR_OF_TEXT;
    into->styles[index] = (struct style){ .foreground = unset, .background = unset };
    const cJSON *member = NULL;
    cJSON_ArrayForEach (member, role)
        if (!read_style_member(path, member, &into->styles[index], error))
            return false;
    return true;
}

static bool read_roles(const char *path, const char *bytes, size_t length, struct theme *into, GError **error)
{
    g_autoptr(cJSON) roles = yaml_read_strict(path, bytes, length, error);
    if (!roles)
        return false;
    if (!cJSON_IsObject(roles) && !cJSON_IsNull(roles))
        return input_fail(error, path, yaml_line(roles), "a theme maps roles to styles, such as error: {fg: red}");
    const cJSON *role = NULL;
    cJSON_ArrayForEach (role, roles)
        if (!read_role(path, role, into, error))
            return false;
    for (size_t i = 0; i < G_N_ELEMENTS(related_roles); i++)
        if (!json_get(roles, role_names[related_roles[i].role]) &&
            json_get(roles, role_names[related_roles[i].follows]))
            into->styles[related_roles[i].role] = into->styles[related_roles[i].follows];
    return true;
}

static bool read_compiled_in(const char *name, struct theme *into, GError **error)
{
    g_autofree char *path = g_strconcat(DIRECTORY "/", name, EXTENSION, NULL);
    for (const struct embedded_file *file = embedded_files; file->path; file++)
        if (same(file->path, path))
            return read_roles(path, file->text, strlen(file->text), into, error);

    g_auto(GStrv) names = theme_names();
    g_autofree char *known = g_strjoinv(", ", names);
    g_set_error(error, FORESTER_ERROR, ERROR_INPUT, "there is no theme \"%s\"; the themes are %s", name, known);
    return false;
}

static bool read_named(const char *name, struct theme *into, GError **error)
{
    g_autofree char *relative = g_strconcat(DIRECTORY "/", name, EXTENSION, NULL);
    g_autofree char *path = settings_path(relative);
    if (strchr(name, '/') || !g_file_test(path, G_FILE_TEST_EXISTS))
        return read_compiled_in(name, into, error);
    g_autoptr(GString) text = input_read_file(path, error);
    return text && read_roles(path, text->str, text->len, into, error);
}

struct theme *theme_load(const char *name, GError **error)
{
    g_autoptr(theme) loaded = g_new0(struct theme, 1);
    loaded->name = g_strdup(name);
    if (!read_compiled_in("default", loaded, error) || !read_named(name, loaded, error))
        return NULL;
    for (struct style *style = loaded->styles; style < loaded->styles + ROLE_COUNT; style++) {
        if (style->foreground == COLOR_OF_TEXT)
            style->foreground = loaded->styles[ROLE_TEXT].foreground;
        if (style->background == COLOR_OF_TEXT)
            style->background = loaded->styles[ROLE_TEXT].background;
    }
    return g_steal_pointer(&loaded);
}

void theme_free(struct theme *self)
{
    if (!self)
        return;
    g_free(self->name);
    g_free(self);
}

static void add_name(GPtrArray *names, const char *file)
{
    if (*file == '.' || !g_str_has_suffix(file, EXTENSION))
        return;
    g_autofree char *name = g_strndup(file, strlen(file) - strlen(EXTENSION));
    if (!g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
        g_ptr_array_add(names, g_steal_pointer(&name));
}

GStrv theme_names(void)
{
    GPtrArray *names = g_ptr_array_new();
    for (const struct embedded_file *file = embedded_files; file->path; file++)
        if (g_str_has_prefix(file->path, DIRECTORY "/"))
            add_name(names, file->path + strlen(DIRECTORY "/"));

    g_autofree char *path = settings_path(DIRECTORY);
    g_autoptr(GDir) directory = g_dir_open(path, 0, NULL);
    for (const char *file = NULL; directory && (file = g_dir_read_name(directory));)
        add_name(names, file);

    names_sort(names);
    g_ptr_array_add(names, NULL);
    return (GStrv)g_ptr_array_free(names, false);
}

bool theme_colors_refused(void)
{
    const char *refusal = g_getenv("NO_COLOR");
    return refusal && *refusal;
}
