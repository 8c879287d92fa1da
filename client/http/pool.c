#include "client/http/pool.h"

#include <glib-unix.h>

struct pool {
    CURLM *multi;
    GHashTable *sources; /* the main loop's source for each socket */
    guint timer;
    void (*ended)(CURL *transfer, CURLcode result);
};

static void advance(struct pool *pool, curl_socket_t socket, int events)
{
    int left;
    curl_multi_socket_action(pool->multi, socket, events, &left);
    for (const CURLMsg *message; (message = curl_multi_info_read(pool->multi, &left));) {
        CURL *transfer = message->easy_handle;
        CURLcode result = message->data.result;
        pool_remove(pool, transfer);
        pool->ended(transfer, result);
    }
}

static gboolean on_ready(int socket, GIOCondition condition, void *pool)
{
    /* An error or a hang-up counts as readable, so that libcurl reads what came before it and learns the cause. */
    advance(pool, socket,
            (condition & ~G_IO_OUT ? CURL_CSELECT_IN : 0) | (condition & G_IO_OUT ? CURL_CSELECT_OUT : 0));
    return G_SOURCE_CONTINUE;
}

static gboolean on_timer(void *data)
{
    struct pool *pool = data;
    pool->timer = 0;
    advance(pool, CURL_SOCKET_TIMEOUT, 0);
    return G_SOURCE_REMOVE;
}

static int watch_socket(CURL *transfer, curl_socket_t socket, int what, void *data, void *socket_data)
{
    (void)transfer;
    (void)socket_data;
    struct pool *pool = data;
    g_hash_table_remove(pool->sources, GINT_TO_POINTER(socket));
    if (what != CURL_POLL_REMOVE) {
        GIOCondition wanted = (what & CURL_POLL_IN ? G_IO_IN : 0) | (what & CURL_POLL_OUT ? G_IO_OUT : 0);
        guint source = g_unix_fd_add(socket, wanted, on_ready, pool);
        g_hash_table_insert(pool->sources, GINT_TO_POINTER(socket), GUINT_TO_POINTER(source));
    }
    return 0;
}

static int set_timer(CURLM *multi, long milliseconds, void *data)
{
    (void)multi;
    struct pool *pool = data;
    g_clear_handle_id(&pool->timer, g_source_remove);
    if (milliseconds >= 0)
        pool->timer = g_timeout_add((guint)milliseconds, on_timer, pool);
    return 0;
}

static void remove_source(void *source)
{
    g_source_remove(GPOINTER_TO_UINT(source));
}

struct pool *pool_new(void (*ended)(CURL *transfer, CURLcode result))
{
    curl_global_init(CURL_GLOBAL_DEFAULT);
    struct pool *pool = g_new0(struct pool, 1);
    pool->ended = ended;
    pool->sources = g_hash_table_new_full(NULL, NULL, NULL, remove_source);
    pool->multi = curl_multi_init();
    curl_multi_setopt(pool->multi, CURLMOPT_SOCKETFUNCTION, watch_socket);
    curl_multi_setopt(pool->multi, CURLMOPT_SOCKETDATA, pool);
    curl_multi_setopt(pool->multi, CURLMOPT_TIMERFUNCTION, set_timer);
    curl_multi_setopt(pool->multi, CURLMOPT_TIMERDATA, pool);
    return pool;
}

/* There is no curl_global_cleanup, as an abandoned name lookup may still be running in its thread. */
void pool_free(struct pool *pool)
{
    curl_multi_cleanup(pool->multi);
    g_hash_table_unref(pool->sources);
    g_clear_handle_id(&pool->timer, g_source_remove);
    g_free(pool);
}

void pool_add(struct pool *pool, CURL *transfer)
{
    curl_multi_add_handle(pool->multi, transfer);
}

void pool_remove(struct pool *pool, CURL *transfer)
{
    curl_multi_remove_handle(pool->multi, transfer);
}
