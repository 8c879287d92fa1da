#include "present/pages.h"

#include "model/forest/release.h"
#include "model/hnc/access.h"
#include "model/hnc/quota.h"

enum { BAR_CELLS = 10, SHARES_SHOWN = 20 };

static void add_bar(struct page *page, const struct limit *limit)
{
    int percent = limit_percent(limit) < 0 ? 100 : limit_percent(limit);
    int filled = CLAMP((percent * BAR_CELLS + 50) / 100, limit->used.value > 0, BAR_CELLS);
    enum role role = percent >= NEARLY_FULL_PERCENT ? ROLE_WARNING : ROLE_OK;
    page_cell(page, ROLE_TEXT, "%s", "");
    for (int cell = 0; cell < BAR_CELLS; cell++)
        page_add(page, cell >= filled ? ROLE_LINES : (percent >= 100 ? ROLE_ERROR : role), "%s",
                 cell < filled ? "■" : "·");
}

static void add_limit(struct page *page, const struct limit *limit)
{
    const struct object *quota = limit->quota;
    g_autofree char *use = limit_use_text(limit);
    g_autofree char *key = g_strjoin("/", quota->namespace, quota->name, limit->resource, NULL);
    page_line(page, ROLE_TEXT, "  %s", limit->resource);
    page_link(page, key);
    if (limit->use_known)
        add_bar(page, limit);
    else
        page_cell(page, ROLE_DIM, "not counted");
    page_cell(page, ROLE_TEXT, "%s", use);
    if (limit_percent(limit) >= 0)
        page_add(page, ROLE_DIM, " (%d%%)", limit_percent(limit));
    if (limit_is_exceeded(limit))
        page_add(page, ROLE_ERROR, " ✗ over");
}

/* The percentages are of the limit, so that they add up to the one above them. */
static void add_share(struct page *page, const struct limit *limit, const char *who, struct quantity used)
{
    struct limit part = { .hard = limit->hard, .used = used, .use_known = true };
    g_autofree char *amount = quantity_format_like(used, limit->hard);
    page_line(page, ROLE_DIM, "    %s", who);
    page_cell(page, ROLE_TEXT, "%s", "");
    page_cell(page, ROLE_TEXT, "%s", amount);
    if (limit->hard.value > 0)
        page_add(page, ROLE_DIM, " (%d%%)", limit_percent(&part));
}

static void add_shares(struct page *page, const struct ns *ns, const struct limit *limit)
{
    g_autoptr(GArray) shares = ns_shares(ns, limit->resource);
    struct quantity rest = { 0 };
    for (guint i = 0; i < shares->len; i++) {
        const struct share *share = &g_array_index(shares, struct share, i);
        g_autofree char *who = g_strconcat(share->ns->name, share->ns == ns ? " itself" : "", NULL);
        if (i < SHARES_SHOWN)
            add_share(page, limit, who, share->used);
        else
            rest.value += share->used.value;
    }
    if (shares->len > SHARES_SHOWN) {
        g_autofree char *others = g_strdup_printf("%u more", shares->len - SHARES_SHOWN);
        add_share(page, limit, others, rest);
    }
}

/* Of a namespace's own quota, each child's share; of an ancestor's, that of the namespace with its subtree. */
static void add_users(struct page *page, const struct ns *ns, const struct limit *limit)
{
    struct quantity used;
    if (quota_is_scoped(limit->quota) || forest_why_unreadable(ns->forest, &RESOURCE_QUOTAS))
        return;
    if (same(limit->quota->namespace, ns->name)) {
        if (ns->children)
            add_shares(page, ns, limit);
    } else if (subtree_usage(ns, limit->resource, &used)) {
        add_share(page, limit, ns->name, used);
    }
}

static void add_tightest(struct page *page, const struct limit *limit)
{
    g_autofree char *room = quantity_format(limit_room(limit));
    page_line(page, ROLE_TEXT, "  %s", limit->resource);
    page_cell(page, limit_room(limit).value > 0 ? ROLE_TEXT : ROLE_ERROR, "%s%s left",
              limit->use_known ? "" : "at most ", room);
    page_cell(page, ROLE_INFO, "%s/%s", limit->quota->namespace, limit->quota->name);
}

static void add_quota_title(struct page *page, const struct ns *ns, const struct object *quota)
{
    g_autoptr(GPtrArray) editors = ns_quota_editors(forest_node(ns->forest, quota->namespace));
    g_autofree char *list = names_text(editors, 3);
    page_gap(page);
    page_line(page, ROLE_TITLE, "%s/%s", quota->namespace, quota->name);
    page_add(page, ROLE_DIM, "%s%s", same(quota->namespace, ns->name) ? "" : "  an ancestor's",
             quota_is_scoped(quota) ? "  scoped: it counts only some pods" : "");
    if (editors->len)
        page_line(page, ROLE_WARNING, "  ! %s can edit it, as admin of %s", list, quota->namespace);
}

void page_quota(struct page *page, const struct ns *ns)
{
    if (!ns->forest->has_quotas) {
        page_line(page, ROLE_DIM, "Hierarchical quotas are not installed in this cluster.");
        return;
    }
    g_autoptr(GArray) limits = ns_limits(ns);
    if (!page_why_unreadable(page, ns->forest, &HIERARCHICAL_QUOTAS) && !limits->len)
        page_line(page, ROLE_DIM, "No hierarchical quota%s binds this namespace.",
                  ns->forest->partial ? " that you can see" : "");
    if (limits->len && forest_quota_caveat(ns->forest))
        page_line(page, ROLE_WARNING, "! %s", forest_quota_caveat(ns->forest));
    if (limits->len)
        page_heading(page, "Tightest limits");
    for (guint i = 0; i < limits->len; i++)
        if (limit_is_tightest(&g_array_index(limits, struct limit, i), limits))
            add_tightest(page, &g_array_index(limits, struct limit, i));
    for (guint i = 0; i < limits->len; i++) {
        const struct limit *limit = &g_array_index(limits, struct limit, i);
        if (i == 0 || limit->quota != limit[-1].quota)
            add_quota_title(page, ns, limit->quota);
        add_limit(page, limit);
        add_users(page, ns, limit);
    }
    page_why_unreadable(page, ns->forest, limits->len ? &RESOURCE_QUOTAS : NULL);
}
