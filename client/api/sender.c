#include "client/api/sender.h"

#include "client/http/api.h"
#include "client/text/json.h"
#include "model/base/error.h"
#include "model/base/json.h"
#include "model/forest/object_json.h"
#include "model/plan/lookups.h"

enum { ALARM_SECONDS = 60, PERMISSION_SECONDS = 20 };

struct pending_request {
    struct sender *sender;
    struct http_call *call;
    const struct resource *resource;
    api_callback done;
    void *data;
};

struct question {
    struct sender *sender;
    struct http_call *call;
    enum permission status;
    gint64 asked_at;
};

struct sender {
    struct http *http;
    struct source *source;
    GHashTable *requests;  /* by their callback's data */
    GHashTable *questions; /* by their request's body */
    guint alarm_timer;
};

static void pending_request_free(void *data)
{
    http_cancel(((struct pending_request *)data)->call);
    g_free(data);
}

static void question_free(void *data)
{
    http_cancel(((struct question *)data)->call);
    g_free(data);
}

struct sender *sender_new(struct http *http, struct source *source)
{
    struct sender *sender = g_new(struct sender, 1);
    *sender = (struct sender){ http, source, g_hash_table_new_full(NULL, NULL, NULL, pending_request_free),
                               g_hash_table_new_full(g_str_hash, g_str_equal, g_free, question_free), 0 };
    return sender;
}

void sender_free(struct sender *sender)
{
    if (!sender)
        return;
    g_clear_handle_id(&sender->alarm_timer, g_source_remove);
    g_hash_table_unref(sender->requests);
    g_hash_table_unref(sender->questions);
    g_free(sender);
}

static void report(struct pending_request *pending, const struct api_result *result)
{
    struct pending_request ended = *pending;
    pending->call = NULL;
    g_hash_table_remove(ended.sender->requests, ended.data);
    ended.done(result, ended.data);
}

/* The message comes first: HNC's webhooks refuse with 401 and 409, which otherwise mean a bad credential and a race. */
static struct api_result judge(const struct http_reply *reply, const char *complaint)
{
    static const char denial[] = "denied the request: ";
    const char *reason = g_str_has_prefix(complaint, "admission webhook ") ? strstr(complaint, denial) : NULL;
    if (reason) {
        bool by_hnc = g_strstr_len(complaint, reason - complaint, "." HNC_GROUP "\"") != NULL;
        return (struct api_result){ .status = reply->status == 503 ? API_BUSY : API_REFUSED,
                                    .by_webhook = by_hnc,
                                    .message = by_hnc ? reason + strlen(denial) : complaint };
    }
    struct api_result result = { .status = API_REFUSED, .message = complaint };
    if (reply->error && reply->error->code != ERROR_REFUSED)
        result.status = reply->sent ? API_LOST : API_FAILED;
    else if (reply->status == 409 || reply->status == 404)
        result.status = API_CONFLICT;
    else if (reply->status == 429 || (reply->status == 503 && reply->retry_after))
        result.status = API_BUSY;
    else if (reply->status >= 500)
        result.status = strstr(complaint, "failed calling webhook") ? API_FAILED : API_LOST;
    return result;
}

/* HNC words a conflict as a list of several lines, behind a prefix that only names the object being written. */
static char *plain_reason(const char *message)
{
    const char *reason =
        g_str_has_prefix(message, "Operation cannot be fulfilled on ") ? strstr(message, "\": ") : NULL;
    g_auto(GStrv) lines = g_strsplit(reason ? reason + strlen("\": ") : message, "\n", -1);
    GString *text = g_string_new(NULL);
    for (char **line = lines; *line; line++) {
        bool is_item = g_str_has_prefix(g_strstrip(*line), "* ");
        if (**line && text->len)
            g_string_append(text, strchr(":.,;", text->str[text->len - 1]) ? " " : is_item ? "; " : ". ");
        g_string_append(text, *line + (is_item ? strlen("* ") : 0));
    }
    return g_string_free(text, false);
}

static gboolean end_alarm(void *data)
{
    struct sender *sender = data;
    sender->alarm_timer = 0;
    sender->source->webhook_down = false;
    sender->source->revision++;
    return G_SOURCE_REMOVE;
}

/* Only a write can tell whether the webhook is back, so the alarm expires by itself. */
static void set_webhook_down(struct sender *sender, bool down)
{
    g_clear_handle_id(&sender->alarm_timer, g_source_remove);
    sender->alarm_timer = down ? g_timeout_add_seconds(ALARM_SECONDS, end_alarm, sender) : 0;
    sender->source->webhook_down = down;
    sender->source->revision++;
}

static void write_answered(const struct http_reply *reply, void *data)
{
    struct pending_request *pending = data;
    g_autoptr(cJSON) json = reply_json(reply);
    g_autofree char *complaint = reply_complaint(reply);
    struct api_result result = judge(reply, complaint);
    g_autofree char *reason = result.by_webhook ? plain_reason(result.message) : NULL;
    if (reason)
        result.message = reason;
    if (cJSON_IsObject(json))
        result = (struct api_result){ .status = API_ACCEPTED, .message = reply->warning, .json = json };
    else if (reply_is_ok(reply))
        result.status = API_LOST; /* a proxy's own page */
    result.retry_after = reply->retry_after;
    if (!reply->error)
        set_webhook_down(pending->sender, result.status == API_FAILED && strstr(complaint, HNC_GROUP));
    report(pending, &result);
}

static void dispatch(struct sender *sender, struct http_request request, const struct resource *resource,
                     api_callback done, void *data)
{
    struct pending_request *pending = g_new(struct pending_request, 1);
    *pending = (struct pending_request){ sender, NULL, resource, done, data };
    request.data = pending;
    request.timeout_ms = REQUEST_TIMEOUT_MS;
    /* The reply to a Secret's patch would otherwise contain its data. */
    request.accept = resource == &SECRETS || resource->shape == SHAPE_PLAIN ? ACCEPT_METADATA : NULL;
    pending->call = http_send(sender->http, &request);
    g_hash_table_insert(sender->requests, data, pending);
}

void sender_write(struct sender *sender, const struct write *write, const struct object *current, bool dry_run,
                  api_callback done, void *data)
{
    const struct object *target = write->target;
    const char *method = write_method(write, current);
    bool creates = same(method, "POST");
    /* Without a version the server would apply the write unguarded. No object has version 1, so that is a conflict. */
    g_autoptr(object) guarded =
        creates || write->is_untracked
            ? object_ref(current)
            : object_clone_stored(current, current->resource_version ? current->resource_version : "1", current->uid);
    g_autoptr(cJSON) json = write_body(write, guarded, dry_run);
    g_autofree char *body = json_print_exact(json);
    const char *patch_type = cJSON_IsArray(json) ? "application/json-patch+json" : "application/merge-patch+json";
    g_autoptr(GString) path = api_path(target->resource, target->namespace, creates ? NULL : target->name);
    api_add_query(path, "fieldManager", write->patch ? "forester" : NULL);
    api_add_query(path, "dryRun", dry_run ? "All" : NULL);
    dispatch(sender,
             (struct http_request){ .method = method,
                                    .path = path->str,
                                    .body = body,
                                    .done = write_answered,
                                    .content_type = same(method, "PATCH") ? patch_type : NULL },
             target->resource, done, data);
}

static void read_answered(const struct http_reply *reply, void *data)
{
    struct pending_request *pending = data;
    g_autoptr(cJSON) json = reply_json(reply);
    g_autoptr(object) read = object_from_json(pending->resource, json);
    g_autofree char *complaint = reply_complaint(reply);
    bool absent = !reply->error && reply->status == 404 && strstr(reply->body, "NotFound");
    report(pending, &(struct api_result){ .status = read || absent ? API_ACCEPTED : API_FAILED,
                                          .message = complaint,
                                          .object = read,
                                          .json = read ? json : NULL });
}

void sender_read(struct sender *sender, const struct object *target, api_callback done, void *data)
{
    g_autoptr(GString) path = api_path(target->resource, target->namespace, target->name);
    dispatch(sender, (struct http_request){ .path = path->str, .done = read_answered }, target->resource, done, data);
}

void sender_cancel(struct sender *sender, void *data)
{
    g_hash_table_remove(sender->requests, data);
}

static void question_answered(const struct http_reply *reply, void *data)
{
    struct question *question = data;
    g_autoptr(cJSON) review = reply_json(reply);
    const cJSON *allowed = json_get(json_get(review, "status"), "allowed");
    question->call = NULL;
    question->status = cJSON_IsTrue(allowed) ? PERMISSION_GRANTED : PERMISSION_DENIED;
    if (!cJSON_IsBool(allowed))
        question->status = PERMISSION_UNKNOWN;
    question->sender->source->revision++;
}

enum permission sender_can_i(struct sender *sender, const char *verb, const struct resource *resource,
                             const char *namespace, const char *name)
{
    g_autofree char *body = access_review_body(verb, resource, namespace, name);

    struct question *question = g_hash_table_lookup(sender->questions, body);
    gint64 now = g_get_monotonic_time();
    if (question && now - question->asked_at < PERMISSION_SECONDS * G_USEC_PER_SEC)
        return question->status;
    question = g_new(struct question, 1);
    *question = (struct question){ .sender = sender, .status = PERMISSION_ASKING, .asked_at = now };
    question->call = http_send(sender->http,
                               &(struct http_request){ .method = "POST",
                                                       .body = body,
                                                       .path = "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews",
                                                       .timeout_ms = REQUEST_TIMEOUT_MS,
                                                       .done = question_answered,
                                                       .data = question });
    g_hash_table_insert(sender->questions, g_steal_pointer(&body), question);
    return PERMISSION_ASKING;
}
