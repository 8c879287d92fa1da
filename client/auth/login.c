#include "client/auth/login.h"

#include "client/auth/exec_plugin.h"
#include "client/auth/kuberc.h"
#include "client/auth/oidc.h"
#include "client/text/input.h"
#include "model/base/error.h"

static bool refuse(GError **error, const char *problem)
{
    g_set_error_literal(error, FORESTER_ERROR, ERROR_INPUT, problem);
    return false;
}

char *login_read_file(const char *key, const char *path, GError **error)
{
    GString *text = input_read_file(path, error);
    if (!text)
        g_prefix_error(error, "cannot read %s ", key);
    return text ? g_string_free(text, FALSE) : NULL;
}

static bool is_pem(const char *text)
{
    return strstr(text, "-----BEGIN ") && strstr(text, "-----END ");
}

bool pem_locate(const cJSON *fields, const char *key, const char *flag, char **file, char **pem, GError **error)
{
    g_autofree char *data_key = g_strconcat(key, "-data", NULL);
    const char *path = kubeconfig_text(fields, key), *data = kubeconfig_text(fields, data_key);
    bool flagged = flag && *flag;
    if (flagged || !data) {
        *file = g_strdup(flagged ? flag : path);
        return true;
    }
    if (path) {
        g_set_error(error, FORESTER_ERROR, ERROR_INPUT, "both %s and %s are set; remove one", key, data_key);
        return false;
    }
    gsize length;
    g_autofree guchar *bytes = g_base64_decode(data, &length);
    *pem = g_strndup((const char *)bytes, length);
    if (*pem && is_pem(*pem))
        return true;
    g_set_error(error, FORESTER_ERROR, ERROR_INPUT, "%s is not the base64 of a whole PEM file", data_key);
    return false;
}

bool pem_read(const char *key, const char *file, char **pem, GError **error)
{
    if (!file)
        return true;
    g_autofree char *text = login_read_file(key, file, error);
    if (!text)
        return false;
    if (!is_pem(text)) {
        g_set_error(error, FORESTER_ERROR, ERROR_INPUT, "%s %s is not a PEM file", key, file);
        return false;
    }
    text_replace(pem, g_steal_pointer(&text));
    return true;
}

static bool resolve_certificate(struct login *login, const cJSON *user, const struct kube_flags *flags, GError **error)
{
    struct credential *given = &login->given;
    if (!pem_locate(user, "client-certificate", flags->client_certificate, &login->certificate_file,
                    &given->certificate, error))
        return false;
    if (!login->certificate_file && !given->certificate)
        return true;
    if (!pem_locate(user, "client-key", flags->client_key, &login->key_file, &given->key, error))
        return false;
    return login->key_file || given->key || refuse(error, "a client certificate needs client-key or client-key-data");
}

void login_use_password(struct login *login, const char *name, const char *password)
{
    g_autofree char *pair = g_strconcat(name, ":", password, NULL);
    g_autofree char *encoded = g_base64_encode((const guchar *)pair, strlen(pair));
    text_replace(&login->given.authorization, g_strconcat("Basic ", encoded, NULL));
    g_clear_pointer(&login->token_file, g_free);
    g_clear_pointer(&login->oidc, oidc_free);
    g_clear_pointer(&login->exec, exec_config_free);
}

static bool resolve_token(struct login *login, const cJSON *user, const struct kube_flags *flags, GError **error)
{
    bool flagged = flags->token && *flags->token;
    const char *token = flagged ? flags->token : kubeconfig_text(user, "token");
    const char *name = kubeconfig_text(user, "username"), *password = kubeconfig_text(user, "password");
    if (token && (name || password))
        return refuse(error, "both a token and a username or password are set; remove one");
    if (token && !credential_set_token(&login->given, token))
        return refuse(error, "the token is blank or has a line break or another control character in it");
    if (!flagged)
        login->token_file = g_strdup(kubeconfig_text(user, "tokenFile"));
    if (name)
        login_use_password(login, name, password);
    return true;
}

static bool resolve_provider(struct login *login, const struct kubeconfig_entry *user, GError **error)
{
    const char *name = json_text(json_get(user->fields, "auth-provider"), "name");
    if (same(name, "gcp"))
        return refuse(error,
                      "the gcp auth-provider was removed from Kubernetes; use the plugin gke-gcloud-auth-plugin");
    if (same(name, "azure"))
        return refuse(error, "the azure auth-provider was removed from Kubernetes; use the plugin kubelogin");
    if (!same(name, "oidc"))
        return refuse(error, "the only supported auth-provider is oidc; use an exec plugin");
    if (login->given.authorization || login->token_file)
        return true;
    login->oidc = oidc_new(user, login->user);
    return credential_set_token(&login->given, oidc_field(login->oidc, "id-token")) || oidc_can_renew(login->oidc) ||
           refuse(error, "the oidc auth-provider has no id-token, and no refresh-token to get one with; log in again");
}

bool login_resolve(struct login *login, const struct kubeconfig_entry *user, const cJSON *cluster,
                   const struct kube_flags *flags, GError **error)
{
    const cJSON *exec = json_get(user->fields, "exec");
    if (!resolve_certificate(login, user->fields, flags, error) || !resolve_token(login, user->fields, flags, error))
        return false;
    if (cJSON_IsObject(json_get(user->fields, "auth-provider")))
        return cJSON_IsObject(exec) ? refuse(error, "both exec and auth-provider are set; remove one")
                                    : resolve_provider(login, user, error);
    bool has_another =
        login->given.authorization || login->token_file || login->given.certificate || login->certificate_file;
    if (!cJSON_IsObject(exec) || has_another)
        return true;
    login->exec = exec_config_new(exec, cluster, error);
    return login->exec && kuberc_allows_plugin(login->exec->argv[0], error);
}

static bool read_token(const char *path, struct credential *credential, GError **error)
{
    g_autofree char *token = login_read_file("tokenFile", path, error);
    if (!token)
        return false;
    if (credential_set_token(credential, token))
        return true;
    g_set_error(error, FORESTER_ERROR, ERROR_INPUT, "tokenFile %s must contain a token on one line", path);
    return false;
}

bool login_read_files(struct login *login, GError **error)
{
    /* As in kubectl, `token` is used while tokenFile cannot be read. */
    if (login->token_file && login->given.authorization)
        read_token(login->token_file, &login->given, NULL);
    else if (login->token_file && !read_token(login->token_file, &login->given, error))
        return false;
    return pem_read("client-certificate", login->certificate_file, &login->given.certificate, error) &&
           pem_read("client-key", login->key_file, &login->given.key, error);
}

/* A pipe, such as a shell's <(...), can be read only once, and opening it again may block. */
static bool can_read_again(const char *path)
{
    return path && g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

void login_read_again(const struct login *login, struct credential *credential)
{
    if (can_read_again(login->token_file))
        read_token(login->token_file, credential, NULL);
    if (can_read_again(login->certificate_file))
        pem_read("client-certificate", login->certificate_file, &credential->certificate, NULL);
    if (can_read_again(login->key_file))
        pem_read("client-key", login->key_file, &credential->key, NULL);
    if (login->oidc) {
        oidc_read_again(login->oidc);
        credential_set_token(credential, oidc_field(login->oidc, "id-token"));
    }
}

const char *login_advice(const struct login *login)
{
    if (login->exec)
        return "The credential plugin's login may have expired or be for another cluster: log in again";
    if (login->oidc)
        return oidc_can_renew(login->oidc)
                   ? "The OIDC login may be for another cluster, or this machine's clock wrong: log in again"
                   : "The OIDC id-token may have expired, and like kubectl, forester needs a refresh-token to renew "
                     "it: "
                     "log in again";
    if (login->given.certificate)
        return "The client certificate may have expired or be for another cluster: get a new one";
    if (login->given.authorization)
        return "The token or password may have expired or be for another cluster: get a new one";
    return "No credential was sent: the context needs an https:// server and a user with a token, certificate or "
           "plugin";
}

void login_free(struct login *login)
{
    if (!login)
        return;
    credential_clear(&login->given);
    g_free(login->token_file);
    g_free(login->certificate_file);
    g_free(login->key_file);
    oidc_free(login->oidc);
    g_free(login->user);
    exec_config_free(login->exec);
    g_free(login);
}
