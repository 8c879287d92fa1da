#include "client/watch/informer.h"

#include "client/http/api.h"
#include "client/text/splitter.h"
#include "model/base/error.h"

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

static void begin(struct informer *informer);

static void set_state(struct informer *informer, enum informer_state state)
{
    informer->state = state;
    informer->changes++;
    if (state == INFORMER_CURRENT) {
        informer->has_loaded = true;
        g_clear_error(&informer->error);
    }
    informer->informer_set->changed(informer->informer_set->data);
}

static gboolean begin_on_time(void *data)
{
    struct informer *informer = data;
    informer->timer = 0;
    begin(informer);
    return G_SOURCE_REMOVE;
}

static void begin_after(struct informer *informer, guint milliseconds)
{
    if (informer->spec.watch || !informer->spec.on_demand)
        informer->timer = g_timeout_add(milliseconds, begin_on_time, informer);
}

static enum informer_state state_after_failure(const struct informer *informer, int status)
{
    bool believed = informer->failures >= FAILURES_BELIEVED;
    bool was_readable = informer->state == INFORMER_CURRENT || informer->state == INFORMER_STALE;
    bool at_once =
        !informer->has_loaded || !was_readable || (informer->spec.on_demand && informer->state == INFORMER_CURRENT);
    if (status == 403 && (believed || at_once))
        return INFORMER_FORBIDDEN;
    if (status == 404 && (believed || at_once || informer->failures > 1))
        return INFORMER_ABSENT;
    if (!was_readable && informer->state != INFORMER_LOADING)
        return informer->state;
    return believed && informer->server_answered && status != 429 ? INFORMER_FAILING : INFORMER_STALE;
}

/* Takes the error. */
static void fail(struct informer *informer, const struct http_reply *reply, GError *error)
{
    bool server_answered = !reply->error || informer->stream_error;
    bool is_new_refusal = (reply->status == 403 || reply->status == 404) && reply->status != informer->status;
    informer->failures = is_new_refusal || (server_answered && !informer->server_answered) ? 1 : informer->failures + 1;
    informer->status = reply->status;
    informer->may_lag |= informer->has_place && !informer->spec.on_demand;
    informer->server_answered = server_answered;
    g_clear_error(&informer->error);
    informer->error = error;
    g_clear_pointer(&informer->continuation, g_free);

    enum informer_state state = state_after_failure(informer, reply->status);
    guint delay = MIN(FIRST_BACK_OFF_MS << MIN(informer->failures - 1, 8), LONGEST_BACK_OFF_MS);
    if (state == INFORMER_FORBIDDEN || state == INFORMER_ABSENT) {
        informer->has_place = false;
        if (!informer->spec.name || state == INFORMER_ABSENT)
            informer->informer_set->out_of_sight = g_slist_prepend(informer->informer_set->out_of_sight, informer);
        bool soon = informer->failures <= (informer->has_loaded ? FAILURES_RETRIED_SOON : 1) ||
                    (informer->spec.essential && state == INFORMER_ABSENT);
        delay = soon ? LONGEST_BACK_OFF_MS : LOOK_AGAIN_MS;
    }
    set_state(informer, state);
    begin_after(informer, MAX(delay, 1000 * (guint)CLAMP(reply->retry_after, 0, 30)));
}

static GError *error_of(const struct informer *informer, const struct http_reply *reply)
{
    if (informer->stream_error || reply->error)
        return g_error_copy(informer->stream_error ? informer->stream_error : reply->error);
    g_autofree char *complaint = reply_complaint(reply);
    return g_error_new(FORESTER_ERROR, ERROR_UNREACHABLE, "cannot read %s: %s", informer->spec.resource->name,
                       complaint);
}

static void remember_version(struct informer *informer, const cJSON *json)
{
    const char *version = json_text(json_get(json, "metadata"), "resourceVersion");
    if (version && *version) {
        g_free(informer->resource_version);
        informer->resource_version = g_strdup(version);
    }
}

static bool take_item(const cJSON *item, int line G_GNUC_UNUSED, void *data, GError **error G_GNUC_UNUSED)
{
    informer_store(data, item, false);
    return true;
}

static bool take_event(const cJSON *event, int line G_GNUC_UNUSED, void *data, GError **error)
{
    struct informer *informer = data;
    const char *type = json_text(event, "type");
    const cJSON *json = json_get(event, "object");
    if (!type || same(type, "ERROR")) {
        const char *message = json_text(json, "message");
        g_set_error(error, FORESTER_ERROR, ERROR_UNREACHABLE, "the watch of %s ended: %s",
                    informer->spec.resource->name,
                    message ? message : "the server sent something that is not a watch event");
        return false;
    }
    informer->failures = 0;
    remember_version(informer, json);
    if (same(type, "BOOKMARK"))
        return true;
    const cJSON *row = cJSON_GetArrayItem(json_get(json, "rows"), 0);
    informer_store(informer, row ? row : json, same(type, "DELETED"));
    return true;
}

/* A resumed watch is accepted before it has replayed what was missed, or said that it cannot. */
static gboolean caught_up(void *data)
{
    struct informer *informer = data;
    informer->timer = 0;
    set_state(informer, INFORMER_CURRENT);
    return G_SOURCE_REMOVE;
}

static bool take_bytes(const char *bytes, size_t length, void *data)
{
    struct informer *informer = data;
    informer->informer_set->heard_at = g_get_monotonic_time();
    if (!informer->watching) {
        informer->informer_set->progress_at = informer->informer_set->heard_at;
    } else if (length == 0) { /* the headers are in */
        g_clear_handle_id(&informer->timer, g_source_remove);
        if (informer->state != INFORMER_CURRENT)
            informer->timer = g_timeout_add(CATCH_UP_MS, caught_up, informer);
    }
    if (splitter_feed(informer->splitter, bytes, length, &informer->stream_error))
        return true;
    if (informer->stream_error->code == ERROR_INPUT) {
        informer->stream_error->code = ERROR_UNREACHABLE;
        g_prefix_error(&informer->stream_error, "cannot read %s: ", informer->spec.resource->name);
    }
    return false;
}

static void watch_ended(struct informer *informer, const struct http_reply *reply)
{
    gint64 now = g_get_monotonic_time();
    bool lasted = reply->status == 200 && now - informer->opened_at > G_USEC_PER_SEC;
    if (lasted)
        informer->failures = 0;
    if (reply->status == 403 && informer->state == INFORMER_CURRENT && now - informer->read_at < 10 * G_USEC_PER_SEC) {
        informer->has_place = false; /* listing is permitted, watching is not */
        begin_after(informer, UNWATCHABLE_POLL_MS);
    } else if (reply_is_ok(reply) && (lasted || informer->failures++ == 0)) {
        begin(informer);
    } else {
        /* A watch can resume after a network error. After an error from the server, it lists again. */
        if (informer->stream_error || (!reply->error && reply->status != 429))
            informer->has_place = false;
        fail(informer, reply,
             reply_is_ok(reply)
                 ? g_error_new(FORESTER_ERROR, ERROR_UNREACHABLE, "the watch of %s keeps closing immediately",
                               informer->spec.resource->name)
                 : error_of(informer, reply));
    }
}

static cJSON *finish_list(struct informer *informer, const struct http_reply *reply)
{
    if (!reply_is_ok(reply))
        return NULL;
    g_autoptr(cJSON) rest = splitter_finish(informer->splitter, NULL);
    if (informer->spec.name && json_get(rest, "metadata"))
        informer_store(informer, rest, false);
    if (json_get(rest, "metadata") && !same(json_text(rest, "kind"), "Status"))
        return g_steal_pointer(&rest);
    g_set_error(&informer->stream_error, FORESTER_ERROR, ERROR_UNREACHABLE,
                "cannot read %s: the answer is cut short, or not from a Kubernetes API server",
                informer->spec.resource->name);
    return NULL;
}

static void list_ended(struct informer *informer, const struct http_reply *reply)
{
    g_autoptr(cJSON) rest = finish_list(informer, reply);
    if (!rest) {
        if (reply->status == 410 || reply->status == 504) {
            g_free(informer->resource_version);
            informer->resource_version = g_strdup(""); /* ask for the very latest instead */
        }
        fail(informer, reply, error_of(informer, reply));
        return;
    }
    const char *continuation = json_text(json_get(rest, "metadata"), "continue");
    g_free(informer->continuation);
    informer->continuation = continuation && *continuation ? g_strdup(continuation) : NULL;
    if (!informer->continuation) {
        informer_end_list(informer);
        remember_version(informer, rest);
        informer->has_place = informer->resource_version != NULL;
        informer->wants_latest = false;
        if (!informer->spec.watch || informer->state == INFORMER_FORBIDDEN || informer->state == INFORMER_ABSENT)
            informer->failures = 0;
        set_state(informer, INFORMER_CURRENT);
    }
    if (informer->continuation || (informer->spec.watch && informer->has_place))
        begin(informer);
}

static void ended(const struct http_reply *reply, void *data)
{
    struct informer *informer = data;
    informer->call = NULL;
    g_clear_handle_id(&informer->timer, g_source_remove);
    if (!reply->error)
        informer->informer_set->heard_at = g_get_monotonic_time();
    if (informer->watching)
        watch_ended(informer, reply);
    else
        list_ended(informer, reply);
    if (!informer->call)
        g_clear_pointer(&informer->splitter, splitter_free);
}

static const char *accepted_form(const struct informer *informer)
{
    if (informer->spec.resource == &SECRETS)
        return ACCEPT_TABLE;
    if (informer->spec.resource->shape != SHAPE_PLAIN || informer->spec.unstored)
        return NULL;
    return informer->watching ? ACCEPT_METADATA : ACCEPT_METADATA_LIST;
}

/* A proxy that buffers replies blocks watches, although all other requests work. */
static gboolean give_up_on_answer(void *data)
{
    struct informer *informer = data;
    g_autoptr(GError) error =
        g_error_new(FORESTER_ERROR, ERROR_UNREACHABLE, "the watch of %s gets no answer; check any proxy on the way",
                    informer->spec.resource->name);
    informer->timer = 0;
    http_cancel(informer->call);
    ended(&(struct http_reply){ .error = error, .body = "" }, informer);
    return G_SOURCE_REMOVE;
}

static int prepare_watch(struct informer *informer, GString *path)
{
    int seconds = g_random_int_range(240, 480);
    g_autofree char *timeout = g_strdup_printf("%d", seconds);
    api_add_query(path, "watch", "1");
    api_add_query(path, "resourceVersion", informer->resource_version);
    api_add_query(path, "allowWatchBookmarks", "true");
    api_add_query(path, "timeoutSeconds", timeout);
    informer->opened_at = g_get_monotonic_time();
    informer->timer = g_timeout_add(WATCH_ANSWER_MS, give_up_on_answer, informer);
    return (seconds + 10) * 1000;
}

static int prepare_list(struct informer *informer, GString *path)
{
    if (informer->continuation) {
        api_add_query(path, "continue", informer->continuation);
        return LIST_TIMEOUT_MS;
    }
    informer_begin_list(informer);
    informer->read_at = g_get_monotonic_time();
    /* Version 0 is served from the cache, several times faster; the last version seen keeps the view from going back
     * in time. A poll has no watch to catch up with, so it asks for the latest. */
    const char *version = informer->resource_version ? informer->resource_version : "0";
    informer->may_lag =
        !informer->spec.on_demand && *version && !informer->wants_latest && !informer->informer_set->consistent;
    if (informer->may_lag)
        api_add_query(path, "resourceVersion", version);
    return informer->spec.on_demand ? REQUEST_TIMEOUT_MS : LIST_TIMEOUT_MS;
}

static void begin(struct informer *informer)
{
    g_autoptr(GString) path = api_path(informer->spec.resource, informer->spec.namespace, informer->spec.name);
    if (informer->spec.resource == &EVENTS)
        api_add_query(path, "fieldSelector", "source=" HNC_GROUP);
    informer->watching = informer->spec.watch && informer->has_place && !informer->continuation;
    if (informer->watching)
        g_clear_pointer(&informer->listed, g_hash_table_unref);
    int timeout = informer->watching ? prepare_watch(informer, path) : prepare_list(informer, path);
    g_clear_error(&informer->stream_error);
    splitter_free(informer->splitter);
    informer->splitter = splitter_new(informer->watching ? SPLIT_STREAM : SPLIT_LIST,
                                      informer->watching ? take_event : take_item, informer);
    informer->call = http_send(informer->informer_set->http, &(struct http_request){ .path = path->str,
                                                                                     .accept = accepted_form(informer),
                                                                                     .timeout_ms = timeout,
                                                                                     .stream = take_bytes,
                                                                                     .done = ended,
                                                                                     .data = informer });
}

struct informer *informer_new(struct informer_set *informer_set, struct informer_spec spec)
{
    struct informer *informer = g_new0(struct informer, 1);
    informer->informer_set = informer_set;
    informer->spec = spec;
    informer->spec.namespace = g_strdup(spec.namespace);
    informer->spec.name = g_strdup(spec.name);
    if (!spec.on_demand)
        begin(informer);
    return informer;
}

void informer_free(struct informer *informer)
{
    if (!informer)
        return;
    informer->informer_set->out_of_sight = g_slist_remove_all(informer->informer_set->out_of_sight, informer);
    http_cancel(informer->call);
    g_clear_handle_id(&informer->timer, g_source_remove);
    splitter_free(informer->splitter);
    g_clear_pointer(&informer->listed, g_hash_table_unref);
    g_clear_pointer(&informer->kept, g_tree_unref);
    g_clear_pointer(&informer->kept_by_list, g_tree_unref);
    g_clear_error(&informer->error);
    g_clear_error(&informer->stream_error);
    g_free(informer->resource_version);
    g_free(informer->continuation);
    g_free((char *)informer->spec.namespace);
    g_free((char *)informer->spec.name);
    g_free(informer);
}

void informer_hurry(struct informer *informer)
{
    if (!informer || informer->call)
        return;
    g_clear_handle_id(&informer->timer, g_source_remove);
    begin(informer);
}

void informer_read_latest(struct informer *informer)
{
    if (informer->wants_latest || informer->state == INFORMER_FORBIDDEN || informer->state == INFORMER_ABSENT ||
        informer->state == INFORMER_FAILING)
        return;
    http_cancel(g_steal_pointer(&informer->call));
    g_clear_pointer(&informer->continuation, g_free);
    informer->wants_latest = true;
    informer->has_place = false;
    informer_hurry(informer);
}

void informer_set_watch(struct informer *informer, bool watch)
{
    if (informer->spec.watch == watch)
        return;
    informer->spec.watch = watch;
    if (watch) {
        /* The version of an old poll may have expired, and the forest would be stale until that was found out. */
        informer->has_place &= g_get_monotonic_time() - informer->read_at < G_USEC_PER_SEC;
        informer_hurry(informer);
        return;
    }
    g_clear_handle_id(&informer->timer, g_source_remove);
    if (informer->watching) {
        http_cancel(g_steal_pointer(&informer->call));
        informer->read_at = g_get_monotonic_time();
    }
}

bool informer_is_listing(const struct informer *informer)
{
    return informer->call && !informer->watching;
}

bool informer_has_answered(const struct informer *informer)
{
    return informer &&
           (informer->has_loaded || (informer->state != INFORMER_LOADING && informer->state != INFORMER_STALE));
}
