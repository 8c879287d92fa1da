#include "model/forest/policy.h"

#include "model/base/go_regex.h"
#include "model/base/names.h"

enum { MATCHES_CACHED = 4096 };

struct key_rule {
    GPtrArray *patterns, *regexes;
    GHashTable *matches; /* the same few keys are asked about for every namespace */
    struct pair *stripped;
    bool obscure;
};

struct policy {
    GPtrArray *flags, *obscure_flags;
    struct manager *manager;
    GHashTable *excluded;
    GRegex *included;
    char *included_pattern;
    struct key_rule keys[META_COUNT];
    struct pair *blocking_labels;
    enum certainty quotas;
    bool obscure_exclusions, obscure_quotas, needs_v1_1;
    bool describes_scope; /* more was stated than how quotas and copies are treated */
    int first_stray_word;
};

static const struct pair stock_blocking_labels[] = { { RANCHER_LABEL, RANCHER_VALUE }, { 0 } };

GRegex *flag_pattern_compile(const char *pattern, GError **error)
{
    g_autofree char *anchored = g_strconcat("^", pattern, "$", NULL);
    return go_regex_new(anchored, error);
}

bool flag_has_variable(const char *text)
{
    return g_regex_match_simple("\\$\\([\\w.-]+\\)", text, G_REGEX_RAW, 0);
}

static bool add_pattern(struct key_rule *rule, const char *pattern)
{
    GRegex *regex = flag_has_variable(pattern) ? NULL : flag_pattern_compile(pattern, NULL);
    g_ptr_array_add(rule->patterns, g_strdup(pattern));
    if (regex)
        g_ptr_array_add(rule->regexes, regex);
    rule->obscure |= !regex;
    return regex != NULL;
}

static bool take_scope_flag(struct policy *policy, const char *name, const char *value, bool *obscure)
{
    if (same(name, "excluded-namespace")) {
        g_hash_table_add(policy->excluded, g_strdup(value));
        policy->obscure_exclusions |= *obscure;
    } else if (same(name, "included-namespace-regex")) {
        g_clear_pointer(&policy->included, g_regex_unref);
        policy->included = *value && !*obscure ? flag_pattern_compile(value, NULL) : NULL;
        text_replace(&policy->included_pattern, policy->included ? g_strdup(value) : NULL);
        *obscure = *value && !policy->included;
        policy->obscure_exclusions |= *obscure;
    } else if (same(name, "managed-namespace-label")) {
        *obscure = !add_pattern(&policy->keys[META_LABEL], value);
    } else if (same(name, "managed-namespace-annotation")) {
        *obscure = !add_pattern(&policy->keys[META_ANNOTATION], value);
    } else if (same(name, "nopropagation-label")) {
        g_auto(GStrv) parts = g_strsplit(value, "=", 2);
        if (parts[0] && parts[1])
            pairs_append(&policy->blocking_labels, parts[0], parts[1]);
        policy->needs_v1_1 = true;
    } else {
        return false;
    }
    policy->describes_scope = true;
    return true;
}

static bool take_flag(struct policy *policy, const char *name, const char *value)
{
    bool obscure = flag_has_variable(value);
    if (same(name, "enable-hrq")) {
        bool on = false;
        if (!go_boolean(value, &on) && !obscure)
            return false;
        policy->quotas = on ? CERTAINLY : CERTAINLY_NOT;
        policy->obscure_quotas = obscure;
        policy->needs_v1_1 |= on || policy->manager;
    } else if (same(name, "unpropagated-annotation")) {
        pairs_set(&policy->keys[META_ANNOTATION].stripped, value, "");
    } else if (same(name, "unpropagated-label")) {
        pairs_set(&policy->keys[META_LABEL].stripped, value, "");
        policy->needs_v1_1 = true;
    } else if (!take_scope_flag(policy, name, value, &obscure)) {
        return false;
    }
    char *flag = g_strdup_printf("--%s=%s", name, value);
    g_ptr_array_add(policy->flags, flag);
    if (obscure)
        g_ptr_array_add(policy->obscure_flags, flag);
    return true;
}

/* A variable in the place of a flag may hold any flag. */
static void take_unknown_word(struct policy *policy, const char *word)
{
    g_ptr_array_add(policy->flags, g_strdup(word));
    g_ptr_array_add(policy->obscure_flags, policy->flags->pdata[policy->flags->len - 1]);
    policy->obscure_exclusions = true;
    policy->obscure_quotas |= policy->quotas != CERTAINLY;
    for (enum meta meta = 0; meta < META_COUNT; meta++)
        policy->keys[meta].obscure = true;
}

static struct policy *policy_new(const struct manager *manager)
{
    struct policy *policy = g_rc_box_new0(struct policy);
    policy->flags = g_ptr_array_new_with_free_func(g_free);
    policy->obscure_flags = g_ptr_array_new();
    policy->excluded = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (enum meta meta = 0; meta < META_COUNT; meta++) {
        policy->keys[meta].patterns = g_ptr_array_new_with_free_func(g_free);
        policy->keys[meta].regexes = g_ptr_array_new_with_free_func((GDestroyNotify)g_regex_unref);
        policy->keys[meta].matches = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    }
    policy->first_stray_word = -1;
    if (!manager) {
        pairs_append(&policy->blocking_labels, RANCHER_LABEL, RANCHER_VALUE);
        return policy;
    }
    policy->manager = g_memdup2(manager, sizeof *manager);
    policy->manager->name = g_strdup(manager->name);
    policy->manager->tag = g_strdup(manager->tag);
    policy->quotas = manager->is_excerpt || manager->only_webhooks ? UNCERTAIN : CERTAINLY_NOT;
    return policy;
}

struct policy *policy_of_manager(const char *const *words, const struct manager *manager)
{
    struct policy *policy = policy_new(manager);
    /* Go's flags take one dash or two, and their value after "=" or, but for a switch, as the next word. */
    for (const char *const *word = words; *word; word++) {
        g_auto(GStrv) parts = g_strsplit(**word == '-' ? *word + ((*word)[1] == '-' ? 2 : 1) : "", "=", 2);
        const char *value = parts[0] ? parts[1] : NULL;
        if (!value && same(parts[0], "enable-hrq"))
            value = "true";
        if (parts[0] && (value || word[1]) && take_flag(policy, parts[0], value ? value : word[1]))
            word += !value;
        else if (manager && flag_has_variable(parts[0] ? parts[0] : *word))
            take_unknown_word(policy, *word);
        else if (policy->first_stray_word < 0)
            policy->first_stray_word = (int)(word - words);
    }
    return policy;
}

struct policy *policy_from_flags(const char *const *words)
{
    return policy_of_manager(words, NULL);
}

int policy_first_stray_word(const struct policy *policy)
{
    return policy->first_stray_word;
}

const struct manager *policy_manager(const struct policy *policy)
{
    return policy ? policy->manager : NULL;
}

const GPtrArray *policy_flags(const struct policy *policy)
{
    return policy ? policy->flags : NULL;
}

const GPtrArray *policy_obscure_flags(const struct policy *policy)
{
    return policy && policy->obscure_flags->len ? policy->obscure_flags : NULL;
}

struct policy *policy_ref(struct policy *policy)
{
    return policy ? g_rc_box_acquire(policy) : NULL;
}

static void policy_clear(void *data)
{
    struct policy *policy = data;
    g_ptr_array_unref(policy->flags);
    g_ptr_array_unref(policy->obscure_flags);
    if (policy->manager) {
        g_free(policy->manager->name);
        g_free(policy->manager->tag);
        g_free(policy->manager);
    }
    g_hash_table_unref(policy->excluded);
    g_free(policy->included_pattern);
    g_clear_pointer(&policy->included, g_regex_unref);
    for (enum meta meta = 0; meta < META_COUNT; meta++) {
        g_ptr_array_unref(policy->keys[meta].patterns);
        g_ptr_array_unref(policy->keys[meta].regexes);
        g_hash_table_unref(policy->keys[meta].matches);
        pairs_free(policy->keys[meta].stripped);
    }
    pairs_free(policy->blocking_labels);
}

void policy_unref(struct policy *policy)
{
    if (policy)
        g_rc_box_release_full(policy, policy_clear);
}

static bool managers_equal(const struct manager *a, const struct manager *b)
{
    if (!a || !b)
        return a == b;
    return same(a->name, b->name) && same(a->tag, b->tag) && a->is_excerpt == b->is_excerpt &&
           a->is_idle == b->is_idle && a->only_webhooks == b->only_webhooks;
}

bool policy_equal(const struct policy *a, const struct policy *b)
{
    if (!a || !b || a->flags->len != b->flags->len)
        return a == b;
    for (guint i = 0; i < a->flags->len; i++)
        if (!same(a->flags->pdata[i], b->flags->pdata[i]))
            return false;
    return managers_equal(a->manager, b->manager);
}

bool policy_knows_exclusions(const struct policy *policy)
{
    return policy && !policy->obscure_exclusions &&
           (policy->manager || policy->included || g_hash_table_size(policy->excluded));
}

const char *policy_included_pattern(const struct policy *policy)
{
    return policy && !policy->obscure_exclusions ? policy->included_pattern : NULL;
}

bool policy_excludes_by_name(const struct policy *policy, const char *name)
{
    static const char *const stock[] = { "kube-system", "kube-public", "kube-node-lease", "hnc-system", NULL };
    bool assumes_stock = !policy || !policy->manager || policy->obscure_exclusions;
    return (assumes_stock && g_strv_contains(stock, name)) || (policy && g_hash_table_contains(policy->excluded, name));
}

const char *policy_why_unmanaged(const struct policy *policy, const char *name)
{
    if (policy_excludes_by_name(policy, name))
        return "excluded from HNC";
    if (policy && policy->included && !g_regex_match(policy->included, name, 0, NULL))
        return "excluded by HNC's included-namespace-regex";
    return NULL;
}

bool policy_knows_keys(const struct policy *policy, enum meta meta)
{
    return policy && !policy->keys[meta].obscure && (policy->manager || policy->describes_scope);
}

bool policy_manages_key(const struct policy *policy, enum meta meta, const char *key)
{
    const struct key_rule *rule = &policy->keys[meta];
    void *match = NULL;
    if (g_hash_table_lookup_extended(rule->matches, key, NULL, &match))
        return match != NULL;
    EACH_ITEM (GRegex, regex, rule->regexes)
        if (g_regex_match(regex, key, 0, NULL))
            match = regex;
    if (g_hash_table_size(rule->matches) >= MATCHES_CACHED)
        g_hash_table_remove_all(rule->matches);
    g_hash_table_insert(rule->matches, g_strdup(key), match);
    return match != NULL;
}

const GPtrArray *policy_key_patterns(const struct policy *policy, enum meta meta)
{
    return policy_knows_keys(policy, meta) ? policy->keys[meta].patterns : NULL;
}

const struct pair *policy_blocking_labels(const struct policy *policy)
{
    return policy ? policy->blocking_labels : stock_blocking_labels;
}

bool policy_strips(const struct policy *policy, enum meta meta, const char *key)
{
    return policy && pairs_find(policy->keys[meta].stripped, key);
}

enum certainty policy_enables_quotas(const struct policy *policy)
{
    return policy && !policy->obscure_quotas ? policy->quotas : UNCERTAIN;
}

bool policy_needs_v1_1(const struct policy *policy)
{
    return policy && policy->needs_v1_1;
}
