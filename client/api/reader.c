#include "client/api/reader.h"

#include "client/http/api.h"
#include "client/http/http.h"
#include "client/text/json.h"

enum { AT_ONCE = 6, MOST_TRIES = 4, LONGEST_PAUSE_SECONDS = 5, EXACT_TIMEOUT_MS = 60000 };

struct request {
    struct reading reading;
    struct reader *reader;
    struct http_call *call;
    char *next_page;
    guint pages, tries, timer;
};

struct reader {
    struct http *http;
    GQueue waiting;
    GPtrArray *under_way;
    void (*idle)(void *data);
    void *data;
};

static void request_free(void *data)
{
    struct request *request = data;
    http_cancel(request->call);
    g_clear_handle_id(&request->timer, g_source_remove);
    g_free((char *)request->reading.namespace);
    g_free((char *)request->reading.name);
    g_free((char *)request->reading.label_selector);
    g_free(request->next_page);
    g_free(request);
}

static void answered(const struct http_reply *reply, void *data);

static gboolean send_request(void *data)
{
    struct request *request = data;
    const struct reading *reading = &request->reading;
    bool is_exact = reading->depth == READ_EXACTLY;
    g_autoptr(GString) path = api_path(reading->resource, reading->namespace, reading->name);
    if (!reading->name) {
        api_add_query(path, "limit", is_exact ? "30" : "500"); /* a whole Secret can be a mebibyte */
        api_add_query(path, "continue", request->next_page);
        api_add_query(path, "labelSelector", reading->label_selector);
    }
    const char *metadata = reading->name ? ACCEPT_METADATA : ACCEPT_METADATA_LIST ",application/json";
    request->timer = 0;
    request->tries++;
    request->call = http_send(request->reader->http,
                              &(struct http_request){ .path = path->str,
                                                      .accept = reading->depth == READ_METADATA ? metadata : NULL,
                                                      .timeout_ms = is_exact ? EXACT_TIMEOUT_MS : REQUEST_TIMEOUT_MS,
                                                      .done = answered,
                                                      .data = request });
    return G_SOURCE_REMOVE;
}

static void send_more(struct reader *reader)
{
    while (reader->under_way->len < AT_ONCE && reader->waiting.length) {
        struct request *request = g_queue_pop_head(&reader->waiting);
        g_ptr_array_add(reader->under_way, request);
        send_request(request);
    }
}

static void finish(struct request *request, enum read_end end, const char *why)
{
    struct reader *reader = request->reader;
    if (request->reading.end)
        request->reading.end(&request->reading, end, why, reader->data);
    g_ptr_array_remove(reader->under_way, request);
    send_more(reader);
    if (reader_is_idle(reader) && reader->idle)
        reader->idle(reader->data);
}

static void take_page(struct request *request, const cJSON *list)
{
    const cJSON *item;
    cJSON_ArrayForEach (item, json_get(list, "items"))
        if (json_text(json_get(item, "metadata"), "name"))
            request->reading.take(&request->reading, item, request->reader->data);
    text_replace(&request->next_page, g_strdup(json_text(json_get(list, "metadata"), "continue")));
    request->tries = 0;
    if (!request->next_page || !*request->next_page)
        finish(request, READ_WHOLLY, NULL);
    else if (++request->pages == request->reading.most_pages)
        finish(request, READ_TOO_LONG, "the list is too long");
    else
        send_request(request);
}

static void answered(const struct http_reply *reply, void *data)
{
    struct request *request = data;
    const struct reading *reading = &request->reading;
    request->call = NULL;
    g_autoptr(cJSON) json = reading->depth == READ_EXACTLY && reply_is_ok(reply)
                                ? json_parse_exact(reply->body, strlen(reply->body))
                                : reply_json(reply);
    if (reply->status == 429 && request->tries < MOST_TRIES) {
        guint seconds = (guint)CLAMP(reply->retry_after, 1, LONGEST_PAUSE_SECONDS);
        request->timer = g_timeout_add(1000 * seconds, send_request, request);
    } else if (reading->name && json_text(json_get(json, "metadata"), "name")) {
        reading->take(reading, json, request->reader->data);
        finish(request, READ_WHOLLY, NULL);
    } else if (!reading->name && json_get(json, "items")) {
        take_page(request, json);
    } else if (reading->name && !reply->error && reply->status == 404 && strstr(reply->body, "NotFound")) {
        finish(request, READ_WHOLLY, NULL);
    } else {
        g_autofree char *complaint = reply_complaint(reply);
        finish(request, reply->status == 403 ? READ_FORBIDDEN : READ_FAILED, complaint);
    }
}

struct reader *reader_new(struct source *source, void (*idle)(void *data), void *data)
{
    struct reader *reader = g_new(struct reader, 1);
    *reader = (struct reader){
        .http = source->http, .under_way = g_ptr_array_new_with_free_func(request_free), .idle = idle, .data = data
    };
    return reader;
}

void reader_free(struct reader *reader)
{
    if (!reader)
        return;
    g_queue_clear_full(&reader->waiting, request_free);
    g_ptr_array_unref(reader->under_way);
    g_free(reader);
}

void reader_add(struct reader *reader, struct reading reading)
{
    struct request *request = g_new(struct request, 1);
    reading.namespace = g_strdup(reading.namespace);
    reading.name = g_strdup(reading.name);
    reading.label_selector = reading.with_copies ? g_strdup(reading.label_selector)
                                                 : g_strjoin(",", "!" INHERITED_FROM, reading.label_selector, NULL);
    *request = (struct request){ .reading = reading, .reader = reader };
    g_queue_push_tail(&reader->waiting, request);
    send_more(reader);
}

bool reader_is_idle(const struct reader *reader)
{
    return reader->under_way->len == 0;
}
