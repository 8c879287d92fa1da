#include "client/http/http.h"

#include "assert_holds.h"
#include "client/auth/login.h"
#include "model/base/error.h"
#include "scripted_server.h"

#include <curl/curlver.h>
#include <glib/gstdio.h>
#include <netdb.h>
#include <unistd.h>

static struct scripted_server *server;
static struct connection *target;
static struct http *http;

struct outcome {
    int calls, status, retry_after, code, pieces;
    bool sent, refuses_stream;
    char body[256], error[512], warning[256], streamed[256];
    struct http_call *cancels;
};

/* Stands in for the system's resolver, so that no test asks a real one. It hangs while `resolver` is held. */
static GMutex resolver;
static int lookups;

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): the C library's names are reserved. */
int getaddrinfo(const char *name, const char *service, const struct addrinfo *hints, struct addrinfo **result)
{
    (void)name, (void)service, (void)hints, (void)result;
    g_atomic_int_inc(&lookups);
    g_main_context_wakeup(NULL);
    g_mutex_lock(&resolver);
    g_mutex_unlock(&resolver);
    return EAI_NONAME;
}

static void on_done(const struct http_reply *reply, void *data)
{
    struct outcome *outcome = data;
    outcome->calls++;
    outcome->status = reply->status;
    outcome->sent = reply->sent;
    outcome->retry_after = reply->retry_after;
    outcome->code = reply->error ? reply->error->code : -1;
    g_strlcpy(outcome->body, reply->body, sizeof outcome->body);
    g_strlcpy(outcome->error, reply->error ? reply->error->message : "", sizeof outcome->error);
    g_strlcpy(outcome->warning, reply->warning ? reply->warning : "", sizeof outcome->warning);
    http_cancel(outcome->cancels);
}

static bool on_piece(const char *bytes, size_t length, void *data)
{
    struct outcome *outcome = data;
    g_autofree char *piece = g_strdup_printf("[%.*s]", (int)length, bytes);
    g_strlcat(outcome->streamed, piece, sizeof outcome->streamed);
    outcome->pieces++;
    return !outcome->refuses_stream;
}

static struct http_call *begin(struct http_request request, struct outcome *outcome)
{
    request.path = request.path ? request.path : "/version";
    request.done = on_done;
    request.data = outcome;
    struct http_call *call = http_send(http, &request);
    assert_int_equal(outcome->calls, 0);
    return call;
}

static struct outcome ask(struct http_request request)
{
    struct outcome outcome = { 0 };
    begin(request, &outcome);
    RUN_UNTIL(outcome.calls);
    return outcome;
}

static struct outcome get(void)
{
    return ask((struct http_request){ 0 });
}

static const char *request(guint index)
{
    assert_true(index < server->requests->len);
    return server->requests->pdata[index];
}

static void reopen(bool read_only)
{
    http_free(http);
    http = http_new(target, read_only, (struct plugin_terminal){ 0 });
}

static void aim_at(const char *host, const char *path)
{
    g_autoptr(kubeconfig) empty = kubeconfig_new();
    g_autofree char *url = g_strdup_printf("http://%s:%d%s", host, server->port, path);
    g_clear_pointer(&http, http_free);
    connection_free(target);
    target = connection_resolve(empty, &(struct kube_flags){ .server = url }, NULL);
    reopen(false);
}

static int set_up(void **state)
{
    (void)state;
    server = scripted_server_new();
    aim_at("127.0.0.1", "");
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    g_clear_pointer(&http, http_free);
    g_clear_pointer(&target, connection_free);
    g_clear_pointer(&server, scripted_server_free);
    return 0;
}

static void a_request_carries_its_path_headers_and_body(void **state)
{
    (void)state;
    aim_at("127.0.0.1", "/k8s/c%2F1/");
    scripted_server_answer(server, 429, "Retry-After: 7\r\nWarning: 299 - \"a \\\"b\\\"\"\r\nWarning: 299 - \"c\"\r\n",
                           "slow down");
    struct outcome outcome = ask((struct http_request){
        .method = "PATCH", .path = "/api/../x?a=%20", .content_type = "text/patch", .body = "{\"a\":1}" });
    assert_true(g_str_has_prefix(request(0), "PATCH /k8s/c%2F1/api/../x?a=%20 HTTP/1.1\r\n"));
    assert_holds(request(0), "User-Agent: forester/" VERSION "\r\n");
    assert_holds(request(0), "Content-Type: text/patch\r\n");
    assert_true(g_str_has_suffix(request(0), "\r\n\r\n{\"a\":1}"));
    assert_int_equal(outcome.status, 429);
    assert_int_equal(outcome.retry_after, 7);
    assert_string_equal(outcome.body, "slow down");
    assert_string_equal(outcome.warning, "a \"b\"\nc");
    assert_string_equal(outcome.error, "");
}

static void gzip_is_asked_for_only_when_the_connection_says_so(void **state)
{
    (void)state;
    get();
    target->compress = true;
    get();
    assert_null(strstr(request(0), "Accept-Encoding"));
    assert_holds(request(1), "Accept-Encoding: gzip\r\n");
}

static void read_only_sends_nothing_but_get(void **state)
{
    (void)state;
    reopen(true);
    static const char *const methods[] = { "POST", "PUT", "PATCH", "DELETE", "get", "" };
    for (size_t i = 0; i < G_N_ELEMENTS(methods); i++) {
        struct outcome outcome = ask((struct http_request){ .method = methods[i] });
        assert_int_equal(outcome.code, ERROR_REFUSED);
        assert_false(outcome.sent);
    }
    assert_int_equal(get().status, 200);
    assert_int_equal(server->requests->len, 1);
}

static void a_write_whose_answer_is_lost_is_not_sent_again(void **state)
{
    (void)state;
    static const char *const methods[] = { "POST", "PUT", "PATCH", "DELETE" };
    for (guint i = 0; i < G_N_ELEMENTS(methods); i++) {
        assert_int_equal(get().status, 200); /* libcurl resends only on a connection that it reused */
        scripted_server_send(server, HANG_UP);
        struct outcome outcome = ask((struct http_request){ .method = methods[i], .body = i % 2 ? "{}" : NULL });
        assert_int_equal(outcome.code, ERROR_UNREACHABLE);
        assert_true(outcome.sent);
        assert_int_equal(server->requests->len, 2 * (i + 1));
    }
}

static void a_get_survives_a_connection_that_died_unseen(void **state)
{
    (void)state;
    get();
    scripted_server_send(server, HANG_UP);
    assert_int_equal(get().status, 200);
    assert_int_equal(server->requests->len, 3);
}

static void only_a_good_answer_is_streamed(void **state)
{
    (void)state;
    scripted_server_send(server, "HTTP/1.1 103 Early\r\n\r\nHTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"
                                 "3\r\none\r\n3\r\ntwo\r\n0\r\nTrailer: x\r\n\r\n");
    struct outcome good = ask((struct http_request){ .stream = on_piece });
    assert_string_equal(good.streamed, "[][one][two]");
    assert_string_equal(good.body, "");
    scripted_server_answer(server, 403, "", "no");
    struct outcome bad = ask((struct http_request){ .stream = on_piece });
    assert_int_equal(bad.pieces, 0);
    assert_string_equal(bad.body, "no");
}

static void a_stream_that_is_refused_ends_with_an_error(void **state)
{
    (void)state;
    struct outcome outcome = { .refuses_stream = true };
    scripted_server_answer(server, 200, "", "text");
    begin((struct http_request){ .stream = on_piece }, &outcome);
    RUN_UNTIL(outcome.calls);
    assert_int_equal(outcome.pieces, 1);
    assert_holds(outcome.error, "could not be read");
}

static void a_buffered_answer_is_bounded(void **state)
{
    (void)state;
    g_autofree char *huge = g_strnfill((64 << 20) + 1, 'x');
    scripted_server_answer(server, 200, "", huge);
    assert_holds(get().error, "more than 64 MiB");
}

static void a_redirect_is_not_followed(void **state)
{
    (void)state;
    g_autofree char *location = g_strdup_printf("Location: http://127.0.0.1:%d/login?key=hush\r\n", server->port);
    scripted_server_answer(server, 307, location, "");
    struct outcome outcome = get();
    assert_holds(outcome.error, "redirect to 127.0.0.1");
    assert_null(strstr(outcome.error, "hush"));
    assert_int_equal(server->requests->len, 1);
}

/* The client holds the token "old", and its file now says "new". */
static char *rotate_token(void)
{
    char *path = NULL;
    close(g_file_open_tmp(NULL, &path, NULL));
    g_file_set_contents(path, "new\n", -1, NULL);
    target->login->token_file = g_strdup(path);
    credential_set_token(&target->login->given, "old");
    reopen(false);
    return path;
}

static void a_rejected_get_is_replayed_once_with_a_fresh_credential(void **state)
{
    (void)state;
    g_autofree char *path = rotate_token();
    scripted_server_answer(server, 401, "", "");
    assert_int_equal(get().status, 200);
    assert_holds(request(0), "Authorization: Bearer old\r\n");
    assert_holds(request(1), "Authorization: Bearer new\r\n");

    scripted_server_answer(server, 401, "", "");
    assert_int_equal(get().code, ERROR_CREDENTIAL); /* nothing fresher to try */
    assert_int_equal(server->requests->len, 3);
    g_unlink(path);
}

static void a_rejected_write_is_never_replayed(void **state)
{
    (void)state;
    g_autofree char *path = rotate_token();
    scripted_server_answer(server, 401, "", "{\"kind\":\"Status\",\"message\":\"Unauthorized\"}");
    struct outcome outcome = ask((struct http_request){ .method = "POST" });
    assert_int_equal(outcome.code, ERROR_CREDENTIAL);
    assert_false(outcome.sent);
    assert_int_equal(server->requests->len, 1);
    get();
    assert_holds(request(1), "Bearer new");
    g_unlink(path);
}

static void a_webhooks_401_is_an_answer_and_keeps_the_credential(void **state)
{
    (void)state;
    g_autofree char *path = rotate_token();
    scripted_server_answer(server, 401, "", "{\"message\":\"admission webhook \\\"h\\\" denied the request: no\"}");
    struct outcome outcome = ask((struct http_request){ .method = "POST" });
    assert_int_equal(outcome.status, 401);
    assert_string_equal(outcome.error, "");
    get();
    assert_holds(request(1), "Bearer old");
    g_unlink(path);
}

static void failures_name_the_server_and_the_cause(void **state)
{
    (void)state;
    scripted_server_send(server, SAY_NOTHING);
    struct outcome silent = ask((struct http_request){ .timeout_ms = 50 });
    assert_holds(silent.error, target->server);
    assert_holds(silent.error, "timed out after 0.05 s");

    aim_at("cluster.test", "");
    assert_holds(get().error, "not found in DNS");

    aim_at("127.0.0.1", "");
    g_clear_pointer(&server, scripted_server_free);
    struct outcome refused = get();
    assert_holds(refused.error, "connection refused");
    assert_int_equal(refused.code, ERROR_UNREACHABLE);
    assert_false(refused.sent);
}

static void freeing_does_not_wait_for_a_name_lookup(void **state)
{
    (void)state;
    if (!CURL_AT_LEAST_VERSION(7, 87, 0))
        skip(); /* an older libcurl cannot abandon one */
    struct outcome outcome = { 0 };
    aim_at("cluster.test", "");
    g_atomic_int_set(&lookups, 0);
    g_mutex_lock(&resolver);
    begin((struct http_request){ 0 }, &outcome);
    RUN_UNTIL(g_atomic_int_get(&lookups));
    scripted_timeout(60);
    g_clear_pointer(&http, http_free);
    scripted_timeout(0);
    g_mutex_unlock(&resolver);
    assert_int_equal(outcome.calls, 0);
}

static void a_reset_ends_calls_and_connections(void **state)
{
    (void)state;
    struct outcome watch = { 0 };
    scripted_server_send(server, SAY_NOTHING);
    begin((struct http_request){ 0 }, &watch);
    RUN_UNTIL(server->requests->len == 1);
    get(); /* leaves an idle connection */
    http_reset(http, "went silent");
    assert_int_equal(watch.calls, 0);
    RUN_UNTIL(watch.calls && server->peers->len == 0);
    assert_string_equal(watch.error, "went silent");
    assert_true(watch.sent);
    assert_int_equal(get().status, 200);
}

static void a_callback_may_cancel_a_call_that_has_ended_too(void **state)
{
    (void)state;
    struct outcome first = { 0 }, second = { 0 };
    reopen(true);
    begin((struct http_request){ .method = "POST" }, &first);
    first.cancels = begin((struct http_request){ .method = "POST" }, &second);
    get();
    assert_int_equal(first.calls, 1);
    assert_int_equal(second.calls, 0);
}

static void calls_that_must_wait_their_turn_all_start(void **state)
{
    (void)state;
    struct outcome outcome = { 0 };
    for (int i = 0; i < 150; i++) {
        scripted_server_send(server, SAY_NOTHING);
        begin((struct http_request){ 0 }, &outcome);
    }
    RUN_UNTIL(server->requests->len == 150);
    assert_int_equal(outcome.calls, 0);
}

static bool loop_would_sleep_for_ever(void)
{
    GMainContext *context = g_main_context_default();
    int priority, timeout;
    GPollFD fds[16];
    g_main_context_acquire(context);
    g_main_context_prepare(context, &priority);
    int count = g_main_context_query(context, priority, &timeout, fds, G_N_ELEMENTS(fds));
    g_main_context_check(context, priority, fds, count);
    g_main_context_dispatch(context);
    g_main_context_release(context);
    return timeout < 0;
}

static void a_quiet_watch_leaves_no_timer_running(void **state)
{
    (void)state;
    struct outcome watch = { 0 };
    scripted_server_send(server, "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n");
    begin((struct http_request){ .stream = on_piece }, &watch);
    RUN_UNTIL(watch.pieces == 1);
    for (scripted_timeout(60); !loop_would_sleep_for_ever();)
        g_usleep(10000);
    scripted_timeout(0);
    assert_int_equal(watch.calls, 0);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    g_setenv("NO_PROXY", "*", TRUE);
    const struct CMUnitTest tests[] = {
        TEST(a_request_carries_its_path_headers_and_body),
        TEST(gzip_is_asked_for_only_when_the_connection_says_so),
        TEST(read_only_sends_nothing_but_get),
        TEST(a_write_whose_answer_is_lost_is_not_sent_again),
        TEST(a_get_survives_a_connection_that_died_unseen),
        TEST(only_a_good_answer_is_streamed),
        TEST(a_stream_that_is_refused_ends_with_an_error),
        TEST(a_buffered_answer_is_bounded),
        TEST(a_redirect_is_not_followed),
        TEST(a_rejected_get_is_replayed_once_with_a_fresh_credential),
        TEST(a_rejected_write_is_never_replayed),
        TEST(a_webhooks_401_is_an_answer_and_keeps_the_credential),
        TEST(failures_name_the_server_and_the_cause),
        TEST(freeing_does_not_wait_for_a_name_lookup),
        TEST(a_reset_ends_calls_and_connections),
        TEST(a_callback_may_cancel_a_call_that_has_ended_too),
        TEST(calls_that_must_wait_their_turn_all_start),
        TEST(a_quiet_watch_leaves_no_timer_running),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
