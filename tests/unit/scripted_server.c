#include "scripted_server.h"

#include <arpa/inet.h>
#include <glib-unix.h>
#include <unistd.h>

struct peer {
    struct scripted_server *server;
    int socket;
    guint reader, writer;
    GString *input, *output;
    size_t written;
};

static void peer_free(void *data)
{
    struct peer *peer = data;
    g_clear_handle_id(&peer->reader, g_source_remove);
    g_clear_handle_id(&peer->writer, g_source_remove);
    close(peer->socket);
    g_string_free(peer->input, TRUE);
    g_string_free(peer->output, TRUE);
    g_free(peer);
}

static gboolean on_writable(int socket, GIOCondition condition, void *data)
{
    (void)condition;
    struct peer *peer = data;
    ssize_t sent =
        send(socket, peer->output->str + peer->written, peer->output->len - peer->written, MSG_NOSIGNAL | MSG_DONTWAIT);
    peer->written += MAX(sent, 0);
    if (sent > 0 && peer->written < peer->output->len)
        return G_SOURCE_CONTINUE;
    peer->writer = 0;
    return G_SOURCE_REMOVE;
}

static bool is_whole(const GString *request)
{
    const char *end = strstr(request->str, "\r\n\r\n"), *length = strstr(request->str, "Content-Length: ");
    return end && strlen(end + 4) >= (length ? g_ascii_strtoull(strchr(length, ' '), NULL, 10) : 0);
}

static gboolean on_readable(int socket, GIOCondition condition, void *data)
{
    (void)condition;
    struct peer *peer = data;
    struct scripted_server *server = peer->server;
    char bytes[4096];
    ssize_t length = read(socket, bytes, sizeof bytes);
    if (length > 0 && !is_whole(g_string_append_len(peer->input, bytes, length)))
        return G_SOURCE_CONTINUE;
    g_autofree char *answer = NULL;
    if (length > 0) {
        g_ptr_array_add(server->requests, g_strdup(peer->input->str));
        g_string_truncate(peer->input, 0);
        if (g_queue_is_empty(&server->answers))
            scripted_server_answer(server, 200, "", "");
        answer = g_queue_pop_head(&server->answers);
    }
    if (!answer || same(answer, HANG_UP)) {
        g_ptr_array_remove(server->peers, peer);
        return G_SOURCE_REMOVE;
    }
    g_string_append(peer->output, answer);
    if (!peer->writer)
        peer->writer = g_unix_fd_add(socket, G_IO_OUT, on_writable, peer);
    return G_SOURCE_CONTINUE;
}

static gboolean on_caller(int listener, GIOCondition condition, void *data)
{
    (void)condition;
    struct peer *peer = g_new0(struct peer, 1);
    peer->server = data;
    peer->socket = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
    peer->input = g_string_new(NULL);
    peer->output = g_string_new(NULL);
    peer->reader = g_unix_fd_add(peer->socket, G_IO_IN, on_readable, peer);
    g_ptr_array_add(peer->server->peers, peer);
    return G_SOURCE_CONTINUE;
}

struct scripted_server *scripted_server_new(void)
{
    struct scripted_server *server = g_new0(struct scripted_server, 1);
    struct sockaddr_in address = { .sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
    socklen_t size = sizeof address;
    server->listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (bind(server->listener, (struct sockaddr *)&address, size) || listen(server->listener, SOMAXCONN) ||
        getsockname(server->listener, (struct sockaddr *)&address, &size))
        g_error("cannot listen on loopback");
    server->port = ntohs(address.sin_port);
    server->requests = g_ptr_array_new_with_free_func(g_free);
    server->peers = g_ptr_array_new_with_free_func(peer_free);
    server->source = g_unix_fd_add(server->listener, G_IO_IN, on_caller, server);
    return server;
}

void scripted_server_free(struct scripted_server *server)
{
    if (!server)
        return;
    g_source_remove(server->source);
    close(server->listener);
    g_ptr_array_unref(server->peers);
    g_ptr_array_unref(server->requests);
    g_queue_clear_full(&server->answers, g_free);
    g_free(server);
}

void scripted_server_send(struct scripted_server *server, const char *bytes)
{
    g_queue_push_tail(&server->answers, g_strdup(bytes));
}

void scripted_server_answer(struct scripted_server *server, int status, const char *headers, const char *body)
{
    g_queue_push_tail(&server->answers, g_strdup_printf("HTTP/1.1 %d Scripted\r\nContent-Length: %zu\r\n%s\r\n%s",
                                                        status, strlen(body), headers, body));
}

bool scripted_timeout(unsigned seconds)
{
    alarm(seconds);
    return false;
}
