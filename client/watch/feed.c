#include "client/watch/feed.h"

#include "client/http/api.h"
#include "client/text/splitter.h"
#include "model/forest/error.h"

enum {
    LIST_TIMEOUT_MS = 120000,
    FIRST_BACK_OFF_MS = 100,
    LONGEST_BACK_OFF_MS = 1600,
    LOOK_AGAIN_MS = 30000,
    UNWATCHABLE_POLL_MS = 3000,
    /* A restarting server briefly refuses even those who are permitted, so one refusal proves nothing. */
    FAILURES_BELIEVED = 6,
    FAILURES_RETRIED_SOON = 20,
    WATCH_ANSWER_MS = 10000,
    CATCH_UP_MS = 250,
};

static void begin(struct feed *feed);

static void set_state(struct feed *feed, enum feed_state state)
{
    feed->state = state;
    if (state == FEED_CURRENT) {
        feed->has_loaded = true;
        g_clear_error(&feed->error);
    }
    feed->hub->changed(feed->hub->data);
}

static gboolean begin_on_time(void *data)
{
    struct feed *feed = data;
    feed->timer = 0;
    begin(feed);
    return G_SOURCE_REMOVE;
}

static void begin_after(struct feed *feed, guint milliseconds)
{
    if (feed->spec.watch || !feed->spec.on_demand)
        feed->timer = g_timeout_add(milliseconds, begin_on_time, feed);
}

static enum feed_state state_after_failure(const struct feed *feed, int status)
{
    bool believed = feed->failures >= FAILURES_BELIEVED;
    bool was_readable = feed->state == FEED_CURRENT || feed->state == FEED_STALE;
    bool at_once = !feed->has_loaded || !was_readable || (feed->spec.on_demand && feed->state == FEED_CURRENT);
    if (status == 403 && (believed || at_once))
        return FEED_FORBIDDEN;
    if (status == 404 && (believed || at_once || feed->failures > 1))
        return FEED_ABSENT;
    if (!was_readable && feed->state != FEED_LOADING)
        return feed->state;
    return believed && feed->server_answered && status != 429 ? FEED_FAILING : FEED_STALE;
}

/* Takes the error. */
static void fail(struct feed *feed, const struct http_reply *reply, GError *error)
{
    bool server_answered = !reply->error || feed->stream_error;
    bool is_new_refusal = (reply->status == 403 || reply->status == 404) && reply->status != feed->status;
    feed->failures = is_new_refusal || (server_answered && !feed->server_answered) ? 1 : feed->failures + 1;
    feed->status = reply->status;
    feed->may_lag |= feed->has_place && !feed->spec.on_demand;
    feed->server_answered = server_answered;
    g_clear_error(&feed->error);
    feed->error = error;
    g_clear_pointer(&feed->continuation, g_free);

    enum feed_state state = state_after_failure(feed, reply->status);
    guint delay = MIN(FIRST_BACK_OFF_MS << MIN(feed->failures - 1, 8), LONGEST_BACK_OFF_MS);
    if (state == FEED_FORBIDDEN || state == FEED_ABSENT) {
        feed->has_place = false;
        if (!feed->spec.name || state == FEED_ABSENT)
            feed->hub->out_of_sight = g_slist_prepend(feed->hub->out_of_sight, feed);
        bool soon = feed->failures <= (feed->has_loaded ? FAILURES_RETRIED_SOON : 1) ||
                    (feed->spec.essential && state == FEED_ABSENT);
        delay = soon ? LONGEST_BACK_OFF_MS : LOOK_AGAIN_MS;
    }
    set_state(feed, state);
    begin_after(feed, MAX(delay, 1000 * (guint)CLAMP(reply->retry_after, 0, 30)));
}

static GError *error_of(const struct feed *feed, const struct http_reply *reply)
{
    if (feed->stream_error || reply->error)
        return g_error_copy(feed->stream_error ? feed->stream_error : reply->error);
    g_autofree char *complaint = reply_complaint(reply);
    return g_error_new(FORESTER_ERROR, ERROR_UNREACHABLE, "cannot read %s: %s", feed->spec.resource->name, complaint);
}

static void remember_version(struct feed *feed, const cJSON *json)
{
    const char *version = json_text(json_get(json, "metadata"), "resourceVersion");
    if (version && *version) {
        g_free(feed->version);
        feed->version = g_strdup(version);
    }
}

static bool take_item(const cJSON *item, int line G_GNUC_UNUSED, void *data, GError **error G_GNUC_UNUSED)
{
    feed_store(data, item, false);
    return true;
}

static bool take_event(const cJSON *event, int line G_GNUC_UNUSED, void *data, GError **error)
{
    struct feed *feed = data;
    const char *type = json_text(event, "type");
    const cJSON *json = json_get(event, "object");
    if (!type || same(type, "ERROR")) {
        const char *message = json_text(json, "message");
        g_set_error(error, FORESTER_ERROR, ERROR_UNREACHABLE, "the watch of %s ended: %s", feed->spec.resource->name,
                    message ? message : "it sent something that is no event");
        return false;
    }
    feed->failures = 0;
    remember_version(feed, json);
    if (same(type, "BOOKMARK"))
        return true;
    const cJSON *row = cJSON_GetArrayItem(json_get(json, "rows"), 0);
    feed_store(feed, row ? row : json, same(type, "DELETED"));
    return true;
}

/* A resumed watch is accepted before it has replayed what was missed, or said that it cannot. */
static gboolean caught_up(void *data)
{
    struct feed *feed = data;
    feed->timer = 0;
    set_state(feed, FEED_CURRENT);
    return G_SOURCE_REMOVE;
}

static bool take_bytes(const char *bytes, size_t length, void *data)
{
    struct feed *feed = data;
    feed->hub->heard_at = g_get_monotonic_time();
    if (!feed->watching) {
        feed->hub->progress_at = feed->hub->heard_at;
    } else if (length == 0) { /* the headers are in */
        g_clear_handle_id(&feed->timer, g_source_remove);
        if (feed->state != FEED_CURRENT)
            feed->timer = g_timeout_add(CATCH_UP_MS, caught_up, feed);
    }
    if (splitter_feed(feed->splitter, bytes, length, &feed->stream_error))
        return true;
    if (feed->stream_error->code == ERROR_INPUT) {
        feed->stream_error->code = ERROR_UNREACHABLE;
        g_prefix_error(&feed->stream_error, "cannot read %s: ", feed->spec.resource->name);
    }
    return false;
}

static void watch_ended(struct feed *feed, const struct http_reply *reply)
{
    gint64 now = g_get_monotonic_time();
    bool lasted = reply->status == 200 && now - feed->opened_at > G_USEC_PER_SEC;
    if (lasted)
        feed->failures = 0;
    if (reply->status == 403 && feed->state == FEED_CURRENT && now - feed->read_at < 10 * G_USEC_PER_SEC) {
        feed->has_place = false; /* listing is permitted, watching is not */
        begin_after(feed, UNWATCHABLE_POLL_MS);
    } else if (reply_is_ok(reply) && (lasted || feed->failures++ == 0)) {
        begin(feed);
    } else {
        /* After the network's failure a watch resumes; after the server's, only a list is sure to be right. */
        if (feed->stream_error || (!reply->error && reply->status != 429))
            feed->has_place = false;
        fail(feed, reply,
             reply_is_ok(reply) ? g_error_new(FORESTER_ERROR, ERROR_UNREACHABLE, "the watch of %s keeps ending at once",
                                              feed->spec.resource->name)
                                : error_of(feed, reply));
    }
}

static cJSON *finish_list(struct feed *feed, const struct http_reply *reply)
{
    if (!reply_is_ok(reply))
        return NULL;
    g_autoptr(cJSON) rest = splitter_finish(feed->splitter, NULL);
    if (feed->spec.name && json_get(rest, "metadata"))
        feed_store(feed, rest, false);
    if (json_get(rest, "metadata") && !same(json_text(rest, "kind"), "Status"))
        return g_steal_pointer(&rest);
    g_set_error(&feed->stream_error, FORESTER_ERROR, ERROR_UNREACHABLE,
                "cannot read %s: the answer is cut short, or not from a Kubernetes API server",
                feed->spec.resource->name);
    return NULL;
}

static void list_ended(struct feed *feed, const struct http_reply *reply)
{
    g_autoptr(cJSON) rest = finish_list(feed, reply);
    if (!rest) {
        if (reply->status == 410 || reply->status == 504) {
            g_free(feed->version);
            feed->version = g_strdup(""); /* ask for the very latest instead */
        }
        fail(feed, reply, error_of(feed, reply));
        return;
    }
    const char *continuation = json_text(json_get(rest, "metadata"), "continue");
    g_free(feed->continuation);
    feed->continuation = continuation && *continuation ? g_strdup(continuation) : NULL;
    if (!feed->continuation) {
        feed_end_list(feed);
        remember_version(feed, rest);
        feed->has_place = feed->version != NULL;
        feed->wants_latest = false;
        if (!feed->spec.watch || feed->state == FEED_FORBIDDEN || feed->state == FEED_ABSENT)
            feed->failures = 0;
        set_state(feed, FEED_CURRENT);
    }
    if (feed->continuation || (feed->spec.watch && feed->has_place))
        begin(feed);
}

static void ended(const struct http_reply *reply, void *data)
{
    struct feed *feed = data;
    feed->call = NULL;
    g_clear_handle_id(&feed->timer, g_source_remove);
    if (!reply->error)
        feed->hub->heard_at = g_get_monotonic_time();
    if (feed->watching)
        watch_ended(feed, reply);
    else
        list_ended(feed, reply);
    if (!feed->call)
        g_clear_pointer(&feed->splitter, splitter_free);
}

static const char *accepted_form(const struct feed *feed)
{
    if (feed->spec.resource == &SECRETS)
        return ACCEPT_TABLE;
    if (feed->spec.resource->shape != SHAPE_PLAIN || feed->spec.unstored)
        return NULL;
    return feed->watching ? ACCEPT_METADATA : ACCEPT_METADATA_LIST;
}

/* A proxy that buffers replies holds a watch back, while the server seems well to every other request. */
static gboolean give_up_on_answer(void *data)
{
    struct feed *feed = data;
    g_autoptr(GError) error =
        g_error_new(FORESTER_ERROR, ERROR_UNREACHABLE, "the watch of %s gets no answer; check any proxy on the way",
                    feed->spec.resource->name);
    feed->timer = 0;
    http_cancel(feed->call);
    ended(&(struct http_reply){ .error = error, .body = "" }, feed);
    return G_SOURCE_REMOVE;
}

static int prepare_watch(struct feed *feed, GString *path)
{
    int seconds = g_random_int_range(240, 480);
    g_autofree char *timeout = g_strdup_printf("%d", seconds);
    api_add_query(path, "watch", "1");
    api_add_query(path, "resourceVersion", feed->version);
    api_add_query(path, "allowWatchBookmarks", "true");
    api_add_query(path, "timeoutSeconds", timeout);
    feed->opened_at = g_get_monotonic_time();
    feed->timer = g_timeout_add(WATCH_ANSWER_MS, give_up_on_answer, feed);
    return (seconds + 10) * 1000;
}

static int prepare_list(struct feed *feed, GString *path)
{
    if (feed->continuation) {
        api_add_query(path, "continue", feed->continuation);
        return LIST_TIMEOUT_MS;
    }
    feed_begin_list(feed);
    feed->read_at = g_get_monotonic_time();
    /* Version 0 is served from the cache, several times faster; the last version seen keeps the view from going back
     * in time. A poll has no watch to catch up with, so it asks for the latest. */
    const char *version = feed->version ? feed->version : "0";
    feed->may_lag = !feed->spec.on_demand && *version && !feed->wants_latest && !feed->hub->consistent;
    if (feed->may_lag)
        api_add_query(path, "resourceVersion", version);
    return feed->spec.on_demand ? REQUEST_TIMEOUT_MS : LIST_TIMEOUT_MS;
}

static void begin(struct feed *feed)
{
    g_autoptr(GString) path = api_path(feed->spec.resource, feed->spec.namespace, feed->spec.name);
    if (feed->spec.resource == &EVENTS)
        api_add_query(path, "fieldSelector", "source=" HNC_GROUP);
    feed->watching = feed->spec.watch && feed->has_place && !feed->continuation;
    if (feed->watching)
        g_clear_pointer(&feed->listed, g_hash_table_unref);
    int timeout = feed->watching ? prepare_watch(feed, path) : prepare_list(feed, path);
    g_clear_error(&feed->stream_error);
    splitter_free(feed->splitter);
    feed->splitter =
        splitter_new(feed->watching ? SPLIT_STREAM : SPLIT_LIST, feed->watching ? take_event : take_item, feed);
    feed->call = http_send(feed->hub->http, &(struct http_request){ .path = path->str,
                                                                    .accept = accepted_form(feed),
                                                                    .timeout_ms = timeout,
                                                                    .stream = take_bytes,
                                                                    .done = ended,
                                                                    .data = feed });
}

struct feed *feed_new(struct feed_hub *hub, struct feed_spec spec)
{
    struct feed *feed = g_new0(struct feed, 1);
    feed->hub = hub;
    feed->spec = spec;
    feed->spec.namespace = g_strdup(spec.namespace);
    feed->spec.name = g_strdup(spec.name);
    if (!spec.on_demand)
        begin(feed);
    return feed;
}

void feed_free(struct feed *feed)
{
    if (!feed)
        return;
    feed->hub->out_of_sight = g_slist_remove_all(feed->hub->out_of_sight, feed);
    http_cancel(feed->call);
    g_clear_handle_id(&feed->timer, g_source_remove);
    splitter_free(feed->splitter);
    g_clear_pointer(&feed->listed, g_hash_table_unref);
    g_clear_error(&feed->error);
    g_clear_error(&feed->stream_error);
    g_free(feed->version);
    g_free(feed->continuation);
    g_free((char *)feed->spec.namespace);
    g_free((char *)feed->spec.name);
    g_free(feed);
}

void feed_hurry(struct feed *feed)
{
    if (!feed || feed->call)
        return;
    g_clear_handle_id(&feed->timer, g_source_remove);
    begin(feed);
}

void feed_read_latest(struct feed *feed)
{
    if (feed->wants_latest || feed->state == FEED_FORBIDDEN || feed->state == FEED_ABSENT ||
        feed->state == FEED_FAILING)
        return;
    http_cancel(g_steal_pointer(&feed->call));
    g_clear_pointer(&feed->continuation, g_free);
    feed->wants_latest = true;
    feed->has_place = false;
    feed_hurry(feed);
}

void feed_set_watch(struct feed *feed, bool watch)
{
    if (feed->spec.watch == watch)
        return;
    feed->spec.watch = watch;
    if (watch) {
        /* The version of an old poll may have expired, and the forest would be stale until that was found out. */
        feed->has_place &= g_get_monotonic_time() - feed->read_at < G_USEC_PER_SEC;
        feed_hurry(feed);
        return;
    }
    g_clear_handle_id(&feed->timer, g_source_remove);
    if (feed->watching) {
        http_cancel(g_steal_pointer(&feed->call));
        feed->read_at = g_get_monotonic_time();
    }
}

bool feed_is_listing(const struct feed *feed)
{
    return feed->call && !feed->watching;
}
