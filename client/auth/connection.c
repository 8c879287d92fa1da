#include "client/auth/address.h"
#include "client/auth/kubeconfig.h"
#include "client/auth/login.h"
#include "client/auth/proxy.h"
#include "model/base/error.h"

#define SERVICE_ACCOUNT "/var/run/secrets/kubernetes.io/serviceaccount/"

G_GNUC_PRINTF(2, 3) static bool refuse(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(FORESTER_ERROR, ERROR_INPUT, format, arguments));
    va_end(arguments);
    return false;
}

static const char *either(const char *flag, const char *otherwise)
{
    return flag && *flag ? flag : otherwise;
}

static bool refuse_context(const struct kubeconfig *config, const char *name, GError **error)
{
    enum { MOST_LISTED = 8 };
    g_autoptr(GString) known = g_string_new(NULL);
    GTreeNode *node = first_node(config->contexts);
    for (int count = 0; node && count < MOST_LISTED; node = g_tree_node_next(node), count++)
        g_string_append_printf(known, "%s%s", count ? ", " : "", (const char *)g_tree_node_key(node));
    g_string_append(known, node ? ", ..." : "");

    if (config->files->len == 0)
        return refuse(error, "no kubeconfig found at %s; name one with --kubeconfig or KUBECONFIG, or try --demo",
                      config->searched);
    if (known->len == 0)
        return refuse(error, "%s defines no context; name another kubeconfig with --kubeconfig", config->searched);
    if (!name)
        return refuse(error, "%s sets no current-context; choose one with --context: %s", config->searched, known->str);
    return refuse(error, "there is no context \"%s\" in %s; choose one with --context: %s", name, config->searched,
                  known->str);
}

static bool resolve_server(struct connection *connection, const cJSON *cluster, const struct kube_flags *flags,
                           GError **error)
{
    const char *server = either(flags->server, kubeconfig_text(cluster, "server"));
    if (!server)
        return refuse(error, "it has no server; add one, or pass --server");
    GUri *address = connection->address = address_parse(server);
    connection->secure = address && same(g_uri_get_scheme(address), "https");
    /* The text is not quoted, as it may hold a password. */
    if (!address || (!connection->secure && !same(g_uri_get_scheme(address), "http")))
        return refuse(error, "the server is not a URL such as https://host:6443");
    connection->server = address_text(address, NULL);
    if (!proxy_choose(address, kubeconfig_text(cluster, "proxy-url"), &connection->proxy, error))
        return false;
    /* Compressing for a server on this machine only costs time. */
    connection->compress =
        !cJSON_IsTrue(json_get(cluster, "disable-compression")) && (connection->proxy || !address_is_loopback(address));
    return true;
}

static bool resolve_trust(struct connection *connection, const cJSON *cluster, const struct kube_flags *flags,
                          GError **error)
{
    /* The kubeconfig's tls-server-name does not apply to a server given by --server. */
    const char *own_name = either(flags->server, NULL) ? NULL : kubeconfig_text(cluster, "tls-server-name");
    connection->tls_server_name = g_strdup(either(flags->tls_server_name, own_name));
    if (connection->tls_server_name && !address_is_host(connection->tls_server_name))
        return refuse(error, "tls-server-name must be a host name, with no scheme or port");

    /* Either flag replaces all that the kubeconfig says about trust. */
    if (flags->insecure_skip_tls_verify || either(flags->certificate_authority, NULL))
        cluster = NULL;
    connection->insecure =
        flags->insecure_skip_tls_verify || cJSON_IsTrue(json_get(cluster, "insecure-skip-tls-verify"));
    if (!pem_locate(cluster, "certificate-authority", flags->certificate_authority, &connection->authority_file,
                    &connection->authority, error))
        return false;
    if (connection->insecure && (connection->authority || connection->authority_file))
        return refuse(error, "both a certificate authority and insecure-skip-tls-verify are set; remove one");
    return true;
}

/* libcurl would drop a blank header, and so act as the real user, and would send a line break as it is. */
static bool impersonate(struct connection *connection, const char *header, const char *value, GError **error)
{
    if (!value)
        return true;
    bool plain = value[strspn(value, " ")] != '\0';
    for (const char *at = value; *at; at++)
        plain = plain && !g_ascii_iscntrl(*at);
    if (!plain)
        return refuse(error, "a name to impersonate is blank or has a control character in it");
    g_ptr_array_add(connection->impersonation, g_strdup_printf("Impersonate-%s: %s", header, value));
    return true;
}

static bool impersonate_each(struct connection *connection, const char *header, const cJSON *values, GError **error)
{
    const cJSON *value;
    cJSON_ArrayForEach (value, values)
        if (!impersonate(connection, header, either(cJSON_GetStringValue(value), NULL), error))
            return false;
    return true;
}

static bool resolve_impersonation(struct connection *connection, const cJSON *user, const struct kube_flags *flags,
                                  GError **error)
{
    connection->as = g_strdup(either(flags->as, kubeconfig_text(user, "as")));
    if (!impersonate(connection, "User", connection->as, error) ||
        !impersonate(connection, "Uid", either(flags->as_uid, kubeconfig_text(user, "as-uid")), error))
        return false;
    for (char **group = flags->as_groups; group && *group; group++)
        if (!impersonate(connection, "Group", *group, error))
            return false;
    if (!(flags->as_groups && *flags->as_groups) &&
        !impersonate_each(connection, "Group", json_get(user, "as-groups"), error))
        return false;
    const cJSON *extras = json_get(user, "as-user-extra"), *extra;
    cJSON_ArrayForEach (extra, extras) {
        g_autofree char *key = g_uri_escape_string(extra->string, NULL, FALSE);
        g_autofree char *header = g_strconcat("Extra-", key, NULL);
        if (!impersonate_each(connection, header, extra, error))
            return false;
    }
    if (!connection->as && connection->impersonation->len > 0)
        return refuse(error, "impersonating a group, uid or extra needs a user too; pass --as");
    return true;
}

static bool resolve_cluster(struct connection *connection, const struct kubeconfig_entry *cluster, const char *name,
                            const struct kube_flags *flags, GError **error)
{
    if (resolve_server(connection, cluster->fields, flags, error) &&
        (!connection->secure || resolve_trust(connection, cluster->fields, flags, error)))
        return true;
    if (cluster->file)
        g_prefix_error(error, "cluster \"%s\" in %s: ", name, cluster->file);
    return false;
}

static bool resolve_user(struct connection *connection, const struct kubeconfig_entry *user, const cJSON *cluster,
                         const struct kube_flags *flags, GError **error)
{
    connection->login->user = g_strdup(connection->user);
    /* Like kubectl, keep credentials off a connection that is not encrypted. */
    if (!resolve_impersonation(connection, user->fields, flags, error) ||
        (connection->secure && !login_resolve(connection->login, user, cluster, flags, error))) {
        if (user->file)
            g_prefix_error(error, "user \"%s\" in %s: ", connection->user, user->file);
        return false;
    }
    /* A user and password in the server's URL are sent even so. */
    g_autofree char *name = g_uri_unescape_string(g_uri_get_user(connection->address), NULL);
    g_autofree char *password = g_uri_unescape_string(g_uri_get_password(connection->address), NULL);
    if (name)
        login_use_password(connection->login, name, password);
    return true;
}

/* A missing entry is returned as an empty one. */
static const struct kubeconfig_entry *find(GTree *entries, const char *name)
{
    static const struct kubeconfig_entry absent;
    const struct kubeconfig_entry *entry = name ? g_tree_lookup(entries, name) : NULL;
    return entry ? entry : &absent;
}

static bool leads_to(const struct kubeconfig *config, const struct kubeconfig_entry *context, const char *server)
{
    const struct kubeconfig_entry *cluster = find(config->clusters, kubeconfig_text(context->fields, "cluster"));
    const char *written = kubeconfig_text(cluster->fields, "server");
    g_autoptr(GUri) address = written ? address_parse(written) : NULL;
    g_autofree char *text = address ? address_text(address, NULL) : NULL;
    return same(text, server);
}

/* When flags choose another server, the settings of that server's own contexts must apply. */
static void note_detour(struct connection *connection, const struct kubeconfig *config,
                        const struct kubeconfig_entry *context, const struct kube_flags *flags)
{
    if (leads_to(config, context, connection->server))
        return;
    if (context->file)
        connection->detour = either(flags->server, NULL) ? g_strconcat("server ", connection->server, NULL)
                                                         : g_strconcat("cluster ", flags->cluster, NULL);
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (GTreeNode *node = first_node(config->contexts); node; node = g_tree_node_next(node))
        if (leads_to(config, g_tree_node_value(node), connection->server))
            g_strv_builder_add(names, g_tree_node_key(node));
    connection->contexts_there = g_strv_builder_end(names);
}

static bool resolve(struct connection *connection, const struct kubeconfig *config, const struct kube_flags *flags,
                    GError **error)
{
    const char *name = either(flags->context, config->current_context);
    const struct kubeconfig_entry *context = find(config->contexts, name);
    const char *cluster_name = either(flags->cluster, kubeconfig_text(context->fields, "cluster"));
    const char *user_name = either(flags->user, kubeconfig_text(context->fields, "user"));
    const struct kubeconfig_entry *cluster = find(config->clusters, cluster_name);
    const struct kubeconfig_entry *user = find(config->users, user_name);
    bool has_server = either(flags->server, NULL);

    if (!context->file && (either(flags->context, NULL) || (!has_server && !cluster_name)))
        return refuse_context(config, name, error);
    if (!cluster_name && !has_server)
        return refuse(error, "context \"%s\" in %s names no cluster; add one, or pass --cluster", name, context->file);
    if (!cluster->file && (!has_server || either(flags->cluster, NULL)))
        return refuse(error, "there is no cluster \"%s\" in %s; add it, or choose another context", cluster_name,
                      config->searched);
    if (!resolve_cluster(connection, cluster, cluster_name, flags, error))
        return false;

    bool needs_user = connection->secure && !either(flags->token, either(flags->client_certificate, NULL));
    if (user_name && !user->file && (needs_user || either(flags->user, NULL)))
        return refuse(error, "there is no user \"%s\" in %s; add it, or choose another context", user_name,
                      config->searched);
    connection->context = g_strdup(context->file ? name : either(cluster_name, g_uri_get_host(connection->address)));
    connection->user = g_strdup(either(user_name, connection->secure && !needs_user ? "(flags)" : "(none)"));
    connection->namespace = g_strdup(kubeconfig_text(context->fields, "namespace"));
    note_detour(connection, config, context, flags);
    return resolve_user(connection, user, cluster->fields, flags, error);
}

struct connection *connection_resolve(const struct kubeconfig *config, const struct kube_flags *flags, GError **error)
{
    g_autoptr(connection) result = g_new0(struct connection, 1);
    result->impersonation = g_ptr_array_new_with_free_func(g_free);
    result->login = g_new0(struct login, 1);
    return resolve(result, config, flags, error) ? g_steal_pointer(&result) : NULL;
}

/* A kubeconfig for the pod's service account, or NULL outside a pod. */
static cJSON *in_cluster_document(void)
{
    const char *host = either(g_getenv("KUBERNETES_SERVICE_HOST"), NULL);
    const char *port = either(g_getenv("KUBERNETES_SERVICE_PORT"), NULL);
    if (!host || !port || !g_file_test(SERVICE_ACCOUNT "token", G_FILE_TEST_EXISTS))
        return NULL;
    cJSON *document =
        cJSON_Parse("{\"current-context\": \"in-cluster\","
                    "\"contexts\": [{\"name\": \"in-cluster\", \"context\": {\"cluster\": \"local\", \"user\": "
                    "\"service-account\"}}],"
                    "\"clusters\": [{\"name\": \"local\", \"cluster\": {\"certificate-authority\": \"ca.crt\"}}],"
                    "\"users\": [{\"name\": \"service-account\", \"user\": {\"tokenFile\": \"token\"}}]}");
    g_autofree char *place = address_join(host, (int)g_ascii_strtoll(port, NULL, 10));
    g_autofree char *server = g_strconcat("https://", place, NULL);
    cJSON_AddStringToObject(json_get(json_get(document, "clusters")->child, "cluster"), "server", server);
    g_autofree char *namespace = login_read_file("namespace", SERVICE_ACCOUNT "namespace", NULL);
    cJSON_AddStringToObject(json_get(json_get(document, "contexts")->child, "context"), "namespace",
                            either(g_getenv("POD_NAMESPACE"), namespace ? g_strstrip(namespace) : ""));
    return document;
}

struct connection *connection_load(const struct kube_flags *flags, GError **error)
{
    g_autoptr(kubeconfig) config = kubeconfig_load(flags->kubeconfig, error);
    if (!config)
        return NULL;
    const char *context = either(flags->context, config->current_context);
    bool names_nothing = !context && !either(flags->cluster, either(flags->server, NULL));
    bool names_pod = same(context, "in-cluster") && !find(config->contexts, context)->file;
    cJSON *pod = names_nothing || names_pod ? in_cluster_document() : NULL;
    if (pod) {
        kubeconfig_free(config);
        config = kubeconfig_new();
        kubeconfig_merge(config, SERVICE_ACCOUNT "token", pod, NULL);
    }

    g_autoptr(connection) result = connection_resolve(config, flags, error);
    if (!result)
        return NULL;
    if (pem_read("certificate-authority", result->authority_file, &result->authority, error) &&
        login_read_files(result->login, error))
        return g_steal_pointer(&result);
    g_prefix_error(error, "context \"%s\": ", result->context);
    return NULL;
}

void connection_free(struct connection *connection)
{
    if (!connection)
        return;
    g_free(connection->context);
    g_free(connection->detour);
    g_strfreev(connection->contexts_there);
    g_free(connection->user);
    g_free(connection->as);
    g_free(connection->server);
    g_free(connection->namespace);
    g_clear_pointer(&connection->address, g_uri_unref);
    g_clear_pointer(&connection->proxy, g_uri_unref);
    g_free(connection->tls_server_name);
    g_free(connection->authority);
    g_free(connection->authority_file);
    g_clear_pointer(&connection->impersonation, g_ptr_array_unref);
    login_free(connection->login);
    g_free(connection);
}
