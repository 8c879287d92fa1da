#include "client/watch/discovery.h"

#include "client/http/api.h"

#define ACCEPT_AGGREGATED "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList,application/json"

struct question {
    struct discovery *discovery;
    struct http_call *call;
    cJSON *answer;
};

struct discovery {
    struct http *http;
    struct catalog *catalog;
    GPtrArray *questions; /* in the order asked, which is kubectl's order of preference */
    guint open;
    void (*done)(bool succeeded, void *data);
    void *data;
};

static void add_resource(struct catalog *catalog, struct resource described, const cJSON *short_names)
{
    g_autoptr(GString) aliases = g_string_new(NULL);
    const cJSON *name;
    cJSON_ArrayForEach (name, short_names)
        if (cJSON_IsString(name))
            g_string_append_printf(aliases, "%s%s", aliases->len ? " " : "", name->valuestring);
    described.aliases = aliases->str;
    if (described.name && !strchr(described.name, '/') && described.group && described.version && described.kind)
        catalog_add(catalog, &described);
}

void catalog_add_definition(struct catalog *catalog, const cJSON *definition)
{
    const cJSON *spec = json_get(definition, "spec");
    const cJSON *names = json_get(spec, "names");
    add_resource(catalog,
                 (struct resource){ .name = json_text(names, "plural"),
                                    .kind = json_text(names, "kind"),
                                    .group = json_text(spec, "group"),
                                    .version = json_text(cJSON_GetArrayItem(json_get(spec, "versions"), 0), "name"),
                                    .cluster_scoped = same(json_text(spec, "scope"), "Cluster") },
                 json_get(names, "shortNames"));
}

/* A group's versions come in order of preference, and the catalog keeps the first that it is offered. */
static void add_aggregated(struct catalog *catalog, const cJSON *group)
{
    const char *name = json_text(json_get(group, "metadata"), "name");
    const cJSON *version;
    cJSON_ArrayForEach (version, json_get(group, "versions")) {
        const cJSON *item;
        cJSON_ArrayForEach (item, json_get(version, "resources"))
            add_resource(catalog,
                         (struct resource){ .name = json_text(item, "resource"),
                                            .group = name ? name : "",
                                            .version = json_text(version, "version"),
                                            .kind = json_text(json_get(item, "responseKind"), "kind"),
                                            .cluster_scoped = same(json_text(item, "scope"), "Cluster") },
                         json_get(item, "shortNames"));
    }
}

static void add_answer(struct catalog *catalog, const cJSON *answer)
{
    const cJSON *item;
    cJSON_ArrayForEach (item, json_get(answer, "items"))
        add_aggregated(catalog, item);
    if (!json_text(answer, "groupVersion"))
        return;
    g_auto(GStrv) parts = g_strsplit(json_text(answer, "groupVersion"), "/", 2);
    bool grouped = parts[0] && parts[1];
    cJSON_ArrayForEach (item, json_get(answer, "resources"))
        add_resource(catalog,
                     (struct resource){ .name = json_text(item, "name"),
                                        .group = grouped ? parts[0] : "",
                                        .version = parts[grouped],
                                        .kind = json_text(item, "kind"),
                                        .cluster_scoped = !cJSON_IsTrue(json_get(item, "namespaced")) },
                     json_get(item, "shortNames"));
}

static void finish(struct discovery *discovery)
{
    const struct question *core = discovery->questions->pdata[0];
    const struct question *groups = discovery->questions->pdata[1];
    bool succeeded = core->answer && groups->answer;
    if (succeeded) {
        catalog_withdraw_all(discovery->catalog);
        EACH_ITEM (const struct question, question, discovery->questions)
            add_answer(discovery->catalog, question->answer);
    }
    discovery->done(succeeded, discovery->data);
}

static void ask(struct discovery *discovery, const char *path, int position);

static void answered(const struct http_reply *reply, void *data)
{
    struct question *question = data;
    struct discovery *discovery = question->discovery;
    question->call = NULL;
    question->answer = reply_json(reply);
    /* Servers before 1.30 need a request for each group. */
    if (same(json_text(question->answer, "kind"), "APIVersions"))
        ask(discovery, "/api/v1", 2);
    const cJSON *group;
    cJSON_ArrayForEach (group, json_get(question->answer, "groups")) {
        const char *preferred = json_text(json_get(group, "preferredVersion"), "groupVersion");
        g_autofree char *escaped = g_uri_escape_string(preferred ? preferred : "", "/", false);
        g_autofree char *path = g_strconcat("/apis/", escaped, NULL);
        if (preferred)
            ask(discovery, path, -1);
    }
    if (--discovery->open == 0)
        finish(discovery);
}

static void ask(struct discovery *discovery, const char *path, int position)
{
    struct question *question = g_new0(struct question, 1);
    question->discovery = discovery;
    question->call = http_send(discovery->http, &(struct http_request){ .path = path,
                                                                        .accept = ACCEPT_AGGREGATED,
                                                                        .timeout_ms = REQUEST_TIMEOUT_MS,
                                                                        .done = answered,
                                                                        .data = question });
    g_ptr_array_insert(discovery->questions, position, question);
    discovery->open++;
}

static void question_free(void *data)
{
    struct question *question = data;
    http_cancel(question->call);
    cJSON_Delete(question->answer);
    g_free(question);
}

struct discovery *discovery_start(struct http *http, struct catalog *catalog, void (*done)(bool succeeded, void *data),
                                  void *data)
{
    struct discovery *discovery = g_new0(struct discovery, 1);
    *discovery = (struct discovery){ http, catalog, g_ptr_array_new_with_free_func(question_free), 0, done, data };
    ask(discovery, "/api", -1);
    ask(discovery, "/apis", -1);
    return discovery;
}

void discovery_free(struct discovery *discovery)
{
    if (!discovery)
        return;
    g_ptr_array_unref(discovery->questions);
    g_free(discovery);
}
