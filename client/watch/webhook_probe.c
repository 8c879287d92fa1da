#include "client/watch/webhook_probe.h"

#include "client/http/api.h"

enum { PERMISSION_POLL_MS = 10, RETRY_MS = 1000, QUICK_RETRIES = 5 };

static gboolean send_on_time(void *data)
{
    struct webhook_probe *probe = data;
    probe->timer = 0;
    webhook_probe_send(probe);
    return G_SOURCE_REMOVE;
}

static void set_result(struct webhook_probe *probe, const char *why_untested, const char *failure)
{
    probe->failing_since = probe->failure ? probe->failing_since : probe->sent_at;
    probe->failures = failure ? probe->failures + 1 : 0;
    bool had_result = probe->has_result;
    /* A Pod that is being replaced can fail a call or two. */
    bool retries = failure && probe->failures <= QUICK_RETRIES &&
                   g_get_real_time() / G_USEC_PER_SEC - probe->failing_since <= QUICK_RETRIES;
    probe->has_result |= !retries;
    if (retries)
        probe->timer = g_timeout_add(RETRY_MS, send_on_time, probe);
    if (had_result == probe->has_result && same(why_untested, probe->why_untested) && !failure == !probe->failure)
        return;
    text_replace(&probe->why_untested, g_strdup(why_untested));
    text_replace(&probe->failure, g_strdup(failure));
    probe->changes++;
    probe->informer_set->changed(probe->informer_set->data);
}

static void answered(const struct http_reply *reply, void *data)
{
    struct webhook_probe *probe = data;
    g_autofree char *complaint = reply_complaint(reply);
    bool is_from_hnc = strstr(complaint, "." HNC_GROUP "\"") && strstr(complaint, "webhook \"");
    probe->call = NULL;
    if (is_from_hnc && strstr(complaint, "failed calling webhook")) {
        set_result(probe, NULL, strstr(complaint, "failed calling webhook"));
    } else if (is_from_hnc || reply_is_ok(reply)) {
        set_result(probe, NULL, NULL);                    /* a refusal by HNC shows that it was reached */
    } else if (!probe->failure || reply->status == 403) { /* a lost connection does not show that it is back */
        probe->permission = reply->status == 403 ? PERMISSION_UNKNOWN : probe->permission;
        set_result(probe, complaint, NULL);
    }
}

/* An administrator of a subtree may patch any of its HierarchyConfigurations. */
static const struct object *choose_target(const struct forest *forest)
{
    EACH_VALUE (const struct ns, ns, forest->nodes)
        if (ns->hierarchy && ns->hierarchy->resource_version && !ns->hierarchy->deleting && !ns->unreadable)
            return ns->hierarchy;
    return forest->config;
}

void webhook_probe_send(struct webhook_probe *probe)
{
    if (probe->call || probe->timer)
        return;
    const struct object *target = choose_target(probe->source->forest);
    if (probe->source->read_only || !target) {
        set_result(probe, target ? "read-only mode sends no dry run" : "there is no object to try it on", NULL);
        return;
    }
    if (probe->permission != PERMISSION_GRANTED && probe->permission != PERMISSION_DENIED)
        probe->permission = source_can_i(probe->source, "patch", target->resource, target->namespace);
    if (probe->permission == PERMISSION_ASKING) {
        probe->timer = g_timeout_add(PERMISSION_POLL_MS, send_on_time, probe);
    } else if (probe->permission != PERMISSION_GRANTED) {
        set_result(probe, "it needs permission to write", NULL);
    } else {
        g_autoptr(GString) path = api_path(target->resource, target->namespace, target->name);
        api_add_query(path, "dryRun", "All");
        probe->sent_at = g_get_real_time() / G_USEC_PER_SEC;
        probe->call =
            http_send(probe->informer_set->http, &(struct http_request){ .method = "PATCH",
                                                                         .path = path->str,
                                                                         .content_type = "application/merge-patch+json",
                                                                         .timeout_ms = REQUEST_TIMEOUT_MS,
                                                                         .done = answered,
                                                                         .data = probe });
    }
}

void webhook_probe_reset(struct webhook_probe *probe)
{
    http_cancel(probe->call);
    g_clear_handle_id(&probe->timer, g_source_remove);
    g_free(probe->why_untested);
    g_free(probe->failure);
    *probe =
        (struct webhook_probe){ probe->informer_set, probe->source, .changes = probe->changes + probe->has_result };
}
