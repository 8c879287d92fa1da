#include "client/watch/whole_objects.h"

#include "client/http/api.h"
#include "client/watch/cluster.h"
#include "model/base/error.h"

#define PAGE_SIZE "500"

struct page_request {
    bool answered;
    cJSON *list;
    GError **error;
    const struct resource *resource;
};

static void page_answered(const struct http_reply *reply, void *data)
{
    struct page_request *request = data;
    request->answered = true;
    request->list = reply_json(reply);
    if (json_get(request->list, "items"))
        return;
    g_clear_pointer(&request->list, cJSON_Delete);
    g_autofree char *complaint = reply_complaint(reply);
    g_set_error(request->error, FORESTER_ERROR, reply->status == 403 ? ERROR_REFUSED : ERROR_UNREACHABLE,
                "cannot read %s: %s", request->resource->id, complaint);
}

bool cluster_list_whole(struct source *source, const struct resource *resource, const char *namespace,
                        void (*take)(const cJSON *item, void *data), void *data, GError **error)
{
    g_autofree char *next = NULL;
    do {
        g_autoptr(GString) path = api_path(resource, namespace, NULL);
        api_add_query(path, "limit", PAGE_SIZE);
        api_add_query(path, "continue", next);
        api_add_query(path, "labelSelector", "!" INHERITED_FROM);
        struct page_request request = { .error = error, .resource = resource };
        http_send(((struct cluster *)source)->informer_set.http,
                  &(struct http_request){
                      .path = path->str, .timeout_ms = REQUEST_TIMEOUT_MS, .done = page_answered, .data = &request });
        while (!request.answered)
            g_main_context_iteration(NULL, true);
        g_autoptr(cJSON) list = request.list;
        if (!list)
            return false;
        const cJSON *item;
        cJSON_ArrayForEach (item, json_get(list, "items"))
            take(item, data);
        text_replace(&next, g_strdup(json_text(json_get(list, "metadata"), "continue")));
    } while (next && *next);
    return true;
}
