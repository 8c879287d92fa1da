#include "client/api/reader.h"

#include "client/http/api.h"
#include "client/http/http.h"
#include "client/text/json.h"
#include "client/text/splitter.h"

enum { AT_ONCE = 6, MOST_TRIES = 4, LONGEST_PAUSE_SECONDS = 5, LARGE_TIMEOUT_MS = 60000 };

struct request {
    struct reading reading;
    struct reader *reader;
    struct http_call *call;
    struct splitter *splitter; /* of a streamed page */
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
    g_free((char *)request->reading.body);
    splitter_free(request->splitter);
    g_free(request->next_page);
    g_free(request);
}

static void answered(const struct http_reply *reply, void *data);

static bool take_item(const cJSON *item, int line G_GNUC_UNUSED, void *data, GError **error G_GNUC_UNUSED)
{
    const struct request *request = data;
    if (json_text(json_get(item, "metadata"), "name"))
        request->reading.take(&request->reading, item, request->reader->data);
    return true;
}

static bool take_bytes(const char *bytes, size_t length, void *data)
{
    return splitter_feed(((struct request *)data)->splitter, bytes, length, NULL);
}

static bool is_list(const struct reading *reading)
{
    return !reading->name && !reading->body;
}

static void add_list_query(GString *path, const struct request *request)
{
    /* A whole Secret can be a mebibyte, and a streamed page is never in memory. */
    static const char *const page_sizes[] = {
        [READ_METADATA] = "500", [READ_OBJECTS] = "500", [READ_EXACTLY] = "30", [READ_STREAMED] = "5000"
    };
    const struct reading *reading = &request->reading;
    g_autofree char *selector = reading->with_copies
                                    ? g_strdup(reading->label_selector)
                                    : g_strjoin(",", "!" INHERITED_FROM, reading->label_selector, NULL);
    api_add_query(path, "limit", page_sizes[reading->depth]);
    api_add_query(path, "continue", request->next_page);
    api_add_query(path, "labelSelector", selector);
}

static gboolean send_request(void *data)
{
    struct request *request = data;
    const struct reading *reading = &request->reading;
    struct http_request sent = { .timeout_ms = reading->depth >= READ_EXACTLY ? LARGE_TIMEOUT_MS : REQUEST_TIMEOUT_MS,
                                 .body = reading->body,
                                 .done = answered,
                                 .data = request };
    g_autoptr(GString) path = api_path(reading->resource, reading->namespace, reading->name);
    if (is_list(reading))
        add_list_query(path, request);
    if (reading->body) {
        api_add_query(path, "dryRun", reading->resource->is_virtual ? NULL : "All"); /* a review stores nothing */
        sent.method = reading->name ? "PATCH" : "POST";
        sent.content_type = reading->name ? "application/merge-patch+json" : NULL;
    }
    if (reading->depth == READ_METADATA)
        sent.accept = is_list(reading) ? ACCEPT_METADATA_LIST ",application/json" : ACCEPT_METADATA;
    if (reading->depth == READ_STREAMED && is_list(reading)) {
        splitter_free(request->splitter);
        request->splitter = splitter_new(SPLIT_LIST, take_item, request);
        sent.stream = take_bytes;
    }
    sent.path = path->str;
    request->timer = 0;
    request->tries++;
    request->call = http_send(request->reader->http, &sent);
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
        take_item(item, 0, request, NULL);
    text_replace(&request->next_page, g_strdup(json_text(json_get(list, "metadata"), "continue")));
    request->tries = 0;
    if (!request->next_page || !*request->next_page)
        finish(request, READ_WHOLLY, NULL);
    else if (++request->pages == request->reading.most_pages)
        finish(request, READ_TOO_LONG, "the list is too long");
    else
        send_request(request);
}

static cJSON *parse_reply(const struct request *request, const struct http_reply *reply)
{
    if (!reply_is_ok(reply))
        return NULL;
    if (request->splitter)
        return splitter_finish(request->splitter, NULL);
    return request->reading.depth == READ_EXACTLY ? json_parse_exact(reply->body, strlen(reply->body))
                                                  : reply_json(reply);
}

static bool is_page(const struct request *request, const cJSON *json)
{
    const char *kind = json_text(json, "kind");
    return request->splitter ? kind && g_str_has_suffix(kind, "List") : json_get(json, "items") != NULL;
}

static bool means_absent(const struct reading *reading, const struct http_reply *reply)
{
    if (reply->error || reply->status != 404 || reading->body)
        return false;
    return reading->name ? strstr(reply->body, "NotFound") != NULL : reading->may_be_unserved;
}

static void answered(const struct http_reply *reply, void *data)
{
    struct request *request = data;
    const struct reading *reading = &request->reading;
    request->call = NULL;
    g_autoptr(cJSON) json = parse_reply(request, reply);
    if (reply->status == 429 && request->tries < MOST_TRIES) {
        guint seconds = (guint)CLAMP(reply->retry_after, 1, LONGEST_PAUSE_SECONDS);
        request->timer = g_timeout_add(1000 * seconds, send_request, request);
    } else if (reading->body ? cJSON_IsObject(json) : reading->name && json_text(json_get(json, "metadata"), "name")) {
        reading->take(reading, json, request->reader->data);
        finish(request, READ_WHOLLY, reading->body ? reply->warning : NULL);
    } else if (is_list(reading) && is_page(request, json)) {
        take_page(request, json);
    } else if (means_absent(reading, reply)) {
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
    reading.label_selector = g_strdup(reading.label_selector);
    reading.body = g_strdup(reading.body);
    *request = (struct request){ .reading = reading, .reader = reader };
    g_queue_push_tail(&reader->waiting, request);
    send_more(reader);
}

bool reader_is_idle(const struct reader *reader)
{
    return reader->under_way->len == 0;
}
