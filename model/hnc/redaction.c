#include "model/hnc/redaction.h"

/* `value` is a member of `object`, or NULL. A null only removes a field, so it stays. */
static void hide(cJSON *object, const cJSON *value)
{
    g_autofree char *key = value && !cJSON_IsNull(value) ? g_strdup(value->string) : NULL;
    if (key)
        cJSON_ReplaceItemInObjectCaseSensitive(object, key, cJSON_CreateString("(hidden)"));
}

static void hide_members(cJSON *object, bool (*is_sensitive)(const cJSON *member))
{
    for (cJSON *member = object ? object->child : NULL, *next; member; member = next) {
        next = member->next;
        if (member->string && (!is_sensitive || is_sensitive(member)))
            hide(object, member);
    }
}

/* Tools such as kubectl and kapp copy the whole manifest into an annotation. */
static bool is_of_another_tool(const cJSON *annotation)
{
    g_autofree char *prefix = g_strndup(annotation->string, strcspn(annotation->string, "/"));
    return !g_str_has_prefix(annotation->string, "forester/") && !same(prefix, HNC_GROUP) &&
           !g_str_has_suffix(prefix, "." HNC_GROUP);
}

static bool embeds_environment(const cJSON *annotation)
{
    return annotation->valuestring &&
           (strstr(annotation->valuestring, "\"env\"") || strstr(annotation->valuestring, "env:"));
}

/* Containers are at another depth in each kind of workload. */
/* NOLINTNEXTLINE(misc-no-recursion): the parser limits the depth. */
static void hide_environments(cJSON *json)
{
    bool is_environment = cJSON_IsArray(json) && same(json->string, "env");
    for (cJSON *child = json ? json->child : NULL; child; child = child->next) {
        if (is_environment)
            hide(child, json_get(child, "value"));
        else
            hide_environments(child);
    }
}

cJSON *write_body_to_show(const struct write *write)
{
    cJSON *body = write_body(write, write->base, false);
    cJSON *annotations = json_get(json_get(body, "metadata"), "annotations");
    if (write->target->resource == &SECRETS) {
        hide_members(json_get(body, "data"), NULL);
        hide_members(json_get(body, "stringData"), NULL);
        hide_members(annotations, is_of_another_tool);
    } else if (write->is_untracked || write->manifest) {
        hide_environments(body);
        hide_members(annotations, embeds_environment);
    }
    return body;
}
