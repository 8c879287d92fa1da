#include "present/access_page.h"

#include "model/hnc/problems.h"
#include "present/pages.h"

#define SEPARATOR "%" /* which no name of a binding or role may hold */

GStrv access_link(const char *link)
{
    return link ? g_strsplit(link, SEPARATOR, LINK_PARTS) : NULL;
}

/* `ns` is NULL for a ClusterRoleBinding. The row has been begun. */
static void add_grant(struct page *page, const struct ns *ns, const struct grant *grant)
{
    const struct object *binding = grant->binding;
    g_autofree char *link = g_strjoin(SEPARATOR, ns ? ns->name : "", ns ? grant_source(grant) : "", binding->name,
                                      grant->role, grant->subject, NULL);
    page_cell(page, ROLE_TEXT, "%s", grant->role);
    page_cell(page, binding->inherited_from || !ns ? ROLE_INFO : ROLE_TEXT, "%s",
              ns ? grant_source(grant) : "the cluster");
    page_add(page, ROLE_DIM, " (%s)", binding->name);
    if (binding->inherited_from && ns_reason(ns, ACTIVITIES_HALTED))
        page_add(page, ROLE_HALTED, " frozen");
    if (grant->is_void)
        page_add(page, ROLE_WARNING, " grants nothing: the Role is not here");
    page_link(page, link);
}

/* Kubernetes binds some fifty roles to its own components, which would bury the rest. */
static bool is_kubernetes_own(const struct grant *grant)
{
    return g_str_has_prefix(grant->binding->name, "system:") && g_str_has_prefix(grant->role, "system:") &&
           (g_str_has_prefix(grant->subject, "serviceaccount kube-system/") || strstr(grant->subject, " system:"));
}

/* Returns how many it left out as Kubernetes' own. */
static guint keep_shown(GPtrArray *grants, struct access_query query)
{
    const char *subject = query.subject;
    guint own = 0;
    for (guint i = grants->len; i-- > 0;) {
        const struct grant *grant = grants->pdata[i];
        bool is_folded = !subject && !grant->binding->namespace && is_kubernetes_own(grant);
        own += is_folded;
        if (is_folded ||
            (subject && !(query.by_part && strcasestr(grant->subject, subject)) && !grant_admits(grant, subject)))
            g_ptr_array_remove_index(grants, i);
    }
    return own;
}

static void mention_folded(struct page *page, guint count)
{
    if (count)
        page_line(page, ROLE_DIM, "Not shown: %u cluster-wide grant%s to Kubernetes' own parts; access -o csv has all.",
                  count, plural(count));
}

void page_access(struct page *page, const struct ns *ns)
{
    if (page_why_unreadable(page, ns->forest, &ROLE_BINDINGS))
        page_gap(page);
    g_autoptr(GPtrArray) grants = ns_grants(ns);
    g_ptr_array_extend_and_steal(grants, cluster_grants(ns->forest));
    guint folded = keep_shown(grants, (struct access_query){ 0 });
    if (grants->len)
        page_columns(page, "SUBJECT\tROLE\tGRANTED BY");
    else if (!forest_why_unreadable(ns->forest, &ROLE_BINDINGS))
        page_line(page, ROLE_DIM, "No RoleBinding gives access here.");
    EACH_ITEM (const struct grant, grant, grants) {
        page_line(page, ROLE_TEXT, "%s", grant->subject);
        add_grant(page, grant->binding->namespace ? ns : NULL, grant);
    }
    page_gap(page);
    mention_folded(page, folded);
    if (!forest_knows_cluster_bindings(ns->forest))
        page_line(page, ROLE_DIM, "ClusterRoleBindings were not read; forester access counts them where it may.");
}

void page_access_across(struct page *page, const struct forest *forest, const GPtrArray *namespaces,
                        struct access_query query)
{
    const char *subject = query.subject;
    guint most = query.most_rows;
    guint rows = 0;
    guint folded = 0;
    for (guint i = 0; i <= namespaces->len; i++) {
        const struct ns *ns = i ? namespaces->pdata[i - 1] : NULL;
        g_autoptr(GPtrArray) grants = ns ? ns_grants(ns) : cluster_grants(forest);
        folded += keep_shown(grants, query);
        EACH_ITEM (const struct grant, grant, grants) {
            if (!rows)
                page_columns(page, "NAMESPACE\tSUBJECT\tROLE\tGRANTED BY");
            if (++rows > most)
                continue;
            page_line(page, ns ? ROLE_TITLE : ROLE_WARNING, "%s", ns ? ns->name : "(all)");
            page_cell(page, ROLE_TEXT, "%s", grant->subject);
            add_grant(page, ns, grant);
        }
    }
    if (rows > most)
        page_line(page, ROLE_DIM, "… and %u more, which forester access lists", rows - most);
    if (!rows && subject)
        page_line(page, ROLE_DIM, "No binding that could be read names %s. A user's groups are not known here.",
                  subject);
    else if (!rows)
        page_line(page, ROLE_DIM, "No binding that could be read gives access here.");
    mention_folded(page, folded);
}

static void add_caveat(struct page *page, const char *text)
{
    page_line(page, ROLE_WARNING, "?");
    page_cell(page, ROLE_WARNING, "%s", text);
}

void page_access_caveats(struct page *page, const struct forest *forest)
{
    page_why_unreadable(page, forest, &ROLE_BINDINGS);
    page_why_unreadable(page, forest, &ROLES);
    if (!forest_knows_cluster_bindings(forest))
        add_caveat(page, "ClusterRoleBindings could not be read, and may give more");
    if (forest->partial)
        add_caveat(page, "this is a partial view: only the subtrees that you may read");
}
