#include "client/auth/kubeconfig.h"

#include "client/text/input.h"
#include "client/text/yaml.h"

#include <errno.h>
#include <unistd.h>

enum shape { TEXT, PATH, COMMAND, SWITCH, MAPPING, TEXTS, MAPPINGS };

static const char *const shape_names[] = {
    [TEXT] = "text (put it in quotes)",
    [PATH] = "a file name (put it in quotes)",
    [COMMAND] = "a command's name (put it in quotes)",
    [SWITCH] = "true or false, without quotes",
    [MAPPING] = "a mapping",
    [TEXTS] = "a list of text (put numbers in quotes)",
    [MAPPINGS] = "a list of mappings",
};

/* The fields that are used; others are ignored. Each table ends with a NULL key, and "*" is any key. */
struct field {
    const char *key;
    enum shape shape;
    const struct field *inside;
};

static const struct field pair_fields[] = { { "name", TEXT, NULL }, { "value", TEXT, NULL }, { 0 } };
static const struct field extra_fields[] = { { "*", TEXTS, NULL }, { 0 } };
static const struct field oidc_fields[] = {
    { "id-token", TEXT, NULL },
    { "refresh-token", TEXT, NULL },
    { "idp-issuer-url", TEXT, NULL },
    { "client-id", TEXT, NULL },
    { "client-secret", TEXT, NULL },
    { "idp-certificate-authority", TEXT, NULL }, /* kubectl does not take it as relative to the file */
    { "idp-certificate-authority-data", TEXT, NULL },
    { 0 },
};
static const struct field provider_fields[] = { { "name", TEXT, NULL }, { "config", MAPPING, oidc_fields }, { 0 } };

static const struct field exec_fields[] = {
    { "apiVersion", TEXT, NULL },      { "command", COMMAND, NULL },
    { "args", TEXTS, NULL },           { "env", MAPPINGS, pair_fields },
    { "installHint", TEXT, NULL },     { "provideClusterInfo", SWITCH, NULL },
    { "interactiveMode", TEXT, NULL }, { 0 },
};

static const struct field user_fields[] = {
    { "token", TEXT, NULL },
    { "tokenFile", PATH, NULL },
    { "client-certificate", PATH, NULL },
    { "client-certificate-data", TEXT, NULL },
    { "client-key", PATH, NULL },
    { "client-key-data", TEXT, NULL },
    { "username", TEXT, NULL },
    { "password", TEXT, NULL },
    { "as", TEXT, NULL },
    { "as-uid", TEXT, NULL },
    { "as-groups", TEXTS, NULL },
    { "as-user-extra", MAPPING, extra_fields },
    { "auth-provider", MAPPING, provider_fields },
    { "exec", MAPPING, exec_fields },
    { 0 },
};

static const struct field cluster_fields[] = {
    { "server", TEXT, NULL },
    { "tls-server-name", TEXT, NULL },
    { "certificate-authority", PATH, NULL },
    { "certificate-authority-data", TEXT, NULL },
    { "insecure-skip-tls-verify", SWITCH, NULL },
    { "proxy-url", TEXT, NULL },
    { "disable-compression", SWITCH, NULL },
    { "extensions", MAPPINGS, NULL },
    { 0 },
};

static const struct field context_fields[] = {
    { "cluster", TEXT, NULL }, { "user", TEXT, NULL }, { "namespace", TEXT, NULL }, { 0 }
};

static const struct field named_user[] = { { "name", TEXT, NULL }, { "user", MAPPING, user_fields }, { 0 } };
static const struct field named_cluster[] = { { "name", TEXT, NULL }, { "cluster", MAPPING, cluster_fields }, { 0 } };
static const struct field named_context[] = { { "name", TEXT, NULL }, { "context", MAPPING, context_fields }, { 0 } };

static const struct field file_fields[] = {
    { "kind", TEXT, NULL },
    { "current-context", TEXT, NULL },
    { "users", MAPPINGS, named_user },
    { "clusters", MAPPINGS, named_cluster },
    { "contexts", MAPPINGS, named_context },
    { 0 },
};

static bool is_list_of(const cJSON *value, cJSON_bool (*is_item)(const cJSON *))
{
    const cJSON *item;
    cJSON_ArrayForEach (item, value)
        if (!is_item(item) && !cJSON_IsNull(item))
            return false;
    return cJSON_IsArray(value);
}

static bool has_shape(const cJSON *value, enum shape shape)
{
    switch (shape) {
    case SWITCH:
        return cJSON_IsBool(value);
    case MAPPING:
        return cJSON_IsObject(value);
    case TEXTS:
        return is_list_of(value, cJSON_IsString);
    case MAPPINGS:
        return is_list_of(value, cJSON_IsObject);
    default:
        return cJSON_IsString(value);
    }
}

static void make_absolute(cJSON *value, const char *file)
{
    if (!*value->valuestring || g_path_is_absolute(value->valuestring))
        return;
    g_autofree char *whole = g_canonicalize_filename(file, NULL);
    g_autofree char *directory = g_path_get_dirname(whole);
    g_autofree char *absolute = g_canonicalize_filename(value->valuestring, directory);
    cJSON_SetValuestring(value, absolute);
}

static const struct field *find_field(const struct field *fields, const char *key)
{
    for (; fields && fields->key; fields++)
        if (same(fields->key, key) || same(fields->key, "*"))
            return fields;
    return NULL;
}

/* Checks types and makes paths absolute. A message never quotes the value, which may be a credential. */
static bool prepare(const char *path, cJSON *mapping, const struct field *fields, GError **error)
{
    cJSON *value;
    cJSON_ArrayForEach (value, mapping) {
        const struct field *field = find_field(fields, value->string);
        if (!field || cJSON_IsNull(value))
            continue;
        if (!has_shape(value, field->shape))
            return input_fail(error, path, yaml_line(value), "%s must be %s", value->string, shape_names[field->shape]);
        if (field->shape == PATH || (field->shape == COMMAND && strchr(value->valuestring, '/')))
            make_absolute(value, path);
        if (field->shape == MAPPING && !prepare(path, value, field->inside, error))
            return false;
        for (cJSON *item = field->shape == MAPPINGS ? value->child : NULL; item; item = item->next)
            if (!prepare(path, item, field->inside, error))
                return false;
    }
    return true;
}

static bool merge_entries(GTree *entries, const char *file, const cJSON *list, const char *kind, GError **error)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    const cJSON *item;
    cJSON_ArrayForEach (item, list) {
        char *name = (char *)kubeconfig_text(item, "name");
        if (!name)
            continue;
        if (!g_hash_table_add(seen, name))
            return input_fail(error, file, yaml_line(json_get(item, "name")),
                              "the %s \"%s\" is defined twice; remove one", kind, name);
        struct kubeconfig_entry entry = { .file = file, .fields = json_get(item, kind) };
        if (!g_tree_lookup(entries, name))
            g_tree_insert(entries, name, g_memdup2(&entry, sizeof entry));
    }
    return true;
}

const char *kubeconfig_text(const cJSON *fields, const char *key)
{
    const char *text = json_text(fields, key);
    return text && *text ? text : NULL;
}

bool kubeconfig_merge(struct kubeconfig *config, const char *path, cJSON *document, GError **error)
{
    char *file = g_strdup(path);
    g_ptr_array_add(config->files, file);
    g_ptr_array_add(config->documents, document);
    if (cJSON_IsNull(document))
        return true;
    const char *kind = kubeconfig_text(document, "kind");
    if (kind && !same(kind, "Config"))
        return input_fail(error, path, 0, "this is not a kubeconfig: its kind is \"%s\", not \"Config\"", kind);
    if (!cJSON_IsObject(document))
        return input_fail(error, path, 0, "this is not a kubeconfig, which lists clusters, users and contexts");
    if (!prepare(path, document, file_fields, error))
        return false;
    if (!config->current_context)
        config->current_context = kubeconfig_text(document, "current-context");
    return merge_entries(config->clusters, file, json_get(document, "clusters"), "cluster", error) &&
           merge_entries(config->users, file, json_get(document, "users"), "user", error) &&
           merge_entries(config->contexts, file, json_get(document, "contexts"), "context", error);
}

static int compare_names(const void *a, const void *b, void *unused)
{
    (void)unused;
    return strcmp(a, b);
}

struct kubeconfig *kubeconfig_new(void)
{
    struct kubeconfig *config = g_new0(struct kubeconfig, 1);
    config->clusters = g_tree_new_full(compare_names, NULL, NULL, g_free);
    config->users = g_tree_new_full(compare_names, NULL, NULL, g_free);
    config->contexts = g_tree_new_full(compare_names, NULL, NULL, g_free);
    config->files = g_ptr_array_new_with_free_func(g_free);
    config->documents = g_ptr_array_new_with_free_func((GDestroyNotify)cJSON_Delete);
    config->searched = g_strdup("the kubeconfig");
    return config;
}

void kubeconfig_free(struct kubeconfig *config)
{
    if (!config)
        return;
    g_tree_unref(config->clusters);
    g_tree_unref(config->users);
    g_tree_unref(config->contexts);
    g_ptr_array_unref(config->files);
    g_ptr_array_unref(config->documents);
    g_free(config->searched);
    g_free(config);
}

static bool merge_file(struct kubeconfig *config, const char *path, GError **error)
{
    cJSON *document = yaml_read_file(path, error);
    return document && kubeconfig_merge(config, path, document, error);
}

/* A file that exists but cannot be read is an error, since skipping it could choose another cluster. */
static bool merge_unless_missing(struct kubeconfig *config, const char *path, GError **error)
{
    return (access(path, F_OK) != 0 && errno == ENOENT) || merge_file(config, path, error);
}

static bool merge_those_that_exist(struct kubeconfig *config, const char *list, GError **error)
{
    g_auto(GStrv) paths = g_strsplit(list, G_SEARCHPATH_SEPARATOR_S, 0);
    for (char **path = paths; *path; path++)
        if (!merge_unless_missing(config, *path, error))
            return false;
    return true;
}

struct kubeconfig *kubeconfig_load(const char *path, GError **error)
{
    g_autoptr(kubeconfig) config = kubeconfig_new();
    const char *list = g_getenv("KUBECONFIG");
    bool read;
    g_free(config->searched);
    if (path && *path) {
        config->searched = g_strdup(path);
        read = merge_file(config, path, error);
    } else if (list && *list) {
        config->searched = g_strconcat("KUBECONFIG=", list, NULL);
        read = merge_those_that_exist(config, list, error);
    } else {
        config->searched = g_build_filename(g_get_home_dir(), ".kube", "config", NULL);
        read = merge_unless_missing(config, config->searched, error);
    }
    return read ? g_steal_pointer(&config) : NULL;
}

GStrv kubeconfig_contexts(const struct kube_flags *flags)
{
    g_autoptr(kubeconfig) config = kubeconfig_load(flags->kubeconfig, NULL);
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (GTreeNode *node = first_node(config ? config->contexts : NULL); node; node = g_tree_node_next(node))
        g_strv_builder_add(names, g_tree_node_key(node));
    return g_strv_builder_end(names);
}
