#include "client/api/discovery.h"

#include "client/http/api.h"

#define AGGREGATED(version) "application/json;g=apidiscovery.k8s.io;v=" version ";as=APIGroupDiscoveryList,"
#define ACCEPT_AGGREGATED AGGREGATED("v2") AGGREGATED("v2beta1") "application/json"

enum { MOST_TRIES = 3, LONGEST_PAUSE_SECONDS = 5 };

struct question {
    struct discovery *discovery;
    char *path;
    char *group; /* NULL for the list of groups */
    struct http_call *call;
    guint tries, timer;
    cJSON *answer;
};

struct discovery {
    struct http *http;
    struct rest_mapper *rest_mapper;
    GPtrArray *questions; /* in the order asked, which is kubectl's order of preference */
    guint open;
    void (*done)(bool succeeded, void *data);
    void *data;
};

static void add_resource(struct rest_mapper *rest_mapper, struct resource described, const cJSON *short_names)
{
    g_autoptr(GString) aliases = g_string_new(NULL);
    const cJSON *name;
    cJSON_ArrayForEach (name, short_names)
        if (cJSON_IsString(name))
            g_string_append_printf(aliases, "%s%s", aliases->len ? " " : "", name->valuestring);
    described.aliases = aliases->str;
    if (described.name && !strchr(described.name, '/') && described.group && described.version && described.kind)
        rest_mapper_add(rest_mapper, &described);
}

static bool is_virtual(const cJSON *item)
{
    int needed = 2;
    const cJSON *verb;
    cJSON_ArrayForEach (verb, json_get(item, "verbs"))
        needed -= same(verb->valuestring, "list") || same(verb->valuestring, "delete");
    return needed > 0;
}

void rest_mapper_add_definition(struct rest_mapper *rest_mapper, const cJSON *definition)
{
    const cJSON *spec = json_get(definition, "spec");
    const cJSON *names = json_get(spec, "names");
    add_resource(rest_mapper,
                 (struct resource){ .name = json_text(names, "plural"),
                                    .kind = json_text(names, "kind"),
                                    .singular = json_text(names, "singular"),
                                    .group = json_text(spec, "group"),
                                    .version = json_text(cJSON_GetArrayItem(json_get(spec, "versions"), 0), "name"),
                                    .cluster_scoped = same(json_text(spec, "scope"), "Cluster") },
                 json_get(names, "shortNames"));
}

/* A group's versions come in order of preference, and the REST mapper keeps the first that it is offered. */
static void add_aggregated(struct rest_mapper *rest_mapper, const cJSON *group)
{
    const char *name = json_text(json_get(group, "metadata"), "name");
    const cJSON *version;
    cJSON_ArrayForEach (version, json_get(group, "versions")) {
        const cJSON *item;
        cJSON_ArrayForEach (item, json_get(version, "resources"))
            add_resource(rest_mapper,
                         (struct resource){ .name = json_text(item, "resource"),
                                            .group = name ? name : "",
                                            .singular = json_text(item, "singularResource"),
                                            .version = json_text(version, "version"),
                                            .kind = json_text(json_get(item, "responseKind"), "kind"),
                                            .is_virtual = is_virtual(item),
                                            .cluster_scoped = same(json_text(item, "scope"), "Cluster") },
                         json_get(item, "shortNames"));
        if (same(json_text(version, "freshness"), "Stale"))
            rest_mapper_add_silent_group(rest_mapper, name ? name : "");
    }
}

static void add_answer(struct rest_mapper *rest_mapper, const cJSON *answer)
{
    const cJSON *item;
    cJSON_ArrayForEach (item, json_get(answer, "items"))
        add_aggregated(rest_mapper, item);
    if (!json_text(answer, "groupVersion"))
        return;
    g_auto(GStrv) parts = g_strsplit(json_text(answer, "groupVersion"), "/", 2);
    bool grouped = parts[0] && parts[1];
    cJSON_ArrayForEach (item, json_get(answer, "resources"))
        add_resource(rest_mapper,
                     (struct resource){ .name = json_text(item, "name"),
                                        .group = grouped ? parts[0] : "",
                                        .version = parts[grouped],
                                        .kind = json_text(item, "kind"),
                                        .singular = json_text(item, "singularName"),
                                        .is_virtual = is_virtual(item),
                                        .cluster_scoped = !cJSON_IsTrue(json_get(item, "namespaced")) },
                     json_get(item, "shortNames"));
}

static void finish(struct discovery *discovery)
{
    bool succeeded = true;
    EACH_ITEM (const struct question, question, discovery->questions)
        succeeded &= question->answer || question->group;
    if (succeeded) {
        rest_mapper_withdraw_groups(discovery->rest_mapper);
        EACH_ITEM (const struct question, question, discovery->questions)
            if (question->answer)
                add_answer(discovery->rest_mapper, question->answer);
            else
                rest_mapper_add_silent_group(discovery->rest_mapper, question->group);
    }
    discovery->done(succeeded, discovery->data);
}

static gboolean send_question(void *data);

static void ask(struct discovery *discovery, const char *path, const char *group)
{
    struct question *question = g_new(struct question, 1);
    *question = (struct question){ .discovery = discovery, .path = g_strdup(path), .group = g_strdup(group) };
    g_ptr_array_add(discovery->questions, question);
    discovery->open++;
    send_question(question);
}

static void ask_of_version(struct discovery *discovery, const cJSON *group, const char *group_version)
{
    g_autofree char *escaped = g_uri_escape_string(group_version, "/", false);
    g_autofree char *path = g_strconcat("/apis/", escaped, NULL);
    ask(discovery, path, json_text(group, "name"));
}

/* A resource need not be in its group's preferred version. */
static void ask_of_group(struct discovery *discovery, const cJSON *group)
{
    const char *preferred = json_text(json_get(group, "preferredVersion"), "groupVersion");
    if (preferred)
        ask_of_version(discovery, group, preferred);
    const cJSON *version;
    cJSON_ArrayForEach (version, json_get(group, "versions"))
        if (json_text(version, "groupVersion") && !same(json_text(version, "groupVersion"), preferred))
            ask_of_version(discovery, group, json_text(version, "groupVersion"));
}

static void answered(const struct http_reply *reply, void *data)
{
    struct question *question = data;
    struct discovery *discovery = question->discovery;
    question->call = NULL;
    if (reply->status == 429 && question->tries < MOST_TRIES) {
        guint seconds = (guint)CLAMP(reply->retry_after, 1, LONGEST_PAUSE_SECONDS);
        question->timer = g_timeout_add(1000 * seconds, send_question, question);
        return;
    }
    question->answer = reply_json(reply);
    /* Servers without aggregated discovery, which came in 1.27, need a request for each version of each group. */
    const cJSON *group;
    cJSON_ArrayForEach (group, json_get(question->answer, "groups"))
        if (!question->group && json_text(group, "name"))
            ask_of_group(discovery, group);
    if (--discovery->open == 0)
        finish(discovery);
}

static gboolean send_question(void *data)
{
    struct question *question = data;
    question->timer = 0;
    question->tries++;
    question->call = http_send(question->discovery->http, &(struct http_request){ .path = question->path,
                                                                                  .accept = ACCEPT_AGGREGATED,
                                                                                  .timeout_ms = REQUEST_TIMEOUT_MS,
                                                                                  .done = answered,
                                                                                  .data = question });
    return G_SOURCE_REMOVE;
}

static void question_free(void *data)
{
    struct question *question = data;
    http_cancel(question->call);
    g_clear_handle_id(&question->timer, g_source_remove);
    g_free(question->path);
    g_free(question->group);
    cJSON_Delete(question->answer);
    g_free(question);
}

struct discovery *discovery_start(struct http *http, struct rest_mapper *rest_mapper,
                                  void (*done)(bool succeeded, void *data), void *data)
{
    struct discovery *discovery = g_new0(struct discovery, 1);
    *discovery = (struct discovery){ http, rest_mapper, g_ptr_array_new_with_free_func(question_free), 0, done, data };
    ask(discovery, "/apis", NULL);
    return discovery;
}

void discovery_add_core(struct discovery *discovery)
{
    ask(discovery, "/api/v1", "");
}

void discovery_free(struct discovery *discovery)
{
    if (!discovery)
        return;
    g_ptr_array_unref(discovery->questions);
    g_free(discovery);
}
