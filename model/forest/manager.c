#include "model/forest/manager.h"

#include "model/base/json.h"
#include "model/base/names.h"
#include "model/base/suggest.h"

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

static const char *const switches[] = { "webhooks-only",
                                        "no-webhooks",
                                        "debug-logs",
                                        "suppress-object-tags",
                                        "cert-restart-on-secret-refresh",
                                        "enable-hrq",
                                        "enable-stackdriver",
                                        "enable-leader-election",
                                        "enable-test-log",
                                        "enable-internal-cert-management",
                                        NULL };
static const char *const number_flags[] = { "max-reconciles", "apiserver-qps-throttle", "webhook-server-port", NULL };
static const char *const text_flags[] = {
    "excluded-namespace",           "included-namespace-regex",  "managed-namespace-label",
    "managed-namespace-annotation", "unpropagated-annotation",   "unpropagated-label",
    "nopropagation-label",          "health-probe-bind-address", "metrics-addr",
    "leader-election-id",           "hrq-sync-interval",         NULL
};

static bool is_switch(const char *name)
{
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

bool manager_has_switch(const GPtrArray *flags, const char *name)
{
    g_autofree char *beginning = g_strconcat("--", name, "=", NULL);
    const char *value = after_flag(flags, beginning);
    bool on = false;
    return value && go_boolean(value, &on) && on;
}

bool mentions_hnc(const char *text)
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
    return is_named && (mentions_hnc(json_text(metadata, "name")) || mentions_hnc(image));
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
                               .is_idle = cJSON_IsNumber(replicas) && replicas->valueint == 0,
                               .only_webhooks = manager_has_switch(flags, "webhooks-only") };
    bool stated = json_get(json_get(metadata, "annotations"), STATED_MARK) != NULL;
    g_ptr_array_add(flags, NULL);
    return policy_of_manager((const char *const *)flags->pdata, stated ? NULL : &manager);
}

/* Returns its flags too. Both are NULL if no container is HNC's. */
static const cJSON *find_manager(const cJSON *deployment, GPtrArray **its_flags)
{
    const cJSON *metadata = json_get(deployment, "metadata");
    const cJSON *pod = json_get(json_get(json_get(deployment, "spec"), "template"), "spec");
    const cJSON *found = NULL;
    int best = 0;
    const cJSON *container;
    cJSON_ArrayForEach (container, json_get(pod, "containers")) {
        g_autoptr(GPtrArray) words = words_of(container, json_text(metadata, "namespace"));
        g_autoptr(GPtrArray) flags = flags_among(words);
        int score = likeness(metadata, container, flags);
        if (score <= best || after_flag(flags, "--c=")) /* the flags in a shell script cannot be read */
            continue;
        best = score;
        found = container;
        g_clear_pointer(its_flags, g_ptr_array_unref);
        *its_flags = g_steal_pointer(&flags);
    }
    return found;
}

struct policy *policy_from_deployment(const cJSON *deployment)
{
    g_autoptr(GPtrArray) flags = NULL;
    const cJSON *container = find_manager(deployment, &flags);
    return container ? policy_of_container(deployment, container, flags) : NULL;
}

GPtrArray *manager_flags(const cJSON *deployment)
{
    GPtrArray *flags = NULL;
    find_manager(deployment, &flags);
    return flags;
}

/* Forks add flags of their own, so an unknown one counts only if it looks like a typo. */
static char *flag_name_error(const char *name)
{
    const char *const *lists[] = { switches, number_flags, text_flags };
    const char *meant = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        if (g_strv_contains(lists[i], name))
            return NULL;
        meant = meant ? meant : word_meant(name, lists[i]);
    }
    return meant ? g_strdup_printf("is not one of its flags (did you mean --%s?)", meant) : NULL;
}

static char *flag_value_error(const char *name, const char *value)
{
    bool on = false;
    bool is_key_pattern = same(name, "managed-namespace-label") || same(name, "managed-namespace-annotation");
    const char *equals = strchr(value, '=');
    if (g_strv_contains(switches, name) && !go_boolean(value, &on))
        return g_strdup("must be true or false");
    if (g_strv_contains(number_flags, name) &&
        !g_regex_match_simple("^[-+]?(0[xX][0-9a-fA-F_]+|(0[oObB])?[0-9_]+)$", value, G_REGEX_RAW, 0))
        return g_strdup("must be a whole number");
    if (same(name, "hrq-sync-interval") &&
        !g_regex_match_simple("^[-+]?(0|([0-9.]+(ns|us|µs|ms|s|m|h))+)$", value, G_REGEX_RAW, 0))
        return g_strdup("must be a duration, such as 1m");
    if (same(name, "nopropagation-label") && (!equals || equals == value || strchr(equals + 1, '=')))
        return g_strdup("must have the form KEY=VALUE");
    if (!is_key_pattern && !same(name, "included-namespace-regex"))
        return NULL;
    g_autoptr(GError) error = NULL;
    g_autoptr(GRegex) regex = flag_pattern_compile(value, &error);
    if (!regex)
        return g_strdup_printf("is not a regular expression that Go accepts (%s)", error->message);
    return is_key_pattern && g_regex_match(regex, HNC_GROUP, 0, NULL) ? g_strdup("must not match " HNC_GROUP) : NULL;
}

char *manager_flags_error(const GPtrArray *flags)
{
    if (manager_has_switch(flags, "webhooks-only") && manager_has_switch(flags, "no-webhooks"))
        return g_strdup("it has both --webhooks-only and --no-webhooks");
    EACH_ITEM (const char, flag, flags) {
        if (flag_has_variable(flag) || !g_str_has_prefix(flag, "--"))
            continue;
        g_auto(GStrv) parts = g_strsplit(flag + 2, "=", 2);
        g_autofree char *error = flag_name_error(parts[0]);
        /* Only the last of these patterns is compiled. */
        if (!error && (!same(parts[0], "included-namespace-regex") ||
                       same(parts[1], after_flag(flags, "--included-namespace-regex="))))
            error = flag_value_error(parts[0], parts[1]);
        if (error)
            return g_strdup_printf("%s %s", flag, error);
    }
    return NULL;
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
