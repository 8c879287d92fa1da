#include "model/hnc/quota.h"

#include "model/base/names.h"
#include "model/forest/hierarchy.h"

#define NANOS_PER_UNIT 1000000000

/* Any hierarchical quota of a namespace gives its subtree's usage. If the first few lack it, it is added up instead. */
enum { MOST_QUOTAS_TRIED = 16 };

static bool read_amount(const struct pair *amounts, const char *resource, struct quantity *amount)
{
    EACH_PAIR (pair, amounts)
        if (quota_resources_match(pair->key, resource))
            return quantity_parse(pair->value, amount, NULL);
    return false;
}

bool limit_read(struct limit *limit, const struct object *quota, const char *resource)
{
    const struct pair *hard = quota ? pairs_find(quota->hard, resource) : NULL;
    if (!hard)
        return false;
    *limit = (struct limit){ .quota = quota, .resource = hard->key };
    limit->use_known = read_amount(quota->used, resource, &limit->used);
    return quantity_parse(hard->value, &limit->hard, NULL);
}

static GPtrArray *hierarchical_quotas_over(const struct ns *ns)
{
    GPtrArray *quotas = g_ptr_array_new_with_free_func((GDestroyNotify)object_unref);
    g_autoptr(GPtrArray) ancestry = ns_ancestry(ns);
    EACH_ITEM (const struct ns, at, ancestry)
        EACH_VALUE (const struct object, quota, at->unmanaged ? NULL : at->objects)
            if (quota->resource == &HIERARCHICAL_QUOTAS)
                g_ptr_array_add(quotas, object_ref(quota));
    return quotas;
}

static void add_limits_of(GArray *limits, const struct object *quota)
{
    EACH_PAIR (hard, quota->hard) {
        struct limit limit;
        if (limit_read(&limit, quota, hard->key))
            g_array_append_val(limits, limit);
    }
}

GArray *ns_limits(const struct ns *ns)
{
    GArray *limits = g_array_new(false, false, sizeof(struct limit));
    g_autoptr(GPtrArray) quotas = hierarchical_quotas_over(ns);
    EACH_ITEM (const struct object, quota, quotas)
        add_limits_of(limits, quota);
    return limits;
}

static bool is_usage_quota(const struct object *quota)
{
    return quota->resource == &RESOURCE_QUOTAS && g_str_has_prefix(quota->name, USAGE_QUOTA_NAME);
}

bool limit_is_from_unseen_quota(const struct limit *limit)
{
    return is_usage_quota(limit->quota);
}

/* HNC writes to it the lowest of all limits on the namespace, whether or not their quotas can be read. */
static const struct object *usage_quota(const struct ns *ns)
{
    return ns ? forest_get(ns->forest, &RESOURCE_QUOTAS, ns->name, USAGE_QUOTA_NAME) : NULL;
}

static bool is_explained(const struct ns *ns, const struct limit *limit)
{
    struct quantity other;
    const struct object *above = usage_quota(ns_inherits_from(ns));
    if (above && read_amount(above->hard, limit->resource, &other) && other.value <= limit->hard.value)
        return true;
    g_autoptr(GPtrArray) quotas = hierarchical_quotas_over(ns);
    EACH_ITEM (const struct object, quota, quotas)
        if (!quota_is_scoped(quota) && read_amount(quota->hard, limit->resource, &other) &&
            other.value <= limit->hard.value)
            return true;
    return false;
}

static void add_unseen_limits(GArray *limits, const struct ns *ns)
{
    const struct forest *forest = ns->forest;
    const struct object *quota =
        forest->partial || forest_why_unreadable(forest, &HIERARCHICAL_QUOTAS) ? usage_quota(ns) : NULL;
    EACH_PAIR (hard, quota ? quota->hard : NULL) {
        struct limit limit;
        if (!limit_read(&limit, quota, hard->key) || is_explained(ns, &limit))
            continue;
        limit.use_known = subtree_usage(ns, hard->key, &limit.used);
        g_array_append_val(limits, limit);
    }
}

static void add_limits_in(GArray *limits, const struct ns *ns, const struct resource *kind)
{
    EACH_VALUE (const struct object, quota, ns->unmanaged ? NULL : ns->objects)
        if (quota->resource == kind && !is_usage_quota(quota))
            add_limits_of(limits, quota);
}

GArray *ns_own_limits(const struct ns *ns)
{
    GArray *limits = g_array_new(false, false, sizeof(struct limit));
    add_unseen_limits(limits, ns);
    add_limits_in(limits, ns, &HIERARCHICAL_QUOTAS);
    add_limits_in(limits, ns, &RESOURCE_QUOTAS);
    return limits;
}

GArray *ns_all_limits(const struct ns *ns)
{
    GArray *limits = g_array_new(false, false, sizeof(struct limit));
    g_autoptr(GPtrArray) ancestry = ns_ancestry(ns);
    EACH_ITEM (const struct ns, ancestor, ancestry) {
        add_unseen_limits(limits, ancestor);
        add_limits_in(limits, ancestor, &HIERARCHICAL_QUOTAS);
    }
    add_limits_in(limits, ns, &RESOURCE_QUOTAS);
    return limits;
}

bool limit_is_exceeded(const struct limit *limit)
{
    return limit->use_known && limit->used.value > limit->hard.value;
}

int limit_percent(const struct limit *limit)
{
    if (!limit->use_known || (limit->hard.value <= 0 && limit->used.value <= 0))
        return -1;
    return limit->hard.value > 0 ? (int)CLAMP(100 * limit->used.value / limit->hard.value, 0, HIGHEST_PERCENT) : 100;
}

bool ns_fullest_limit(const struct ns *ns, struct limit *fullest)
{
    *fullest = (struct limit){ 0 };
    g_autoptr(GArray) limits = ns->has_had_quota ? ns_own_limits(ns) : NULL;
    for (guint i = 0; limits && i < limits->len; i++)
        if (limit_percent(&g_array_index(limits, struct limit, i)) > limit_percent(fullest))
            *fullest = g_array_index(limits, struct limit, i);
    return fullest->quota != NULL;
}

char *limit_use_text(const struct limit *limit)
{
    g_autofree char *used = limit->use_known ? quantity_format_like(limit->used, limit->hard) : g_strdup("?");
    g_autofree char *hard = quantity_format_like(limit->hard, limit->hard);
    return g_strdup_printf("%s of %s", used, hard);
}

static nanos room(const struct limit *limit)
{
    return limit->hard.value - (limit->use_known ? limit->used.value : 0);
}

struct quantity limit_room(const struct limit *limit)
{
    return (struct quantity){ .value = MAX(room(limit), 0), .binary = limit->hard.binary };
}

bool limit_is_tightest(const struct limit *limit, const GArray *limits)
{
    for (guint i = 0; i < limits->len; i++) {
        const struct limit *other = &g_array_index(limits, struct limit, i);
        if (quota_resources_match(other->resource, limit->resource) && !quota_is_scoped(other->quota) &&
            (room(other) < room(limit) || (room(other) == room(limit) && other > limit)))
            return false;
    }
    return !quota_is_scoped(limit->quota);
}

bool quota_is_scoped(const struct object *quota)
{
    return quota->scoped;
}

static bool is_compute(const char *resource)
{
    return same(resource, "cpu") || same(resource, "memory") || same(resource, "ephemeral-storage") ||
           g_str_has_prefix(resource, "hugepages-");
}

static const char *without_prefix(const char *text, const char *prefix)
{
    return g_str_has_prefix(text, prefix) ? text + strlen(prefix) : text;
}

bool quota_resources_match(const char *a, const char *b)
{
    const char *bare = without_prefix(a, "requests.");
    return same(a, b) || (is_compute(bare) && same(bare, without_prefix(b, "requests.")));
}

char *quota_amount_as_stored(const char *amount)
{
    struct quantity quantity;
    return amount && quantity_parse(amount, &quantity, NULL) ? quantity_format(quantity) : g_strdup(amount);
}

/* Kubernetes counts these in whole numbers, count/pods among them. */
static bool is_extended(const char *resource)
{
    return strchr(resource, '/') && !strstr(resource, "kubernetes.io/") && !g_str_has_prefix(resource, "requests.");
}

char *quota_limit_error(const char *resource, const char *amount)
{
    static const char *const counted[] = {
        "pods",       "services",       "services.nodeports",     "services.loadbalancers", "secrets",
        "configmaps", "resourcequotas", "replicationcontrollers", "persistentvolumeclaims", NULL,
    };
    bool is_count = g_strv_contains(counted, resource) || is_extended(resource);
    bool is_amount = is_compute(without_prefix(resource, "requests.")) ||
                     is_compute(without_prefix(resource, "limits.")) || same(resource, "requests.storage");
    if (g_str_has_prefix(resource, "limits.hugepages-") && !strchr(resource, '/'))
        return g_strdup_printf("%s is not a quota resource; huge pages are limited by requests.%s", resource,
                               without_prefix(resource, "limits."));
    if (key_error(resource))
        return g_strdup_printf("the resource \"%s\" %s", resource, key_error(resource));
    if (!is_count && !is_amount && !strchr(resource, '/'))
        return g_strdup_printf("%s is not a quota resource, such as cpu, limits.memory or pods", resource);
    g_autoptr(GError) error = NULL;
    struct quantity quantity;
    if (!quantity_parse(amount, &quantity, &error))
        return g_strdup_printf("%s: \"%s\" %s", resource, amount, error->message);
    if (quantity.value < 0)
        return g_strdup_printf("%s must not be negative", resource);
    return is_count && quantity.value % NANOS_PER_UNIT ? g_strdup_printf("%s must be a whole number", resource) : NULL;
}

static bool counted_by(const struct ns *ns, const struct resource *kind, const char *resource, struct quantity *used)
{
    GTreeNode *node =
        ns->objects ? g_tree_lower_bound(ns->objects, &(struct object){ .resource = kind, .name = "" }) : NULL;
    for (guint left = kind == &HIERARCHICAL_QUOTAS ? MOST_QUOTAS_TRIED : G_MAXUINT; node && left;
         node = g_tree_node_next(node), left--) {
        const struct object *quota = g_tree_node_value(node);
        if (quota->resource != kind)
            break;
        if (!quota_is_scoped(quota) && read_amount(quota->used, resource, used))
            return true;
    }
    return false;
}

bool subtree_usage(const struct ns *root, const char *resource, struct quantity *used)
{
    if (counted_by(root, &HIERARCHICAL_QUOTAS, resource, used))
        return true;
    *used = (struct quantity){ 0 };
    bool known = false;
    g_autoptr(GPtrArray) subtree = ns_subtree(root);
    EACH_ITEM (const struct ns, ns, subtree) {
        struct quantity own;
        if (!counted_by(ns, &RESOURCE_QUOTAS, resource, &own))
            continue;
        used->value += own.value;
        used->binary |= own.binary;
        known = true;
    }
    return known;
}

static int larger_first(const void *a, const void *b)
{
    nanos left = ((const struct share *)a)->used.value;
    nanos right = ((const struct share *)b)->used.value;
    return (left < right) - (left > right);
}

GArray *ns_shares(const struct ns *ns, const char *resource)
{
    GArray *shares = g_array_new(false, false, sizeof(struct share));
    struct share share = { .ns = ns };
    if (counted_by(ns, &RESOURCE_QUOTAS, resource, &share.used))
        g_array_append_val(shares, share);
    EACH_VALUE (const struct ns, child, ns->children) {
        share.ns = child;
        if (!child->in_cycle && subtree_usage(child, resource, &share.used))
            g_array_append_val(shares, share);
    }
    g_array_sort(shares, larger_first);
    return shares;
}

static void set_use(struct object *quota, const char *resource, struct quantity used)
{
    g_autofree char *text = quantity_format(used);
    pairs_set(&quota->used, resource, text);
}

static void add_usage(struct forest *forest, const struct object *quota, const struct ns *root, int sign)
{
    struct object *updated = object_clone(quota);
    EACH_PAIR (hard, quota->hard) {
        struct limit limit;
        struct quantity moved;
        if (!limit_read(&limit, quota, hard->key) || !subtree_usage(root, hard->key, &moved))
            continue;
        nanos total = (limit.use_known ? limit.used.value : 0) + sign * moved.value;
        set_use(updated, hard->key, (struct quantity){ .value = MAX(total, 0), .binary = limit.hard.binary });
    }
    forest_put(forest, updated);
}

void quota_shift_usage(struct forest *forest, const struct ns *root, const struct ns *parent)
{
    g_autoptr(GPtrArray) leaving = hierarchical_quotas_over(root->parent);
    g_autoptr(GPtrArray) entering = hierarchical_quotas_over(parent);
    EACH_ITEM (const struct object, quota, leaving)
        if (!g_ptr_array_find(entering, quota, NULL) && !quota_is_scoped(quota) && !root->in_cycle)
            add_usage(forest, quota, root, -1);
    EACH_ITEM (const struct object, quota, entering)
        if (!g_ptr_array_find(leaving, quota, NULL) && !quota_is_scoped(quota))
            add_usage(forest, quota, root, 1);
}

void quota_estimate_usage(struct object *quota, const struct ns *ns)
{
    EACH_PAIR (hard, quota->hard) {
        struct quantity used;
        if (!pairs_find(quota->used, hard->key) && !quota_is_scoped(quota) && subtree_usage(ns, hard->key, &used))
            set_use(quota, hard->key, used);
    }
}
