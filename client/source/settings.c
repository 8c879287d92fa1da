#include "client/source/settings.h"

#include "client/text/input.h"
#include "client/text/yaml.h"
#include "model/base/names.h"
#include "model/hnc/column.h"

#include <errno.h>
#include <sys/stat.h>

struct reading {
    const char *path;
    struct pair **colors;
    GError **error;
};

#define TOP_KEYS "theme, columns, sortBy, bell, commands and contexts"
#define FAIL(reading, node, ...) input_fail((reading)->error, (reading)->path, yaml_line(node), __VA_ARGS__)

static bool is_mapping_or_empty(const cJSON *node)
{
    return cJSON_IsObject(node) || cJSON_IsNull(node);
}

static bool read_policy(const struct reading *reading, const cJSON *entries, struct settings *into)
{
    if (!cJSON_IsArray(entries))
        return FAIL(reading, entries, "policy must be a list of HNC's flags, such as [--managed-namespace-label=team]");
    g_autoptr(GStrvBuilder) flags = g_strv_builder_new();
    const cJSON *flag = NULL;
    cJSON_ArrayForEach (flag, entries) {
        const char *word = yaml_spelling(flag);
        if (!word || strpbrk(word, " \t\n"))
            return FAIL(reading, flag, "each entry of policy must be one word, such as --managed-namespace-label=team");
        g_strv_builder_add(flags, word);
    }
    into->policy = g_strv_builder_end(flags);
    /* A misspelt flag would leave a policy that counts as known, and is wrong. */
    g_autoptr(policy) parsed = policy_from_flags((const char *const *)into->policy);
    const cJSON *stray = cJSON_GetArrayItem(entries, policy_first_stray_word(parsed));
    return !stray || FAIL(reading, stray,
                          "\"%s\" is not one of HNC's policy flags with a value. They are --excluded-namespace, "
                          "--included-namespace-regex, --managed-namespace-label, --managed-namespace-annotation, "
                          "--nopropagation-label, --unpropagated-annotation, --unpropagated-label and --enable-hrq",
                          yaml_spelling(stray));
}

static bool read_context_member(const struct reading *reading, const cJSON *member, struct settings *into)
{
    if (same(member->string, "readOnly")) {
        into->read_only = cJSON_IsTrue(member);
        return cJSON_IsBool(member) || FAIL(reading, member, "readOnly must be true or false, without quotes");
    }
    if (same(member->string, "headerColor")) {
        into->header_color = g_strdup(yaml_spelling(member));
        if (!into->header_color || cJSON_IsBool(member))
            return FAIL(reading, member, "headerColor must be a colour, such as red, 160 or \"#d70000\" in quotes");
        g_autofree char *place = g_strdup_printf("%s:%d", reading->path, yaml_line(member));
        pairs_append(reading->colors, place, into->header_color);
        return true;
    }
    if (same(member->string, "policy"))
        return read_policy(reading, member, into);
    if (same(member->string, "release")) {
        into->release = release_of_version(yaml_spelling(member));
        return into->release || FAIL(reading, member, "release must be a version of HNC, such as v1.0.0 or v1.1.0");
    }
    return FAIL(reading, member, "unknown key \"%s\"; a context has readOnly, headerColor, policy and release",
                member->string);
}

/* Every context is checked, so that a mistake shows before the day on which that context is used. */
static bool read_contexts(const struct reading *reading, const cJSON *contexts, const char *wanted,
                          struct settings *into)
{
    if (!is_mapping_or_empty(contexts))
        return FAIL(reading, contexts, "contexts must map each context's name to its settings");
    const cJSON *context = NULL;
    cJSON_ArrayForEach (context, contexts) {
        /* An empty one is refused too: its settings, indented too little, would be read as other contexts. */
        if (!cJSON_IsObject(context))
            return FAIL(reading, context,
                        "context \"%s\" needs readOnly, headerColor, policy or release indented below it",
                        context->string);
        g_autoptr(settings) unwanted = g_new0(struct settings, 1);
        const cJSON *member = NULL;
        cJSON_ArrayForEach (member, context)
            if (!read_context_member(reading, member, same(context->string, wanted) ? into : unwanted))
                return false;
    }
    return true;
}

/* NULL unless it is a list of scalars. */
static GStrv words_of(const cJSON *list)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    const cJSON *word = NULL;
    cJSON_ArrayForEach (word, list) {
        if (!yaml_spelling(word))
            return NULL;
        g_strv_builder_add(words, yaml_spelling(word));
    }
    return cJSON_IsArray(list) ? g_strv_builder_end(words) : NULL;
}

static bool read_columns(const struct reading *reading, const cJSON *list, struct settings *into)
{
    into->columns = words_of(list);
    if (!into->columns)
        return FAIL(reading, list, "columns must be a list, such as [kind, age, \"label:team\"]");
    const cJSON *column = NULL;
    cJSON_ArrayForEach (column, list) {
        g_autofree char *error_text = column_error(yaml_spelling(column));
        if (error_text)
            return FAIL(reading, column, "columns: %s", error_text);
    }
    return true;
}

/* 0 unless it is one character, or such as Ctrl-K. */
static int key_named(const char *name)
{
    if (!name || !*name)
        return 0;
    if (g_ascii_strncasecmp(name, "Ctrl-", strlen("Ctrl-")) != 0)
        return g_ascii_isgraph(*name) && !name[1] ? *name : 0;
    const char *letter = name + strlen("Ctrl-");
    return g_ascii_isalpha(*letter) && !letter[1] ? *letter & 0x1f : 0;
}

static bool read_command_member(const struct reading *reading, const cJSON *member, struct user_command *into)
{
    if (same(member->string, "name")) {
        into->name = g_strdup(yaml_spelling(member));
        return (into->name && !namespace_name_error(into->name)) ||
               FAIL(reading, member, "a command's name must be a word of lower-case letters, digits and dashes");
    }
    if (same(member->string, "key")) {
        into->key = key_named(yaml_spelling(member));
        /* These send a signal, stop the output, or are the same bytes as Backspace, Tab and Enter. */
        if (into->key && into->key < ' ' && strchr("CHIJMQSZ", into->key + '@'))
            return FAIL(reading, member, "%s belongs to the terminal; choose another key", yaml_spelling(member));
        return into->key || FAIL(reading, member, "key must be one ASCII character, or such as Ctrl-K");
    }
    if (same(member->string, "run")) {
        into->arguments = words_of(member);
        return (into->arguments && *into->arguments && **into->arguments) ||
               FAIL(reading, member,
                    "run must be a list of a program and its arguments, such as [stern, .], since no shell reads it");
    }
    return FAIL(reading, member, "unknown key \"%s\"; a command has name, key and run", member->string);
}

static void user_command_free(void *data)
{
    struct user_command *command = data;
    g_free(command->name);
    g_strfreev(command->arguments);
    g_free(command->place);
    g_free(command);
}

static bool read_command(const struct reading *reading, const cJSON *entry, GPtrArray *commands)
{
    struct user_command *command = g_new0(struct user_command, 1);
    command->place = g_strdup_printf("%s:%d", reading->path, yaml_line(entry));
    g_ptr_array_add(commands, command);
    for (const cJSON *member = cJSON_IsObject(entry) ? entry->child : NULL; member; member = member->next)
        if (!read_command_member(reading, member, command))
            return false;
    if (!command->name || !command->arguments)
        return FAIL(reading, entry, "a command needs name and run, and may have key");
    EACH_ITEM (const struct user_command, other, commands) {
        if (other != command && same(other->name, command->name))
            return FAIL(reading, entry, "two commands are named %s", command->name);
        if (other != command && other->key && other->key == command->key)
            return FAIL(reading, entry, "%s has the same key as %s", command->name, other->name);
    }
    return true;
}

static bool read_commands(const struct reading *reading, const cJSON *list, struct settings *into)
{
    if (!cJSON_IsArray(list) && !cJSON_IsNull(list))
        return FAIL(reading, list, "commands must be a list, each entry with name, key and run");
    into->commands = g_ptr_array_new_with_free_func(user_command_free);
    const cJSON *entry = NULL;
    cJSON_ArrayForEach (entry, list)
        if (!read_command(reading, entry, into->commands))
            return false;
    return true;
}

static bool read_member(const struct reading *reading, const cJSON *member, const char *context, struct settings *into)
{
    if (same(member->string, "theme")) {
        into->theme = g_strdup(cJSON_GetStringValue(member));
        return into->theme || FAIL(reading, member, "theme must be the name of a theme, such as dark");
    }
    if (same(member->string, "sortBy")) {
        into->sort_by = g_strdup(cJSON_IsString(member) ? member->valuestring : "");
        g_autofree char *error_text = order_error(into->sort_by);
        return !error_text || FAIL(reading, member, "sortBy: %s", error_text);
    }
    if (same(member->string, "bell")) {
        into->bell = cJSON_IsTrue(member);
        return cJSON_IsBool(member) || FAIL(reading, member, "bell must be true or false, without quotes");
    }
    if (same(member->string, "columns"))
        return read_columns(reading, member, into);
    if (same(member->string, "commands"))
        return read_commands(reading, member, into);
    if (same(member->string, "contexts"))
        return read_contexts(reading, member, context, into);
    return FAIL(reading, member, "unknown key \"%s\"; the file has " TOP_KEYS, member->string);
}

static bool read_settings(const struct reading *reading, const cJSON *root, const char *context, struct settings *into)
{
    if (!is_mapping_or_empty(root))
        return FAIL(reading, root, "expected the keys " TOP_KEYS);
    const cJSON *member = NULL;
    cJSON_ArrayForEach (member, root)
        if (!read_member(reading, member, context, into))
            return false;
    return true;
}

char *settings_path(const char *name)
{
    /* The XDG specification says to ignore a relative path, which GLib does not do. */
    const char *home = g_getenv("XDG_CONFIG_HOME");
    if (home && g_path_is_absolute(home))
        return g_build_filename(home, "forester", name, NULL);
    return g_build_filename(g_get_home_dir(), ".config", "forester", name, NULL);
}

struct settings *settings_load(const char *context, GError **error)
{
    g_autoptr(settings) loaded = g_new0(struct settings, 1);
    g_autofree char *path = settings_path("config.yaml");
    /* Only a missing file is skipped. One that cannot be read is an error, since it may set readOnly. */
    struct stat status;
    if (lstat(path, &status) != 0 && (errno == ENOENT || errno == ENOTDIR))
        return g_steal_pointer(&loaded);

    g_autoptr(GString) text = input_read_file(path, error);
    g_autoptr(cJSON) root = text ? yaml_read_strict(path, text->str, text->len, error) : NULL;
    if (!root || !read_settings(&(struct reading){ path, &loaded->all_colors, error }, root, context, loaded))
        return NULL;
    return g_steal_pointer(&loaded);
}

struct settings *settings_load_among(const char *own, GStrv there, GError **error)
{
    g_autoptr(settings) chosen = settings_load(own, error);
    for (char **context = there; chosen && context && *context; context++) {
        g_autoptr(settings) theirs = settings_load(*context, error);
        if (!theirs)
            return NULL;
        bool read_only = chosen->read_only || theirs->read_only;
        if (context == there) {
            settings_free(chosen);
            chosen = g_steal_pointer(&theirs);
        }
        chosen->read_only = read_only;
    }
    return g_steal_pointer(&chosen);
}

void settings_free(struct settings *self)
{
    if (!self)
        return;
    g_free(self->theme);
    g_strfreev(self->columns);
    g_free(self->sort_by);
    g_clear_pointer(&self->commands, g_ptr_array_unref);
    g_free(self->header_color);
    pairs_free(self->all_colors);
    g_strfreev(self->policy);
    g_free(self);
}
