#include "client/http/exchange.h"

#include "client/auth/address.h"
#include "client/http/trust.h"

#define BODY_LIMIT_MIB 64
#define WARNING "Warning:"
#define STOP_TRANSFER ((size_t)0xFFFFFFFF) /* CURL_WRITEFUNC_ERROR, since 7.87 */

enum { BUFFER_BYTES = 512 * 1024 };
enum { CONNECT_TIMEOUT_S = 10, KEEPALIVE_S = 30 };

static bool is_get(const struct exchange *exchange)
{
    return same(exchange->request->method, "GET");
}

/* Before 7.80, libcurl's trace is the only way to know that a request was sent. */
/* NOLINTNEXTLINE(readability-non-const-parameter): the type is libcurl's. */
static int on_trace(CURL *transfer, curl_infotype type, char *text, size_t length, void *data)
{
    struct exchange *exchange = data;
    const char *method = exchange->request->method;
    /* A proxy's CONNECT is traced too. */
    if (type == CURLINFO_HEADER_OUT && length > strlen(method) && memcmp(text, method, strlen(method)) == 0) {
        exchange->sent = true;
        exchange->on_sent(exchange->owner);
        curl_easy_setopt(transfer, CURLOPT_VERBOSE, 0L);
    }
    return 0;
}

static size_t give_body(char *buffer, size_t size, size_t count, void *data)
{
    struct exchange *exchange = data;
    size_t length = strnlen(exchange->unsent, size * count);
    memcpy(buffer, exchange->unsent, length);
    exchange->unsent += length;
    return length;
}

/* When a reused connection dies before any answer, libcurl silently sends the request again on a new one, and no option
 * turns that off. Withholding the body the second time prevents it. */
static int refuse_rewinding(void *data, curl_off_t offset G_GNUC_UNUSED, int origin G_GNUC_UNUSED)
{
    struct exchange *exchange = data;
    exchange->stopped = "closed the connection before it answered";
    return CURL_SEEKFUNC_FAIL;
}

/* The header reads: 299 - "text, with backslash escapes". */
static void take_warning(struct exchange *exchange, const char *value, size_t length)
{
    g_autofree char *text = g_strstrip(g_strndup(value, length));
    GString *all = g_string_new(exchange->warning);
    if (all->len > 0)
        g_string_append_c(all, '\n');
    for (const char *at = strchr(text, '"') ? strchr(text, '"') + 1 : text; *at && *at != '"'; at++) {
        if (*at == '\\' && at[1])
            at++;
        g_string_append_c(all, *at);
    }
    text_replace(&exchange->warning, g_string_free(all, all->len == 0));
}

static bool pass_on(struct exchange *exchange, const char *bytes, size_t length)
{
    if (!exchange->request->stream(bytes, length, exchange->request->data))
        exchange->stopped = "sent an answer that could not be read";
    return !exchange->stopped;
}

static size_t on_header(const char *line, size_t size, size_t count, void *data)
{
    struct exchange *exchange = data;
    size_t length = size * count;
    long status = 0;
    curl_off_t retry_after = 0;
    bool is_last = length > 0 && (*line == '\r' || *line == '\n');
    curl_easy_getinfo(exchange->transfer, CURLINFO_RESPONSE_CODE, &status);
    /* Interim answers come before the real headers, and trailers after. */
    if (status < 200 || exchange->status)
        return length;
    if (length > strlen(WARNING) && g_ascii_strncasecmp(line, WARNING, strlen(WARNING)) == 0)
        take_warning(exchange, line + strlen(WARNING), length - strlen(WARNING));
    if (!is_last)
        return length;
    curl_easy_getinfo(exchange->transfer, CURLINFO_RETRY_AFTER, &retry_after);
    exchange->status = (int)status;
    exchange->retry_after = (int)CLAMP(retry_after, 0, 3600);
    exchange->streaming = exchange->request->stream && status < 300;
    return !exchange->streaming || pass_on(exchange, "", 0) ? length : STOP_TRANSFER;
}

static size_t on_body(const char *bytes, size_t size, size_t count, void *data)
{
    struct exchange *exchange = data;
    size_t length = size * count;
    if (exchange->streaming)
        return length == 0 || pass_on(exchange, bytes, length) ? length : STOP_TRANSFER;
    if (exchange->body->len + length > (size_t)BODY_LIMIT_MIB << 20) {
        exchange->stopped = "sent an answer of more than " G_STRINGIFY(BODY_LIMIT_MIB) " MiB";
        return STOP_TRANSFER;
    }
    g_string_append_len(exchange->body, bytes, (gssize)length);
    return length;
}

static void add_header(struct exchange *exchange, const char *name, const char *value)
{
    g_autofree char *line = g_strconcat(name, ": ", value, NULL);
    exchange->headers = curl_slist_append(exchange->headers, line);
}

/* From memory, so that no key is ever written to a file. */
static void set_pem(CURL *transfer, CURLoption option, const char *pem)
{
    struct curl_blob blob = { .data = (char *)pem, .len = strlen(pem), .flags = CURL_BLOB_COPY };
    curl_easy_setopt(transfer, option, &blob);
}

static void set_route(struct exchange *exchange)
{
    const struct connection *connection = exchange->connection;
    CURL *transfer = exchange->transfer;
    /* libcurl checks the certificate against the URL's host, so that gets tls-server-name and is then redirected. */
    g_autofree char *base = address_text(connection->address, connection->tls_server_name);
    g_autofree char *url = g_strconcat(base, exchange->request->path, NULL);
    curl_easy_setopt(transfer, CURLOPT_URL, url);
    curl_easy_setopt(transfer, CURLOPT_PATH_AS_IS, 1L);
    if (connection->tls_server_name) {
        g_autofree char *real = address_join(g_uri_get_host(connection->address), address_port(connection->address));
        g_autofree char *rule = g_strconcat("::", real, NULL);
        exchange->route = curl_slist_append(NULL, rule);
        curl_easy_setopt(transfer, CURLOPT_CONNECT_TO, exchange->route);
        add_header(exchange, "Host", real);
    }
    /* Both are always set, or libcurl would apply the proxy variables by its own rules. */
    g_autofree char *proxy = connection->proxy ? g_uri_to_string(connection->proxy) : NULL;
    curl_easy_setopt(transfer, CURLOPT_PROXY, proxy ? proxy : "");
    curl_easy_setopt(transfer, CURLOPT_NOPROXY, "");
    curl_easy_setopt(transfer, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);

    /* Wait for a connection that is being made, to share it. Plain http has none to share. */
    curl_easy_setopt(transfer, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_2TLS);
    curl_easy_setopt(transfer, CURLOPT_PIPEWAIT, (long)connection->secure);
    curl_easy_setopt(transfer, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_TIMEOUT_S);
    curl_easy_setopt(transfer, CURLOPT_TCP_KEEPALIVE, 1L);
    curl_easy_setopt(transfer, CURLOPT_TCP_KEEPIDLE, (long)KEEPALIVE_S);
    curl_easy_setopt(transfer, CURLOPT_TCP_KEEPINTVL, (long)KEEPALIVE_S);
#if CURL_AT_LEAST_VERSION(7, 87, 0)
    /* Without this, ending a transfer blocks until its name lookup is over. */
    curl_easy_setopt(transfer, CURLOPT_QUICK_EXIT, 1L);
#endif
}

static void set_identity(struct exchange *exchange, const struct credential *credential)
{
    if (credential->authorization)
        add_header(exchange, "Authorization", credential->authorization);
    if (credential->certificate) {
        set_pem(exchange->transfer, CURLOPT_SSLCERT_BLOB, credential->certificate);
        set_pem(exchange->transfer, CURLOPT_SSLKEY_BLOB, credential->key);
        /* Otherwise OpenSSL asks on the terminal for an encrypted key's pass phrase, and blocks. */
        curl_easy_setopt(exchange->transfer, CURLOPT_KEYPASSWD, "");
    }
    EACH_ITEM (const char, line, exchange->connection->impersonation)
        exchange->headers = curl_slist_append(exchange->headers, line);
}

static void set_request(struct exchange *exchange)
{
    const struct http_request *request = exchange->request;
    CURL *transfer = exchange->transfer;
    /* The API server indents its JSON for a client whose name begins with "curl". */
    curl_easy_setopt(transfer, CURLOPT_USERAGENT, "forester/" VERSION);
    add_header(exchange, "Accept", request->accept ? request->accept : "application/json");
    if (exchange->connection->compress)
        curl_easy_setopt(transfer, CURLOPT_ACCEPT_ENCODING, "gzip");
    if (is_get(exchange))
        return;
    curl_easy_setopt(transfer, CURLOPT_CUSTOMREQUEST, request->method);
    exchange->unsent = request->body && *request->body ? request->body : "{}";
    curl_easy_setopt(transfer, CURLOPT_POST, 1L);
    curl_easy_setopt(transfer, CURLOPT_POSTFIELDSIZE, (long)strlen(exchange->unsent));
    curl_easy_setopt(transfer, CURLOPT_READFUNCTION, give_body);
    curl_easy_setopt(transfer, CURLOPT_READDATA, exchange);
    curl_easy_setopt(transfer, CURLOPT_SEEKFUNCTION, refuse_rewinding);
    curl_easy_setopt(transfer, CURLOPT_SEEKDATA, exchange);
    add_header(exchange, "Content-Type", request->content_type ? request->content_type : "application/json");
    exchange->headers = curl_slist_append(exchange->headers, "Expect:");
}

struct exchange *exchange_new(const struct connection *connection, const struct http_request *request,
                              const struct credential *credential)
{
    struct exchange *exchange = g_new0(struct exchange, 1);
    CURL *transfer = exchange->transfer = curl_easy_init();
    exchange->connection = connection;
    exchange->request = request;
    exchange->body = g_string_new(NULL);
    set_route(exchange);
    trust_apply(transfer, connection);
    set_identity(exchange, credential);
    set_request(exchange);
    curl_easy_setopt(transfer, CURLOPT_HTTPHEADER, exchange->headers);
    /* If an HTTP/2 reply overflows this buffer, libcurl 7.88 can hold the rest back until more traffic arrives. */
    curl_easy_setopt(transfer, CURLOPT_BUFFERSIZE, (long)BUFFER_BYTES);
    curl_easy_setopt(transfer, CURLOPT_PRIVATE, exchange);
    curl_easy_setopt(transfer, CURLOPT_ERRORBUFFER, exchange->detail);
    curl_easy_setopt(transfer, CURLOPT_DEBUGFUNCTION, on_trace);
    curl_easy_setopt(transfer, CURLOPT_DEBUGDATA, exchange);
    curl_easy_setopt(transfer, CURLOPT_VERBOSE, 1L);
    curl_easy_setopt(transfer, CURLOPT_HEADERFUNCTION, on_header);
    curl_easy_setopt(transfer, CURLOPT_HEADERDATA, exchange);
    curl_easy_setopt(transfer, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(transfer, CURLOPT_WRITEDATA, exchange);
    return exchange;
}

struct exchange *exchange_of(CURL *transfer)
{
    char *exchange = NULL;
    curl_easy_getinfo(transfer, CURLINFO_PRIVATE, &exchange);
    return (void *)exchange;
}

void exchange_free(struct exchange *exchange)
{
    if (!exchange)
        return;
    curl_easy_cleanup(exchange->transfer);
    curl_slist_free_all(exchange->headers);
    curl_slist_free_all(exchange->route);
    g_string_free(exchange->body, TRUE);
    g_free(exchange->warning);
    g_free(exchange);
}
