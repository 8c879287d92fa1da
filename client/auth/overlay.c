#include "client/auth/overlay.h"

#include "model/base/error.h"
#include "model/base/json.h"

#include <glib/gstdio.h>

static const char *flag_beyond_kubeconfig(const struct kube_flags *flags)
{
    if (flags->as || flags->as_uid || flags->as_groups)
        return "--as";
    if (flags->server || flags->token)
        return flags->server ? "--server" : "--token";
    return flags->client_certificate ? "--client-certificate" : NULL;
}

static char *overlay_text(const struct kube_flags *flags, const char *context, const cJSON *fields,
                          const char *namespace)
{
    g_autoptr(cJSON) config = cJSON_CreateObject();
    json_add_text(config, "apiVersion", "v1");
    json_add_text(config, "kind", "Config");
    json_add_text(config, "current-context", context);
    cJSON *entry = json_append_object(cJSON_AddArrayToObject(config, "contexts"));
    json_add_text(entry, "name", context);
    cJSON *chosen = json_section(entry, "context");
    json_add_text(chosen, "cluster", flags->cluster ? flags->cluster : kubeconfig_text(fields, "cluster"));
    json_add_text(chosen, "user", flags->user ? flags->user : kubeconfig_text(fields, "user"));
    json_add_text(chosen, "namespace", namespace);
    return json_print_pretty(config);
}

static char *search_path(const char *first, const struct kubeconfig *config)
{
    GString *path = g_string_new(first);
    EACH_ITEM (const char, file, config->files) {
        g_autofree char *absolute = g_canonicalize_filename(file, NULL);
        g_string_append_printf(path, G_SEARCHPATH_SEPARATOR_S "%s", absolute);
    }
    return g_string_free(path, false);
}

struct overlay *overlay_new(const struct kube_flags *flags, const char *context, const char *namespace, GError **error)
{
    if (flag_beyond_kubeconfig(flags)) {
        g_set_error(error, FORESTER_ERROR, ERROR_INPUT,
                    "%s cannot be passed on to it, so it could act as another user or on another cluster",
                    flag_beyond_kubeconfig(flags));
        return NULL;
    }
    g_autoptr(kubeconfig) config = kubeconfig_load(flags->kubeconfig, error);
    const struct kubeconfig_entry *entry = config ? g_tree_lookup(config->contexts, context) : NULL;
    if (config && !entry)
        g_set_error(error, FORESTER_ERROR, ERROR_INPUT, "no kubeconfig has the context %s", context);
    g_autoptr(overlay) made = g_new0(struct overlay, 1);
    made->directory = entry ? g_dir_make_tmp("forester-XXXXXX", error) : NULL;
    if (!made->directory)
        return NULL;
    made->file = g_build_filename(made->directory, "kubeconfig", NULL);
    made->search_path = search_path(made->file, config);
    g_autofree char *text = overlay_text(flags, context, entry->fields, namespace);
    if (g_file_set_contents_full(made->file, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, error))
        return g_steal_pointer(&made);
    overlay_remove(made);
    return NULL;
}

void overlay_remove(const struct overlay *overlay)
{
    g_remove(overlay->file);
    g_rmdir(overlay->directory);
}

void overlay_free(struct overlay *overlay)
{
    if (!overlay)
        return;
    g_free(overlay->directory);
    g_free(overlay->file);
    g_free(overlay->search_path);
    g_free(overlay);
}
