#include "client/http/http.h"

#include "client/auth/credentials.h"
#include "client/http/exchange.h"
#include "client/http/pool.h"
#include "model/base/error.h"

/* An API server takes 100 streams on a connection. Calls that find it full would each open one of their own, so past
 * this many they start one by one. */
enum { STARTED_TOGETHER = 90 };

struct http {
    const struct connection *connection;
    bool read_only;
    struct credentials *credentials;
    struct pool *pool;
    GQueue waiting, running, ended; /* each call is in one of these */
    guint turn;                     /* the source that will start and deliver calls */
    void (*renew)(void *data);
    void *renewer;
    bool renewing;
};

struct http_call {
    struct http *http;
    GQueue *queue;
    GList link;
    struct http_request request;
    GStringChunk *strings;     /* the request's */
    struct exchange *exchange; /* the latest attempt, or NULL */
    unsigned generation;       /* of the credential that it used */
    bool second_try;
    guint deadline;
    GError *error;
};

static gboolean take_turn(void *data);

/* Callers are called back from a source of our own, never from inside libcurl or one of our functions. */
static void schedule(void *data)
{
    struct http *http = data;
    if (!http->turn)
        http->turn = g_idle_add_full(G_PRIORITY_DEFAULT, take_turn, http, NULL);
}

static void leave_queue(struct http_call *call)
{
    if (call->queue == &call->http->running)
        pool_remove(call->http->pool, call->exchange->transfer);
    if (call->queue)
        g_queue_unlink(call->queue, &call->link);
    schedule(call->http);
}

static void move(struct http_call *call, GQueue *queue)
{
    leave_queue(call);
    call->queue = queue;
    g_queue_push_tail_link(queue, &call->link);
    if (queue != &call->http->running)
        g_clear_handle_id(&call->deadline, g_source_remove);
}

/* Takes the error, which may be NULL. */
static void end(struct http_call *call, GError *error)
{
    call->error = error;
    move(call, &call->http->ended);
}

static void call_free(struct http_call *call)
{
    g_clear_handle_id(&call->deadline, g_source_remove);
    exchange_free(call->exchange);
    g_string_chunk_free(call->strings);
    g_clear_error(&call->error);
    g_free(call);
}

static GError *rejection(const struct connection *connection)
{
    return g_error_new(FORESTER_ERROR, ERROR_CREDENTIAL, "%s does not accept the credential of user %s (401). %s",
                       connection->server, connection->user, login_advice(connection->login));
}

/* HNC's webhook answers 401 to a user who lacks permissions over a subtree, which says nothing of the credential. */
static bool is_rejection(const struct exchange *exchange)
{
    if (exchange->status != 401)
        return false;
    g_autoptr(cJSON) status = cJSON_ParseWithLength(exchange->body->str, exchange->body->len);
    const char *message = json_text(status, "message");
    return !message || !g_str_has_prefix(message, "admission webhook \"");
}

/* Calls that wait to share a connection would each try in turn, and take as long again to fail. */
static void end_unsent(struct http *http, const GError *error)
{
    for (GList *link = http->running.head, *next; link; link = next) {
        struct http_call *call = link->data;
        next = link->next;
        if (!call->exchange->sent)
            end(call, g_error_copy(error));
    }
}

static void on_transfer_ended(CURL *transfer, CURLcode result)
{
    struct exchange *exchange = exchange_of(transfer);
    struct http_call *call = exchange->owner;
    struct http *http = call->http;
    GError *error = exchange_diagnose(exchange, result);
    bool rejected = !error && is_rejection(exchange);
    if (!error)
        credentials_report(http->credentials, call->generation, !rejected);
    if (rejected && !call->second_try && same(call->request.method, "GET")) {
        call->second_try = true;
        move(call, &http->waiting);
        return;
    }
    end(call, rejected ? rejection(http->connection) : error);
    if (result == CURLE_OPERATION_TIMEDOUT && !exchange->sent)
        end_unsent(http, error);
}

static void on_sent(void *data)
{
    const struct http_call *call = data;
    schedule(call->http);
}

static gboolean on_deadline(void *data)
{
    struct http_call *call = data;
    call->deadline = 0;
    end(call, exchange_diagnose_timeout(call->http->connection, call->exchange, call->request.timeout_ms));
    return G_SOURCE_REMOVE;
}

static bool has_room(const struct http *http)
{
    const struct http_call *latest = http->running.tail ? http->running.tail->data : NULL;
    return !latest || http->running.length < STARTED_TOGETHER || latest->exchange->sent;
}

static void start(struct http_call *call, const struct credential *credential)
{
    struct http *http = call->http;
    unsigned generation = credentials_generation(http->credentials);
    if (call->exchange && call->generation == generation) {
        end(call, rejection(http->connection)); /* there is no fresher credential to try */
        return;
    }
    g_clear_pointer(&call->exchange, exchange_free);
    if (call->request.timeout_ms > 0 && !call->deadline)
        call->deadline = g_timeout_add((guint)call->request.timeout_ms, on_deadline, call);
    if (!has_room(http))
        return;
    call->generation = generation;
    call->exchange = exchange_new(http->connection, &call->request, credential);
    call->exchange->owner = call;
    call->exchange->on_sent = on_sent;
    move(call, &http->running);
    pool_add(http->pool, call->exchange->transfer);
}

static void start_waiting(struct http *http)
{
    if (g_queue_is_empty(&http->waiting))
        return;
    g_autoptr(GError) error = NULL;
    const struct credential *credential = credentials_get(http->credentials, &error);
    if (credentials_await_renewal(http->credentials) && !http->renewing) {
        http->renewing = true;
        http->renew(http->renewer);
    }
    for (GList *link = http->waiting.head, *next; link; link = next) {
        next = link->next;
        if (credential)
            start(link->data, credential);
        else if (error)
            end(link->data, g_error_copy(error));
    }
}

static void deliver(struct http_call *call)
{
    const struct exchange *exchange = call->exchange;
    struct http_reply reply = { .error = call->error, .body = "" };
    if (exchange) {
        reply.status = exchange->status;
        reply.sent = exchange->sent && !g_error_matches(call->error, FORESTER_ERROR, ERROR_CREDENTIAL);
        reply.body = exchange->body->str;
        reply.retry_after = exchange->retry_after;
        reply.warning = exchange->warning;
    }
    g_queue_unlink(call->queue, &call->link);
    call->request.done(&reply, call->request.data);
    call_free(call);
}

static gboolean take_turn(void *data)
{
    struct http *http = data;
    http->turn = 0;
    start_waiting(http);
    /* Delivers only the calls that have ended by now: a callback that sends again must not keep the loop from other
     * work. */
    for (guint count = http->ended.length; count > 0 && http->ended.head; count--)
        deliver(http->ended.head->data);
    return G_SOURCE_REMOVE;
}

struct http *http_new(const struct connection *connection, bool read_only, struct plugin_terminal terminal)
{
    struct http *http = g_new0(struct http, 1);
    http->connection = connection;
    http->read_only = read_only;
    http->credentials = credentials_new(connection, terminal, schedule, http);
    http->pool = pool_new(on_transfer_ended);
    return http;
}

void http_free(struct http *http)
{
    if (!http)
        return;
    GQueue *queues[] = { &http->waiting, &http->running, &http->ended };
    for (size_t i = 0; i < G_N_ELEMENTS(queues); i++)
        while (!g_queue_is_empty(queues[i]))
            http_cancel(g_queue_peek_head(queues[i]));
    pool_free(http->pool);
    credentials_free(http->credentials);
    g_clear_handle_id(&http->turn, g_source_remove);
    g_free(http);
}

static const char *keep(struct http_call *call, const char *text)
{
    return text ? g_string_chunk_insert(call->strings, text) : NULL;
}

struct http_call *http_send(struct http *http, const struct http_request *request)
{
    struct http_call *call = g_new0(struct http_call, 1);
    call->http = http;
    call->link.data = call;
    call->strings = g_string_chunk_new(256);
    call->request = *request;
    call->request.method = keep(call, request->method ? request->method : "GET");
    call->request.path = keep(call, request->path);
    call->request.accept = keep(call, request->accept);
    call->request.content_type = keep(call, request->content_type);
    call->request.body = keep(call, request->body);
    if (http->read_only && !same(call->request.method, "GET"))
        end(call, g_error_new_literal(FORESTER_ERROR, ERROR_REFUSED, "read-only mode is on, so nothing was sent"));
    else
        move(call, &http->waiting);
    return call;
}

void http_cancel(struct http_call *call)
{
    if (!call)
        return;
    leave_queue(call);
    call_free(call);
}

/* libcurl goes on reusing an HTTP/2 connection that has died silently. Only a new pool gets rid of it. */
void http_reset(struct http *http, const char *why)
{
    while (!g_queue_is_empty(&http->running))
        end(g_queue_peek_head(&http->running), g_error_new_literal(FORESTER_ERROR, ERROR_UNREACHABLE, why));
    pool_free(http->pool);
    http->pool = pool_new(on_transfer_ended);
}

bool http_awaits_credential(const struct http *http)
{
    return http->waiting.length > 0 && credentials_plugin_runs(http->credentials);
}

void http_renew_by(struct http *http, void (*start_renewal)(void *data), void *data)
{
    http->renew = start_renewal;
    http->renewer = data;
}

void http_renewed(struct http *http, const cJSON *answer, const GError *failure)
{
    http->renewing = false;
    credentials_renewed(http->credentials, answer, failure);
    schedule(http);
}
