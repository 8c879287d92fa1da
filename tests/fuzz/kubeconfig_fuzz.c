/* Reads a kubeconfig and resolves its contexts. It opens no file that the input names, and runs no plugin. */
#include "client/auth/exec_plugin.h"
#include "client/auth/login.h"
#include "client/auth/proxy.h"
#include "client/text/yaml.h"

#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void assert_one_line(const char *header)
{
    g_assert(!header || !strpbrk(header, "\r\n"));
}

static void resolve(const struct kubeconfig *config, char *context)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(connection) result = connection_resolve(config, &(struct kube_flags){ .context = context }, &error);
    g_assert(!result != !error);
    if (!result)
        return;
    g_assert(result->context && result->user && g_str_has_prefix(result->server, "http"));
    g_assert(result->secure || g_uri_get_user(result->address) || !result->login->given.authorization);
    assert_one_line(result->server);
    assert_one_line(result->tls_server_name);
    assert_one_line(result->login->given.authorization);
    EACH_ITEM (const char, header, result->impersonation)
        assert_one_line(header);
    if (result->login->exec)
        g_strfreev(exec_plugin_environment(result->login->exec, result, false));
    if (result->namespace) /* the nearest free text to try as a NO_PROXY list */
        proxy_is_bypassed(result->namespace, result->address);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(kubeconfig) config = kubeconfig_new();
    cJSON *document = yaml_read("config", (const char *)data, size, NULL);
    if (!document || !kubeconfig_merge(config, "/kube/config", document, NULL))
        return 0;
    resolve(config, NULL);
    for (GTreeNode *node = first_node(config->contexts); node; node = g_tree_node_next(node))
        resolve(config, g_tree_node_key(node));
    return 0;
}
