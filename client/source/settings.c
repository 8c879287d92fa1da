#include "client/source/settings.h"

#include "client/text/input.h"
#include "client/text/yaml.h"

#include <errno.h>
#include <sys/stat.h>

struct reading {
    const char *path;
    struct pair **colors;
    GError **error;
};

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
                          "\"%s\" is not a flag of HNC's policy with its value; those are --excluded-namespace, "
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
        /* An empty one is refused too: its settings, indented too little, would pass for other contexts. */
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

static bool read_settings(const struct reading *reading, const cJSON *root, const char *context, struct settings *into)
{
    if (!is_mapping_or_empty(root))
        return FAIL(reading, root, "expected the keys theme and contexts");
    const cJSON *member = NULL;
    cJSON_ArrayForEach (member, root) {
        if (same(member->string, "theme")) {
            into->theme = g_strdup(cJSON_GetStringValue(member));
            if (!into->theme)
                return FAIL(reading, member, "theme must be the name of a theme, such as dark");
        } else if (!same(member->string, "contexts")) {
            return FAIL(reading, member, "unknown key \"%s\"; the file has theme and contexts", member->string);
        } else if (!read_contexts(reading, member, context, into)) {
            return false;
        }
    }
    return true;
}

char *settings_path(const char *name)
{
    return g_build_filename(g_get_user_config_dir(), "forester", name, NULL);
}

struct settings *settings_load(const char *context, GError **error)
{
    g_autoptr(settings) loaded = g_new0(struct settings, 1);
    g_autofree char *path = settings_path("config.yaml");
    /* Only a file that is not there is passed over: one that cannot be read may say readOnly. */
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
    g_free(self->header_color);
    pairs_free(self->all_colors);
    g_strfreev(self->policy);
    g_free(self);
}
