#include "client/http/renewal.h"

#include "client/auth/address.h"
#include "client/auth/oidc.h"
#include "client/http/api.h"
#include "model/base/error.h"

struct renewal {
    struct http *customer;
    const struct oidc *oidc;
    GPtrArray *clients, *connections; /* one of each for every request */
    char *endpoint;
    bool secret_in_header;
};

G_GNUC_PRINTF(2, 3) static void fail(struct renewal *renewal, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autoptr(GError) error = g_error_new_valist(FORESTER_ERROR, ERROR_CREDENTIAL, format, arguments);
    va_end(arguments);
    http_renewed(renewal->customer, NULL, error);
}

static struct connection *connection_to(const struct renewal *renewal, GUri *address, GError **error)
{
    static const char key[] = "idp-certificate-authority";
    g_autofree char *place = address_join(g_uri_get_host(address), address_port(address));
    g_autofree char *origin = g_strconcat(g_uri_get_scheme(address), "://", place, NULL);
    g_autoptr(kubeconfig) none = kubeconfig_new();
    g_autoptr(connection) made = connection_resolve(none, &(struct kube_flags){ .server = origin }, error);
    if (!made || !pem_locate(oidc_config(renewal->oidc), key, NULL, &made->authority_file, &made->authority, error) ||
        !pem_read(key, made->authority_file, &made->authority, error))
        return NULL;
    return g_steal_pointer(&made);
}

static char *escaped_field(const struct renewal *renewal, const char *key)
{
    const char *value = oidc_field(renewal->oidc, key);
    return value ? g_uri_escape_string(value, NULL, false) : NULL;
}

static void send_to(struct renewal *renewal, const char *url, struct http_request request)
{
    g_autoptr(GUri) address = address_parse(url);
    if (!address || (!same(g_uri_get_scheme(address), "https") && !address_is_loopback(address))) {
        fail(renewal, "the provider's address must be an https:// URL");
        return;
    }
    g_autoptr(GError) error = NULL;
    struct connection *connection = connection_to(renewal, address, &error);
    if (!connection) {
        fail(renewal, "%s", error->message);
        return;
    }
    g_autofree char *client = escaped_field(renewal, "client-id");
    g_autofree char *secret = escaped_field(renewal, "client-secret");
    if (renewal->secret_in_header)
        login_use_password(connection->login, client, secret);
    struct http *http = http_new(connection, false, (struct plugin_terminal){ 0 });
    g_ptr_array_add(renewal->connections, connection);
    g_ptr_array_add(renewal->clients, http);
    g_autofree char *path = g_strjoin("?", g_uri_get_path(address), g_uri_get_query(address), NULL);
    request.path = path;
    request.timeout_ms = REQUEST_TIMEOUT_MS;
    request.data = renewal;
    http_send(http, &request);
}

/* Some providers quote the token that they refuse. */
static void report_refusal(struct renewal *renewal, const struct http_reply *reply, const cJSON *answer)
{
    g_autofree char *words = g_strjoin(": ", json_text(answer, "error"), json_text(answer, "error_description"), NULL);
    g_autoptr(GString) reason = g_string_new(words);
    g_string_replace(reason, oidc_field(renewal->oidc, "refresh-token"), "…", 0);
    if (reason->len)
        fail(renewal, "the provider refused (%s). Log in again", reason->str);
    else if (reply->status == 200)
        fail(renewal, "the provider's answer has no id_token. Log in again");
    else
        fail(renewal, "the provider answered with HTTP %d", reply->status);
}

static void ask_for_tokens(struct renewal *renewal);

static void tokens_answered(const struct http_reply *reply, void *data)
{
    struct renewal *renewal = data;
    g_autoptr(cJSON) answer = cJSON_Parse(reply->body);
    bool refused = reply->status == 400 || reply->status == 401;
    if (reply_is_ok(reply) && kubeconfig_text(answer, "id_token")) {
        http_renewed(renewal->customer, answer, NULL);
    } else if (refused && renewal->secret_in_header && !same(json_text(answer, "error"), "invalid_grant")) {
        renewal->secret_in_header = false; /* some providers take it only in the form */
        ask_for_tokens(renewal);
    } else if (reply->error && !refused) {
        fail(renewal, "%s", reply->error->message);
    } else {
        report_refusal(renewal, reply, answer);
    }
}

static void ask_for_tokens(struct renewal *renewal)
{
    g_autoptr(GString) form = g_string_new("?grant_type=refresh_token");
    api_add_query(form, "refresh_token", oidc_field(renewal->oidc, "refresh-token"));
    if (!renewal->secret_in_header) {
        api_add_query(form, "client_id", oidc_field(renewal->oidc, "client-id"));
        api_add_query(form, "client_secret", oidc_field(renewal->oidc, "client-secret"));
    }
    send_to(renewal, renewal->endpoint,
            (struct http_request){ .method = "POST",
                                   .content_type = "application/x-www-form-urlencoded",
                                   .body = form->str + 1,
                                   .done = tokens_answered });
}

static void metadata_answered(const struct http_reply *reply, void *data)
{
    struct renewal *renewal = data;
    g_autoptr(cJSON) metadata = reply_json(reply);
    text_replace(&renewal->endpoint, g_strdup(kubeconfig_text(metadata, "token_endpoint")));
    renewal->secret_in_header = oidc_field(renewal->oidc, "client-secret") != NULL;
    if (renewal->endpoint)
        ask_for_tokens(renewal);
    else if (reply->error)
        fail(renewal, "%s", reply->error->message);
    else
        fail(renewal, "the provider names no token endpoint (HTTP %d). Check idp-issuer-url", reply->status);
}

static void start(void *data)
{
    struct renewal *renewal = data;
    g_ptr_array_set_size(renewal->clients, 0);
    g_ptr_array_set_size(renewal->connections, 0);
    renewal->secret_in_header = false;
    const char *issuer = oidc_field(renewal->oidc, "idp-issuer-url");
    g_autofree char *url =
        g_strconcat(issuer, g_str_has_suffix(issuer, "/") ? "" : "/", ".well-known/openid-configuration", NULL);
    send_to(renewal, url, (struct http_request){ .done = metadata_answered });
}

struct renewal *renewal_new(struct http *customer, const struct connection *connection)
{
    struct renewal *renewal = g_new(struct renewal, 1);
    *renewal = (struct renewal){ .customer = customer,
                                 .oidc = connection->login->oidc,
                                 .clients = g_ptr_array_new_with_free_func((GDestroyNotify)http_free),
                                 .connections = g_ptr_array_new_with_free_func((GDestroyNotify)connection_free) };
    http_renew_by(customer, start, renewal);
    return renewal;
}

void renewal_free(struct renewal *renewal)
{
    g_ptr_array_unref(renewal->clients);
    g_ptr_array_unref(renewal->connections);
    g_free(renewal->endpoint);
    g_free(renewal);
}
