/* Finds HNC's manager in a Deployment, and its flags as the kubelet and Go would read them. */
#include "model/forest/policy.h"

#include "model/base/json.h"
#include "model/base/names.h"

#define STATED_MARK "forester/stated"

/* $(NAME) is replaced if it is known, and $$ is a dollar. */
static char *expand(const char *text, const struct pair *variables)
{
    GString *out = g_string_new(NULL);
    for (const char *at = text; *at; at++) {
        const char *close = g_str_has_prefix(at, "$(") ? at + 2 + strcspn(at + 2, "$)") : "";
        g_autofree char *name = *close == ')' ? g_strndup(at + 2, (size_t)(close - at) - 2) : NULL;
        const char *value = name ? pairs_get(variables, name) : NULL;
        if (value && out->len + strlen(value) <= G_MAXUINT16) { /* variables that double each other must end */
            g_string_append(out, value);
            at = close;
        } else {
            g_string_append_c(out, *at);
            at += g_str_has_prefix(at, "$$");
        }
    }
    return g_string_free(out, false);
}

/* One that comes from a ConfigMap or a Secret is left without a value. */
static struct pair *variables_of(const cJSON *container, const char *namespace)
{
    struct pair *variables = NULL;
    const cJSON *entry;
    cJSON_ArrayForEach (entry, json_get(container, "env")) {
        const cJSON *from = json_get(entry, "valueFrom");
        g_autofree char *value = NULL;
        if (!cJSON_IsObject(from))
            value = expand(json_text(entry, "value") ? json_text(entry, "value") : "", variables);
        else if (same(json_text(json_get(from, "fieldRef"), "fieldPath"), "metadata.namespace"))
            value = g_strdup(namespace);
        if (json_text(entry, "name"))
            pairs_set(&variables, json_text(entry, "name"), value);
    }
    return variables;
}

static GPtrArray *words_of(const cJSON *container, const char *namespace)
{
    g_autoptr(pair) variables = variables_of(container, namespace);
    GPtrArray *words = g_ptr_array_new_with_free_func(g_free);
    const cJSON *lists[] = { json_get(container, "command"), json_get(container, "args") };
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        const cJSON *word;
        cJSON_ArrayForEach (word, lists[i])
            if (cJSON_IsString(word))
                g_ptr_array_add(words, expand(word->valuestring, variables));
    }
    return words;
}

static const char *flag_name(const char *word)
{
    return *word == '-' ? word + (word[1] == '-' ? 2 : 1) : NULL;
}

static bool is_switch(const char *name)
{
    static const char *const switches[] = {
        "webhooks-only", "no-webhooks", "debug-logs", "suppress-object-tags", "cert-restart-on-secret-refresh", NULL
    };
    return g_str_has_prefix(name, "enable-") || g_strv_contains(switches, name);
}

/* As --name=value. Go stops at the first word that is no flag, so `--enable-hrq true` hides all that follows. */
static GPtrArray *flags_among(const GPtrArray *words)
{
    GPtrArray *flags = g_ptr_array_new_with_free_func(g_free);
    const char *word = NULL;
    for (guint i = 0; (word = item_at(words, i)); i++) {
        const char *name = flag_name(word);
        const char *next = item_at(words, i + 1);
        if (name && *name && !strchr(name, '=') && !is_switch(name) && next && !flag_name(next))
            g_ptr_array_add(flags, g_strdup_printf("--%s=%s", name, (const char *)words->pdata[++i]));
        else if (name && *name)
            g_ptr_array_add(flags, g_strdup_printf("--%s%s", name, strchr(name, '=') ? "" : "=true"));
        else if (g_str_has_prefix(word, "$("))
            g_ptr_array_add(flags, g_strdup(word));
        else if (flags->len)
            break;
    }
    return flags;
}

/* What follows the last flag that begins so, or NULL. */
static const char *after_flag(const GPtrArray *flags, const char *beginning)
{
    const char *rest = NULL;
    EACH_ITEM (const char, flag, flags)
        if (g_str_has_prefix(flag, beginning))
            rest = flag + strlen(beginning);
    return rest;
}

static bool mentions_hnc(const char *text)
{
    return text && (strstr(text, "hnc") || strstr(text, "hierarchical-namespace"));
}

static const char *image_name(const cJSON *container)
{
    const char *image = json_text(container, "image");
    return image && strrchr(image, '/') ? strrchr(image, '/') + 1 : image;
}

/* Charts name the container as they please, and many other operators call theirs "manager". 0 if it is not HNC's. */
static int likeness(const cJSON *metadata, const cJSON *container, const GPtrArray *flags)
{
    bool is_named = same(json_text(container, "name"), "manager");
    bool near_hnc = mentions_hnc(json_text(metadata, "name")) || mentions_hnc(json_text(metadata, "namespace")) ||
                    mentions_hnc(json_text(container, "image"));
    if (after_flag(flags, "--managed-namespace-") || after_flag(flags, "--nopropagation-label=") ||
        after_flag(flags, "--unpropagated-") || after_flag(flags, "--enable-hrq=") ||
        after_flag(flags, "--included-namespace-regex=") ||
        (after_flag(flags, "--excluded-namespace=") && (is_named || near_hnc)))
        return 3;
    const char *image = image_name(container);
    if (image && (g_str_has_prefix(image, "hnc-manager") || g_str_has_prefix(image, "hierarchical-namespaces")))
        return 2;
    return is_named && near_hnc;
}

static struct policy *policy_of_container(const cJSON *deployment, const cJSON *container, GPtrArray *flags)
{
    const cJSON *metadata = json_get(deployment, "metadata");
    const cJSON *replicas = json_get(json_get(deployment, "spec"), "replicas");
    const char *image = image_name(container) ? image_name(container) : "";
    const char *colon = image + strcspn(image, ":@");
    g_autofree char *tag = *colon == ':' ? g_strndup(colon + 1, strcspn(colon + 1, "@")) : NULL;
    struct manager manager = { .name = (char *)json_text(metadata, "name"),
                               .tag = tag,
                               .is_excerpt = !*image && !json_get(container, "command"),
                               .is_idle = cJSON_IsNumber(replicas) && replicas->valueint == 0 };
    if (after_flag(flags, "--webhooks-only="))
        go_boolean(after_flag(flags, "--webhooks-only="), &manager.only_webhooks);
    bool stated = json_get(json_get(metadata, "annotations"), STATED_MARK) != NULL;
    g_ptr_array_add(flags, NULL);
    return policy_of_manager((const char *const *)flags->pdata, stated ? NULL : &manager);
}

struct policy *policy_from_deployment(const cJSON *deployment)
{
    const cJSON *metadata = json_get(deployment, "metadata");
    const cJSON *pod = json_get(json_get(json_get(deployment, "spec"), "template"), "spec");
    struct policy *found = NULL;
    int best = 0;
    const cJSON *container;
    cJSON_ArrayForEach (container, json_get(pod, "containers")) {
        g_autoptr(GPtrArray) words = words_of(container, json_text(metadata, "namespace"));
        g_autoptr(GPtrArray) flags = flags_among(words);
        int score = likeness(metadata, container, flags);
        if (score <= best || after_flag(flags, "--c=")) /* what a shell makes of its script cannot be told */
            continue;
        best = score;
        policy_unref(found);
        found = policy_of_container(deployment, container, flags);
    }
    return found;
}

cJSON *policy_to_deployment(const struct policy *policy)
{
    const struct manager *manager = policy_manager(policy);
    cJSON *deployment = cJSON_CreateObject();
    json_add_text(deployment, "apiVersion", "apps/v1");
    json_add_text(deployment, "kind", "Deployment");
    cJSON *metadata = json_section(deployment, "metadata");
    json_add_text(metadata, "name", manager && manager->name ? manager->name : "hnc-controller-manager");
    json_add_text(metadata, "namespace", "hnc-system");
    if (!manager)
        json_add_text(json_section(metadata, "annotations"), STATED_MARK, "true");
    if (manager && manager->is_idle)
        cJSON_AddNumberToObject(json_section(deployment, "spec"), "replicas", 0);
    cJSON *pod = json_section(json_section(json_section(deployment, "spec"), "template"), "spec");
    cJSON *container = json_append_object(cJSON_AddArrayToObject(pod, "containers"));
    json_add_text(container, "name", "manager");
    g_autofree char *image = manager && !manager->is_excerpt ? g_strjoin(":", "hnc-manager", manager->tag, NULL) : NULL;
    json_add_text(container, "image", image);
    cJSON *args = cJSON_AddArrayToObject(container, "args");
    EACH_ITEM (const char, flag, policy_flags(policy)) {
        g_autoptr(GString) escaped = g_string_new(flag);
        g_string_replace(escaped, "$$", "$$$$", 0);
        cJSON_AddItemToArray(args, cJSON_CreateString(escaped->str));
    }
    if (manager && manager->only_webhooks)
        cJSON_AddItemToArray(args, cJSON_CreateString("--webhooks-only"));
    return deployment;
}
