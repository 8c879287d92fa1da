#include "present/pages.h"

#include "model/forest/release.h"
#include "model/hnc/access.h"
#include "model/hnc/quota.h"

enum { BAR_CELLS = 10, SHARES_SHOWN = 20, WIDEST_RESOURCE = 26 };

static void add_bar(struct page *page, const struct limit *limit)
{
    int percent = limit_percent(limit) < 0 ? 100 : limit_percent(limit);
    int filled = CLAMP((percent * BAR_CELLS + 50) / 100, limit->used.value > 0, BAR_CELLS);
    enum role role = percent >= NEARLY_FULL_PERCENT ? ROLE_WARNING : ROLE_OK;
    for (int cell = 0; cell < BAR_CELLS; cell++)
        page_add(page, cell >= filled ? ROLE_LINES : role, "%s", cell < filled ? "■" : "·");
}

/* It is padded by hand, so that the bars of all quotas align. */
static void add_limit(struct page *page, const struct limit *limit, int resource_width)
{
    const struct object *quota = limit->quota;
    g_autofree char *use = limit_use_text(limit);
    g_autofree char *key = g_strjoin("/", quota->namespace, quota->name, limit->resource, NULL);
    page_line(page, ROLE_TEXT, "  %-*s", resource_width, limit->resource);
    if (quota->resource == &HIERARCHICAL_QUOTAS)
        page_link(page, key);
    page_cell(page, ROLE_TEXT, "%s", "");
    if (limit->use_known)
        add_bar(page, limit);
    else
        page_add(page, ROLE_DIM, "%-*s", BAR_CELLS, "uncounted");
    page_cell(page, ROLE_TEXT, "%s", use);
    if (limit_percent(limit) >= 0)
        page_add(page, ROLE_DIM, " (%d%%)", limit_percent(limit));
    if (limit_is_exceeded(limit))
        page_add(page, ROLE_WARNING, " ! exceeded");
}

/* The percentages are of the limit, so that they add up to the one above them. */
static void add_share(struct page *page, const struct limit *limit, const char *who, struct quantity used)
{
    struct limit part = { .hard = limit->hard, .used = used, .use_known = true };
    g_autofree char *amount = quantity_format_like(used, limit->hard);
    page_remark(page, ROLE_TEXT, "%s", amount);
    if (limit->hard.value > 0)
        page_add(page, ROLE_DIM, " (%d%%)", limit_percent(&part));
    page_add(page, ROLE_DIM, "  %s", who);
}

static void add_shares(struct page *page, const struct ns *ns, const struct limit *limit)
{
    g_autoptr(GArray) shares = ns_shares(ns, limit->resource);
    struct quantity rest = { 0 };
    for (guint i = 0; i < shares->len; i++) {
        const struct share *share = &g_array_index(shares, struct share, i);
        g_autofree char *who = g_strconcat(share->ns->name, share->ns == ns ? " itself" : "", NULL);
        if (i >= SHARES_SHOWN)
            rest.value += share->used.value;
        else if (share->used.value > 0)
            add_share(page, limit, who, share->used);
    }
    if (rest.value > 0) {
        g_autofree char *others = g_strdup_printf("%u more", shares->len - SHARES_SHOWN);
        add_share(page, limit, others, rest);
    }
}

/* Its own quota shows each child's share. An ancestor's quota shows the share of this subtree. */
static void add_users(struct page *page, const struct ns *ns, const struct limit *limit)
{
    struct quantity used;
    if (limit->quota->resource != &HIERARCHICAL_QUOTAS || quota_is_scoped(limit->quota) ||
        forest_why_unreadable(ns->forest, &RESOURCE_QUOTAS))
        return;
    if (same(limit->quota->namespace, ns->name)) {
        if (ns->children)
            add_shares(page, ns, limit);
    } else if (subtree_usage(ns, limit->resource, &used)) {
        add_share(page, limit, ns->name, used);
    }
}

static char *quota_title(const struct limit *limit)
{
    const struct object *quota = limit->quota;
    if (limit_is_from_unseen_quota(limit))
        return g_strdup_printf("A quota above %s", quota->namespace);
    if (quota->resource == &RESOURCE_QUOTAS)
        return g_strdup_printf("ResourceQuota %s", quota->name);
    return g_strdup_printf("%s/%s", quota->namespace, quota->name);
}

static void add_tightest(struct page *page, const struct limit *limit)
{
    g_autofree char *title = quota_title(limit);
    g_autofree char *room = quantity_format(limit_room(limit));
    page_line(page, ROLE_TEXT, "  %s", limit->resource);
    page_cell(page, limit_room(limit).value > 0 ? ROLE_TEXT : ROLE_WARNING, "%s%s left",
              limit->use_known && !limit_is_from_unseen_quota(limit) ? "" : "at most ", room);
    page_cell(page, ROLE_INFO, "%s", title);
}

static const char *quota_remark(const struct ns *ns, const struct limit *limit)
{
    if (limit_is_from_unseen_quota(limit))
        return "  you cannot read it; other namespaces may use it too";
    if (limit->quota->resource == &RESOURCE_QUOTAS)
        return "  this namespace only";
    return same(limit->quota->namespace, ns->name) ? "" : "  inherited";
}

static void add_quota_title(struct page *page, const struct ns *ns, const struct limit *limit)
{
    const struct object *quota = limit->quota;
    g_autofree char *title = quota_title(limit);
    page_gap(page);
    page_line(page, ROLE_TITLE, "%s", title);
    page_add(page, ROLE_DIM, "%s%s", quota_remark(ns, limit),
             quota_is_scoped(quota) ? "  scoped: it counts only some Pods" : "");
    if (quota->resource != &HIERARCHICAL_QUOTAS)
        return;
    g_autoptr(GPtrArray) editors = ns_quota_editors(forest_node(ns->forest, quota->namespace));
    g_autofree char *list = names_text(editors, 3);
    if (editors->len)
        page_line(page, ROLE_DIM, "  %s can edit it, as admin of %s", list, quota->namespace);
}

static void add_limits(struct page *page, const struct ns *ns, const GArray *limits)
{
    int resource_width = 0;
    page_heading(page, "Tightest limits");
    for (guint i = 0; i < limits->len; i++) {
        const struct limit *limit = &g_array_index(limits, struct limit, i);
        resource_width = MAX(resource_width, (int)MIN(strlen(limit->resource), WIDEST_RESOURCE));
        if (limit_is_tightest(limit, limits))
            add_tightest(page, limit);
    }
    for (guint i = 0; i < limits->len; i++) {
        const struct limit *limit = &g_array_index(limits, struct limit, i);
        if (i == 0 || limit->quota != limit[-1].quota)
            add_quota_title(page, ns, limit);
        add_limit(page, limit, resource_width);
        add_users(page, ns, limit);
    }
}

void page_quota(struct page *page, const struct ns *ns)
{
    const struct forest *forest = ns->forest;
    g_autoptr(GArray) limits = ns_all_limits(ns);
    g_autoptr(GArray) hierarchical = ns_limits(ns);
    bool is_incomplete = page_why_unreadable(page, forest, &HIERARCHICAL_QUOTAS);
    is_incomplete |= page_why_unreadable(page, forest, &RESOURCE_QUOTAS);
    if (hierarchical->len && forest_quota_caveat(forest))
        page_line(page, ROLE_WARNING, "! %s", forest_quota_caveat(forest));
    if (limits->len)
        add_limits(page, ns, limits);
    else if (!is_incomplete)
        page_line(page, ROLE_DIM, "No quota applies to this namespace.%s",
                  forest->has_quotas ? "" : " Hierarchical quotas are not installed in this cluster.");
}
