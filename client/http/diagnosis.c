/* The part of exchange.h that puts failures into words. */
#include "client/auth/address.h"
#include "client/http/exchange.h"
#include "model/base/error.h"

#include <errno.h>

#define CHECK_NETWORK "Check the network, and any VPN or tunnel"

static GError *unreachable(const struct connection *connection, const char *cause, const char *next_step)
{
    g_autofree char *proxy = connection->proxy ? address_text(connection->proxy, NULL) : NULL;
    return g_error_new(FORESTER_ERROR, ERROR_UNREACHABLE, "cannot reach %s%s%s: %s. %s", connection->server,
                       proxy ? " through the proxy " : "", proxy ? proxy : "", cause, next_step);
}

static long number(const struct exchange *exchange, CURLINFO which)
{
    long value = 0;
    curl_easy_getinfo(exchange->transfer, which, &value);
    return value;
}

static const char *detail(const struct exchange *exchange, CURLcode result)
{
    return *exchange->detail ? exchange->detail : curl_easy_strerror(result);
}

static GError *diagnose_connect(const struct exchange *exchange)
{
    const struct connection *connection = exchange->connection;
    int code = (int)number(exchange, CURLINFO_OS_ERRNO);
    g_autofree char *cause = g_ascii_strdown(code ? g_strerror(code) : "no connection could be made", -1);
    if (connection->proxy)
        return unreachable(connection, cause, "Check that the proxy is running, and proxy-url or HTTPS_PROXY");
    if (code == ECONNREFUSED)
        return unreachable(connection, cause, "Check that the server, or the tunnel to it, is running on that port");
    return unreachable(connection, cause, CHECK_NETWORK);
}

static GError *diagnose_certificate(const struct exchange *exchange)
{
    const struct connection *connection = exchange->connection;
    const char *name = connection->tls_server_name ? connection->tls_server_name : g_uri_get_host(connection->address);
    /* libcurl has one code for all of these. */
    if (strstr(exchange->detail, "subject name")) {
        g_autofree char *cause = g_strdup_printf("its TLS certificate is not for the name %s", name);
        return unreachable(connection, cause, "Set tls-server-name to a name that the certificate lists");
    }
    if (strstr(exchange->detail, "has expired") || strstr(exchange->detail, "not yet valid"))
        return unreachable(connection, "its TLS certificate has expired or is not yet valid",
                           "Check this machine's clock, then the certificate");
    if (connection->authority)
        return unreachable(connection, "its TLS certificate is not signed by the given certificate-authority",
                           "If the cluster was rebuilt, fetch its kubeconfig again");
    return unreachable(connection, "its TLS certificate is not signed by an authority that this machine trusts",
                       "Give the cluster's certificate-authority in the kubeconfig");
}

static GError *diagnose_unsent(const struct exchange *exchange, CURLcode result)
{
    const struct connection *connection = exchange->connection;
    long tunnel = number(exchange, CURLINFO_HTTP_CONNECTCODE);
    if (tunnel >= 300) {
        g_autofree char *cause = g_strdup_printf("the proxy answered with HTTP %ld", tunnel);
        return unreachable(connection, cause,
                           tunnel == 407 ? "Put the right user:password@ in the proxy's URL"
                                         : "Check that the proxy can reach the server, or add the server to NO_PROXY");
    }
    switch (result) {
    case CURLE_COULDNT_RESOLVE_HOST:
        return unreachable(connection, "its name was not found in DNS", "Check the address, and any VPN");
    case CURLE_COULDNT_RESOLVE_PROXY:
        return unreachable(connection, "the proxy's name was not found in DNS", "Check proxy-url or HTTPS_PROXY");
    case CURLE_COULDNT_CONNECT:
        return diagnose_connect(exchange);
    case CURLE_OPERATION_TIMEDOUT:
        return unreachable(connection, "connecting timed out", CHECK_NETWORK);
    case CURLE_PROXY:
        return unreachable(connection, detail(exchange, result),
                           "Check the proxy's user and password, and that it can reach the server");
    case CURLE_PEER_FAILED_VERIFICATION:
        return diagnose_certificate(exchange);
    case CURLE_SSL_CACERT_BADFILE:
        if (!connection->authority)
            return unreachable(connection, "the authorities that this machine trusts cannot be read",
                               "Check SSL_CERT_FILE and SSL_CERT_DIR");
        return unreachable(connection, "the certificate-authority contains no valid certificate",
                           "Fetch the cluster's kubeconfig again");
    case CURLE_SSL_CERTPROBLEM:
    case CURLE_BAD_FUNCTION_ARGUMENT:
        return unreachable(connection, "the client certificate and key cannot be used",
                           "Check that they are a pair, in PEM, and that the key has no pass phrase");
    case CURLE_SSL_CONNECT_ERROR: {
        g_autofree char *cause = g_strdup_printf("the TLS handshake failed (%s)", detail(exchange, result));
        return unreachable(connection, cause, "Check that the API server, or the tunnel to it, is up on that port");
    }
    default:
        return unreachable(connection, detail(exchange, result), CHECK_NETWORK);
    }
}

/* Following it could hand the credential to another host. The rest of a login page's URL may hold a secret. */
static GError *diagnose_redirect(const struct exchange *exchange)
{
    char *location = NULL;
    curl_easy_getinfo(exchange->transfer, CURLINFO_REDIRECT_URL, &location);
    g_autoptr(GUri) target = location ? address_parse(location) : NULL;
    g_autofree char *cause = g_strdup_printf("it answered with a redirect to %s, which is never followed",
                                             target ? g_uri_get_host(target) : "another address");
    return unreachable(exchange->connection, cause, "Check that this is the API server's own address");
}

GError *exchange_diagnose(const struct exchange *exchange, CURLcode result)
{
    const char *server = exchange->connection->server;
    if (result == CURLE_OK)
        return exchange->status / 100 == 3 && exchange->status != 304 ? diagnose_redirect(exchange) : NULL;
    if (exchange->stopped)
        return g_error_new(FORESTER_ERROR, ERROR_UNREACHABLE, "%s %s", server, exchange->stopped);
    if (!exchange->sent)
        return diagnose_unsent(exchange, result);
    return g_error_new(FORESTER_ERROR, ERROR_UNREACHABLE, "lost the connection to %s (%s). " CHECK_NETWORK, server,
                       detail(exchange, result));
}

GError *exchange_diagnose_timeout(const struct connection *connection, const struct exchange *exchange, int timeout_ms)
{
    const char *stage = !exchange || !exchange->sent ? "connecting"
                        : exchange->status           ? "reading the answer"
                                                     : "waiting for an answer";
    g_autofree char *cause = g_strdup_printf("%s timed out after %g s", stage, timeout_ms / 1000.0);
    return unreachable(connection, cause, CHECK_NETWORK);
}
