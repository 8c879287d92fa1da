#include "client/auth/exec_plugin.h"

#include "client/text/yaml.h"
#include "model/base/error.h"

#define API_GROUP "client.authentication.k8s.io"

/* Long enough for a person to finish a login in a browser. */
enum { TIMEOUT_MS = 120 * 1000 };

static const char *const mode_names[] = {
    [INTERACTIVE_NEVER] = "Never", [INTERACTIVE_IF_AVAILABLE] = "IfAvailable", [INTERACTIVE_ALWAYS] = "Always"
};

/* An enum interactivity, or -1. */
static int read_mode(const cJSON *exec)
{
    const char *name = kubeconfig_text(exec, "interactiveMode");
    if (!name && same(json_text(exec, "apiVersion"), API_GROUP "/v1beta1"))
        return INTERACTIVE_IF_AVAILABLE;
    for (int mode = 0; mode < (int)G_N_ELEMENTS(mode_names); mode++)
        if (same(name, mode_names[mode]))
            return mode;
    return -1;
}

static const char *config_problem(const cJSON *exec)
{
    const char *version = json_text(exec, "apiVersion");
    if (!kubeconfig_text(exec, "command"))
        return "exec has no command";
    if (!same(version, API_GROUP "/v1") && !same(version, API_GROUP "/v1beta1"))
        return "exec's apiVersion must be " API_GROUP
               "/v1 or v1beta1; generate the kubeconfig again with a current version of the plugin";
    if (read_mode(exec) < 0)
        return "exec's interactiveMode must be Never, IfAvailable or Always";
    const cJSON *variables = json_get(exec, "env"), *variable;
    cJSON_ArrayForEach (variable, variables)
        if (!kubeconfig_text(variable, "name") || strchr(json_text(variable, "name"), '='))
            return "each of exec's env entries needs a name, with no = in it";
    return NULL;
}

static const char *text_or_empty(const cJSON *value)
{
    return cJSON_IsString(value) ? value->valuestring : "";
}

/* The part of spec.cluster that no flag changes. */
static cJSON *cluster_info_from(const cJSON *cluster)
{
    cJSON *info = cJSON_CreateObject();
    const cJSON *extensions = json_get(cluster, "extensions"), *item, *config = NULL;
    cJSON_ArrayForEach (item, extensions)
        if (same(json_text(item, "name"), API_GROUP "/exec"))
            config = json_get(item, "extension");
    cJSON_AddItemToObject(info, "config", config ? cJSON_Duplicate(config, true) : cJSON_CreateNull());
    if (kubeconfig_text(cluster, "proxy-url"))
        cJSON_AddStringToObject(info, "proxy-url", json_text(cluster, "proxy-url"));
    if (cJSON_IsTrue(json_get(cluster, "disable-compression")))
        cJSON_AddTrueToObject(info, "disable-compression");
    return info;
}

struct exec_config *exec_config_new(const cJSON *exec, const cJSON *cluster, GError **error)
{
    const char *problem = config_problem(exec);
    if (problem) {
        g_set_error_literal(error, FORESTER_ERROR, ERROR_INPUT, problem);
        return NULL;
    }
    struct exec_config *config = g_new0(struct exec_config, 1);
    config->api_version = g_strdup(json_text(exec, "apiVersion"));
    config->install_hint = g_strdup(kubeconfig_text(exec, "installHint"));
    config->interactivity = read_mode(exec);
    if (cJSON_IsTrue(json_get(exec, "provideClusterInfo")))
        config->cluster_info = cluster_info_from(cluster);
    config->wait_ms = TIMEOUT_MS;

    const cJSON *arguments = json_get(exec, "args"), *variables = json_get(exec, "env"), *item;
    g_autoptr(GStrvBuilder) argv = g_strv_builder_new();
    g_strv_builder_add(argv, json_text(exec, "command"));
    cJSON_ArrayForEach (item, arguments)
        g_strv_builder_add(argv, text_or_empty(item));
    config->argv = g_strv_builder_end(argv);
    config->environment = g_get_environ();
    cJSON_ArrayForEach (item, variables)
        config->environment = g_environ_setenv(config->environment, json_text(item, "name"),
                                               text_or_empty(json_get(item, "value")), TRUE);
    return config;
}

void exec_config_free(struct exec_config *config)
{
    if (!config)
        return;
    g_free(config->api_version);
    g_strfreev(config->argv);
    g_strfreev(config->environment);
    g_free(config->install_hint);
    cJSON_Delete(config->cluster_info);
    g_free(config);
}

static cJSON *describe_cluster(const struct exec_config *config, const struct connection *connection)
{
    cJSON *info = cJSON_Duplicate(config->cluster_info, true);
    cJSON_AddStringToObject(info, "server", connection->server);
    if (connection->tls_server_name)
        cJSON_AddStringToObject(info, "tls-server-name", connection->tls_server_name);
    if (connection->insecure)
        cJSON_AddTrueToObject(info, "insecure-skip-tls-verify");
    if (connection->authority) {
        g_autofree char *data = g_base64_encode((const guchar *)connection->authority, strlen(connection->authority));
        cJSON_AddStringToObject(info, "certificate-authority-data", data);
    }
    return info;
}

GStrv exec_plugin_environment(const struct exec_config *config, const struct connection *connection, bool interactive)
{
    g_autoptr(cJSON) request = cJSON_CreateObject();
    cJSON_AddStringToObject(request, "kind", "ExecCredential");
    cJSON_AddStringToObject(request, "apiVersion", config->api_version);
    cJSON *spec = cJSON_AddObjectToObject(request, "spec");
    cJSON_AddBoolToObject(spec, "interactive", interactive);
    if (config->cluster_info)
        cJSON_AddItemToObject(spec, "cluster", describe_cluster(config, connection));
    char *text = cJSON_PrintUnformatted(request);
    GStrv environment = g_environ_setenv(g_strdupv(config->environment), "KUBERNETES_EXEC_INFO", text, TRUE);
    cJSON_free(text);
    return environment;
}

static const char *read_status(const cJSON *status, struct credential *credential, gint64 *expiry)
{
    const char *token = kubeconfig_text(status, "token"), *timestamp = kubeconfig_text(status, "expirationTimestamp");
    const char *certificate = kubeconfig_text(status, "clientCertificateData");
    const char *key = kubeconfig_text(status, "clientKeyData");
    g_autoptr(GDateTime) time = timestamp ? g_date_time_new_from_iso8601(timestamp, NULL) : NULL;
    if (!token && !certificate && !key)
        return "gave neither a token nor a client certificate";
    if (!certificate != !key)
        return "gave only one of clientCertificateData and clientKeyData";
    if (timestamp && !time)
        return "gave an expirationTimestamp that is not an RFC 3339 time";
    if (token && !credential_set_token(credential, token))
        return "gave a token that is blank or has a control character in it";
    credential->certificate = g_strdup(certificate);
    credential->key = g_strdup(key);
    *expiry = time ? g_date_time_to_unix(time) * G_USEC_PER_SEC + g_date_time_get_microsecond(time) : G_MAXINT64;
    return NULL;
}

/* No message quotes the output, not even the parser's: it may hold a credential. */
bool exec_plugin_read(const struct exec_config *config, const GString *output, struct credential *credential,
                      gint64 *expiry, GError **error)
{
    g_autoptr(cJSON) answer = yaml_read(config->argv[0], output->str, output->len, NULL);
    const char *kind = json_text(answer, "kind"), *problem;
    if (!cJSON_IsObject(answer) || (kind && !same(kind, "ExecCredential")))
        problem = "did not print an ExecCredential; run it by hand to see what it prints";
    else if (!same(json_text(answer, "apiVersion"), config->api_version))
        problem = "answered with an apiVersion that differs from exec.apiVersion in the kubeconfig; set that to the "
                  "plugin's version";
    else
        problem = read_status(json_get(answer, "status"), credential, expiry);
    if (problem)
        g_set_error_literal(error, FORESTER_ERROR, ERROR_CREDENTIAL, problem);
    return !problem;
}
