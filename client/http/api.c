#include "client/http/api.h"

static void add_segment(GString *path, const char *segment)
{
    g_string_append_c(path, '/');
    /* Dots alone would be read as a relative path. */
    if (same(segment, ".") || same(segment, ".."))
        g_string_append(path, segment[1] ? "%252E%252E" : "%252E");
    else
        g_string_append_uri_escaped(path, segment, NULL, false);
}

GString *api_path(const struct resource *resource, const char *namespace, const char *name)
{
    GString *path = g_string_new(*resource->group ? "/apis" : "/api");
    if (*resource->group)
        add_segment(path, resource->group);
    add_segment(path, resource->version);
    if (namespace) {
        add_segment(path, "namespaces");
        add_segment(path, namespace);
    }
    add_segment(path, resource->name);
    if (name)
        add_segment(path, name);
    return path;
}

void api_add_query(GString *path, const char *key, const char *value)
{
    if (!value)
        return;
    g_string_append_printf(path, "%c%s=", strchr(path->str, '?') ? '&' : '?', key);
    g_string_append_uri_escaped(path, value, NULL, false);
}

bool reply_is_ok(const struct http_reply *reply)
{
    return !reply->error && reply->status >= 200 && reply->status < 300;
}

cJSON *reply_json(const struct http_reply *reply)
{
    return reply_is_ok(reply) ? cJSON_Parse(reply->body) : NULL;
}

char *reply_complaint(const struct http_reply *reply)
{
    if (reply->error)
        return g_strdup(reply->error->message);
    g_autoptr(cJSON) status = cJSON_Parse(reply->body);
    if (same(json_text(status, "kind"), "Status") && json_text(status, "message"))
        return g_strdup(json_text(status, "message"));
    /* The server itself answers these two in plain text. */
    if (reply->status == 404 && g_str_has_prefix(reply->body, "404 page not found"))
        return g_strdup("the server does not have that resource (HTTP 404); if it is a custom one, its CRD is missing");
    if (reply->status == 429)
        return g_strdup("the server is busy, and asks to try again later (HTTP 429, Too Many Requests)");
    return g_strdup_printf(
        "the answer was HTTP %d, and not from a Kubernetes API server; check any proxy in front of the server",
        reply->status);
}
