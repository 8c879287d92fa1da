#include "model/forest/policy.h"

#include "model/forest/json.h"

enum { VERDICTS_REMEMBERED = 4096 };

struct key_rule {
    GPtrArray *patterns, *regexes;
    GHashTable *verdicts; /* the same few keys are asked about for every namespace */
};

struct policy {
    GPtrArray *flags; /* as --name=value */
    GHashTable *excluded;
    GRegex *included;
    struct key_rule keys[META_COUNT];
    struct pair *blocking_labels;
    int first_stray_word;
};

/* HNC anchors a pattern without grouping it, so "env|team" matches env-x and my-team too. */
static GRegex *compile(const char *pattern)
{
    g_autofree char *anchored = g_strconcat("^", pattern, "$", NULL);
    return g_regex_new(anchored, G_REGEX_DOLLAR_ENDONLY | G_REGEX_RAW, 0, NULL);
}

static void add_pattern(struct key_rule *rule, const char *pattern)
{
    GRegex *regex = compile(pattern);
    g_ptr_array_add(rule->patterns, g_strdup(pattern));
    if (regex)
        g_ptr_array_add(rule->regexes, regex);
}

static bool take_flag(struct policy *policy, const char *name, const char *value)
{
    if (same(name, "excluded-namespace")) {
        g_hash_table_add(policy->excluded, g_strdup(value));
    } else if (same(name, "included-namespace-regex")) {
        g_clear_pointer(&policy->included, g_regex_unref);
        policy->included = *value ? compile(value) : NULL;
    } else if (same(name, "managed-namespace-label")) {
        add_pattern(&policy->keys[META_LABEL], value);
    } else if (same(name, "managed-namespace-annotation")) {
        add_pattern(&policy->keys[META_ANNOTATION], value);
    } else if (same(name, "nopropagation-label")) {
        g_auto(GStrv) parts = g_strsplit(value, "=", 2);
        if (parts[0] && parts[1])
            pairs_append(&policy->blocking_labels, parts[0], parts[1]);
    } else {
        return false;
    }
    g_ptr_array_add(policy->flags, g_strdup_printf("--%s=%s", name, value));
    return true;
}

struct policy *policy_from_flags(const char *const *words)
{
    struct policy *policy = g_rc_box_new0(struct policy);
    policy->flags = g_ptr_array_new_with_free_func(g_free);
    policy->excluded = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (enum meta meta = 0; meta < META_COUNT; meta++) {
        policy->keys[meta].patterns = g_ptr_array_new_with_free_func(g_free);
        policy->keys[meta].regexes = g_ptr_array_new_with_free_func((GDestroyNotify)g_regex_unref);
        policy->keys[meta].verdicts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    }
    policy->first_stray_word = -1;
    /* Go's flags take one dash or two, and their value after "=" or as the next word. */
    for (const char *const *word = words; *word; word++) {
        g_auto(GStrv) parts = g_strsplit(**word == '-' ? *word + ((*word)[1] == '-' ? 2 : 1) : "", "=", 2);
        const char *value = parts[0] && parts[1] ? parts[1] : word[1];
        if (parts[0] && value && take_flag(policy, parts[0], value))
            word += !parts[1];
        else if (policy->first_stray_word < 0)
            policy->first_stray_word = (int)(word - words);
    }
    return policy;
}

int policy_first_stray_word(const struct policy *policy)
{
    return policy->first_stray_word;
}

/* Many operators call their container "manager", so something else must say that this one is HNC's. */
static bool is_hnc_manager(const cJSON *deployment, const cJSON *container, const char *const *words)
{
    const cJSON *metadata = json_get(deployment, "metadata");
    const char *clues[] = { json_text(metadata, "name"), json_text(metadata, "namespace"),
                            json_text(container, "image") };
    if (!same(json_text(container, "name"), "manager"))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(clues); i++)
        if (clues[i] && (strstr(clues[i], "hnc") || strstr(clues[i], "hierarchical-namespace")))
            return true;
    for (const char *const *word = words; *word; word++)
        if (strstr(*word, "-excluded-namespace") || strstr(*word, "-managed-namespace-"))
            return true;
    return false;
}

struct policy *policy_from_deployment(const cJSON *deployment)
{
    const cJSON *pod = json_get(json_get(json_get(deployment, "spec"), "template"), "spec");
    const cJSON *container;
    cJSON_ArrayForEach (container, json_get(pod, "containers")) {
        g_autoptr(GPtrArray) words = g_ptr_array_new();
        const cJSON *lists[] = { json_get(container, "command"), json_get(container, "args") };
        for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
            const cJSON *word;
            cJSON_ArrayForEach (word, lists[i])
                if (cJSON_IsString(word))
                    g_ptr_array_add(words, word->valuestring);
        }
        g_ptr_array_add(words, NULL);
        if (is_hnc_manager(deployment, container, (const char *const *)words->pdata))
            return policy_from_flags((const char *const *)words->pdata);
    }
    return NULL;
}

cJSON *policy_to_deployment(const struct policy *policy)
{
    cJSON *deployment = cJSON_CreateObject();
    json_add_text(deployment, "apiVersion", "apps/v1");
    json_add_text(deployment, "kind", "Deployment");
    json_add_text(json_section(deployment, "metadata"), "name", "hnc-controller-manager");
    json_add_text(json_section(deployment, "metadata"), "namespace", "hnc-system");
    cJSON *pod = json_section(json_section(json_section(deployment, "spec"), "template"), "spec");
    cJSON *container = json_append_object(cJSON_AddArrayToObject(pod, "containers"));
    json_add_text(container, "name", "manager");
    cJSON *args = cJSON_AddArrayToObject(container, "args");
    EACH_ITEM (const char, flag, policy->flags)
        cJSON_AddItemToArray(args, cJSON_CreateString(flag));
    return deployment;
}

struct policy *policy_ref(struct policy *policy)
{
    return policy ? g_rc_box_acquire(policy) : NULL;
}

static void policy_clear(void *data)
{
    struct policy *policy = data;
    g_ptr_array_unref(policy->flags);
    g_hash_table_unref(policy->excluded);
    g_clear_pointer(&policy->included, g_regex_unref);
    for (enum meta meta = 0; meta < META_COUNT; meta++) {
        g_ptr_array_unref(policy->keys[meta].patterns);
        g_ptr_array_unref(policy->keys[meta].regexes);
        g_hash_table_unref(policy->keys[meta].verdicts);
    }
    pairs_free(policy->blocking_labels);
}

void policy_unref(struct policy *policy)
{
    if (policy)
        g_rc_box_release_full(policy, policy_clear);
}

bool policy_equal(const struct policy *a, const struct policy *b)
{
    if (!a || !b || a->flags->len != b->flags->len)
        return a == b;
    for (guint i = 0; i < a->flags->len; i++)
        if (!same(a->flags->pdata[i], b->flags->pdata[i]))
            return false;
    return true;
}

const char *policy_why_unmanaged(const struct policy *policy, const char *name)
{
    static const char *const stock[] = { "kube-system", "kube-public", "kube-node-lease", "hnc-system", NULL };
    if (policy ? g_hash_table_contains(policy->excluded, name) : g_strv_contains(stock, name))
        return "excluded from HNC";
    if (policy && policy->included && !g_regex_match(policy->included, name, 0, NULL))
        return "excluded by HNC's included-namespace-regex";
    return NULL;
}

bool policy_knows_keys(const struct policy *policy, enum meta meta)
{
    return policy && policy->keys[meta].patterns->len == policy->keys[meta].regexes->len;
}

bool policy_manages_key(const struct policy *policy, enum meta meta, const char *key)
{
    const struct key_rule *rule = &policy->keys[meta];
    void *verdict = NULL;
    if (g_hash_table_lookup_extended(rule->verdicts, key, NULL, &verdict))
        return verdict != NULL;
    EACH_ITEM (GRegex, regex, rule->regexes)
        if (g_regex_match(regex, key, 0, NULL))
            verdict = regex;
    if (g_hash_table_size(rule->verdicts) >= VERDICTS_REMEMBERED)
        g_hash_table_remove_all(rule->verdicts);
    g_hash_table_insert(rule->verdicts, g_strdup(key), verdict);
    return verdict != NULL;
}

const GPtrArray *policy_key_patterns(const struct policy *policy, enum meta meta)
{
    return policy ? policy->keys[meta].patterns : NULL;
}

const struct pair *policy_blocking_label(const struct policy *policy, const struct pair *labels)
{
    EACH_PAIR (blocking, policy ? policy->blocking_labels : NULL)
        if (same(pairs_get(labels, blocking->key), blocking->value))
            return blocking;
    return NULL;
}
