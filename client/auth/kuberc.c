#include "client/auth/kuberc.h"

#include "client/text/input.h"
#include "client/text/yaml.h"

/* NULL if the user has none, or has turned it off. */
static char *kuberc_path(void)
{
    const char *named = g_getenv("KUBERC");
    const char *enabled = g_getenv("KUBECTL_KUBERC");
    if (same(named, "off") || (enabled && g_ascii_strcasecmp(enabled, "false") == 0))
        return NULL;
    if (named && *named)
        return g_strdup(named);
    g_autofree char *usual = g_build_filename(g_get_home_dir(), ".kube", "kuberc", NULL);
    return g_file_test(usual, G_FILE_TEST_EXISTS) ? g_steal_pointer(&usual) : NULL;
}

/* A file may have a document for each version of kubectl, so the first one with a policy counts. */
static bool find_preference(const char *path, cJSON **preference, GError **error)
{
    g_autoptr(GString) text = input_read_file(path, error);
    g_autoptr(yaml_stream) stream =
        text ? yaml_stream_new((struct yaml_options){ .name = path, .bytes = text->str, .length = text->len }) : NULL;
    while (stream && yaml_stream_next(stream, preference, error)) {
        if (!*preference || json_get(*preference, "credentialPluginPolicy") ||
            json_get(*preference, "credentialPluginAllowlist"))
            return true;
        g_clear_pointer(preference, cJSON_Delete);
    }
    return false;
}

/* As in kubectl, both names are looked up on PATH, and symbolic links are not followed. */
static bool is_listed(const cJSON *allowlist, const char *command)
{
    g_autofree char *program = g_find_program_in_path(command);
    const cJSON *entry;
    cJSON_ArrayForEach (entry, allowlist) {
        const char *name = json_text(entry, json_get(entry, "command") ? "command" : "name");
        g_autofree char *allowed = name ? g_find_program_in_path(name) : NULL;
        if (same(name, command) || (program && same(allowed, program)))
            return true;
    }
    return false;
}

bool kuberc_allows_plugin(const char *command, GError **error)
{
    g_autofree char *path = kuberc_path();
    g_autoptr(cJSON) preference = NULL;
    if (path && !find_preference(path, &preference, error)) {
        g_prefix_error(error, "cannot tell whether your kuberc allows the credential plugin %s: ", command);
        return false;
    }
    const cJSON *policy = json_get(preference, "credentialPluginPolicy");
    const cJSON *allowlist = json_get(preference, "credentialPluginAllowlist");
    const char *name = policy && !cJSON_IsNull(policy) ? cJSON_GetStringValue(policy) : "";
    if (same(name, "DenyAll"))
        return input_fail(error, path, yaml_line(policy),
                          "the credential plugin %s is not allowed: credentialPluginPolicy is DenyAll", command);
    if (same(name, "Allowlist"))
        return is_listed(allowlist, command) ||
               input_fail(error, path, yaml_line(policy),
                          "the credential plugin %s is not allowed: it is not in credentialPluginAllowlist", command);
    if (!same(name, "") && !same(name, "AllowAll"))
        return input_fail(error, path, yaml_line(policy),
                          "credentialPluginPolicy must be AllowAll, DenyAll or Allowlist");
    return !cJSON_IsArray(allowlist) || input_fail(error, path, yaml_line(allowlist),
                                                   "credentialPluginAllowlist needs credentialPluginPolicy: Allowlist");
}
